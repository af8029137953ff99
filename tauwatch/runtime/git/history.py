"""The `git` commands that make commits and branches, or take them back."""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import Done
from tauwatch.runtime.git import discards, pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.operations import performs
from tauwatch.runtime.git.status import SUBMODULE, entries


def _last(checkout: Checkout) -> str:
    return printable(checkout.git.text("log", "-1", "--no-show-signature", "--format=%h %s"))


@performs(commands.GitCommit)
def commit(checkout: Checkout, command: commands.GitCommit) -> Done:
    message = (command.message or "").strip()
    if not (message or command.amend):
        raise Failure("bad_input", "A commit needs a message.", "Give it some text.")
    if command.amend:
        checkout.commit("HEAD")
    elif not (command.empty or checkout.operation == "merge") and not any(
        each.staged or (command.all and each.stage.mode) for each in entries(checkout)
    ):
        raise Failure("conflict", "Nothing is staged.", "Stage something, or commit with --all or --empty.")
    flags = {
        "--all": command.all,
        "--amend": command.amend,
        "--signoff": command.sign_off,
        "--gpg-sign": command.signed,
        "--no-verify": command.no_verify,
        "--allow-empty": command.empty,
        "--file=-": message,
        "--no-edit": True,
    }
    before = checkout.resolve("HEAD")

    def is_committed() -> bool:
        # The agent may have committed meanwhile, so a new HEAD is not enough.
        stored = checkout.git.maybe("log", "-1", "--no-show-signature", "--format=%B") or ""
        return checkout.resolve("HEAD") != before and message.partition("\n")[0].strip() in stored

    words = ("commit", "--quiet", *filter(flags.get, flags))
    output = checkout.git.achieve(is_committed, *words, stdin=message.encode())
    return Done(f"Committed {_last(checkout)}", output)


@performs(commands.GitUndoCommit)
def undo_commit(checkout: Checkout, command: commands.GitUndoCommit) -> Done:
    checkout.check_at_rest()
    tip = checkout.commit("HEAD")
    last = _last(checkout)
    if tip.parent_ids:
        checkout.git.do("update-ref", "-m", "undo commit", "HEAD", str(tip.parent_ids[0]), str(tip.id))
    elif checkout.branch and not checkout.repository.is_shallow:
        checkout.git.do("update-ref", "-d", "HEAD", str(tip.id))
    else:
        raise Failure("conflict", "There is no earlier commit to go back to.")
    return Done(f"Took back {last}")


def _name(checkout: Checkout, branch: str) -> str:
    if branch.startswith("-") or checkout.git.maybe("check-ref-format", f"refs/heads/{branch}") is None:
        raise Failure("bad_input", f"{branch[:80]!r} cannot be a branch's name.")
    return branch


@performs(commands.GitBranchCreate)
def create_branch(checkout: Checkout, command: commands.GitBranchCreate) -> Done:
    name = _name(checkout, command.branch)
    if checkout.resolve(f"refs/heads/{name}"):
        raise Failure("name_in_use", f"There is already a branch {name}.", "Pick another name.")
    start = [str(checkout.commit(command.start or "HEAD").id)] if command.start or not command.switch else []
    words = ("switch", "--quiet", "--no-overwrite-ignore", "--create") if command.switch else ("branch",)

    def is_made() -> bool:
        return checkout.branch == name if command.switch else bool(checkout.resolve(f"refs/heads/{name}"))

    return Done(f"Made branch {name}.", checkout.git.achieve(is_made, *words, name, *start))


@performs(commands.GitBranchSwitch)
def switch_branch(checkout: Checkout, command: commands.GitBranchSwitch) -> Done:
    name = _name(checkout, command.branch)
    words = [name]
    if not checkout.resolve(f"refs/heads/{name}") and checkout.resolve(f"refs/remotes/{name}"):
        local = name.partition("/")[2]
        words = ["--", local] if checkout.resolve(f"refs/heads/{local}") else ["--track", name]
    check_head_is_kept(checkout)
    before = checkout.branch
    output = checkout.git.achieve(
        lambda: checkout.branch != before, "switch", "--quiet", "--no-overwrite-ignore", *words
    )
    return Done(f"On {checkout.branch}.", output)


def check_head_is_kept(checkout: Checkout) -> None:
    references = "refs/heads", "refs/tags", "refs/remotes"
    if not checkout.branch and not checkout.git.text(
        "for-each-ref", "--count=1", "--contains=HEAD", *references
    ):
        raise Failure(
            "conflict", "HEAD is detached, with commits that no branch has.", "Make a branch for them."
        )


@performs(commands.GitAbortRebase)
def abort_rebase(checkout: Checkout, command: commands.GitAbortRebase) -> Done:
    if checkout.operation != "rebase":
        raise Failure("conflict", "No rebase is under way.")
    changed = (*pairs.staged(checkout), *pairs.unstaged(checkout))
    with discards.keeping(
        checkout, list({pair.path for pair in changed if pair.new.mode not in (0, SUBMODULE)})
    ):
        output = checkout.git.achieve(lambda: checkout.operation is None, "rebase", "--abort")
    return Done("The rebase is aborted. What it had changed on disk is kept as a discard.", output)
