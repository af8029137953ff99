"""The `git stash` commands.

All worktrees share the stashes, so a stash's index can shift at any time. Its commit cannot.
"""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import some_of
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import Change, Done, FileDiff, StashView
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.diffs import diffs
from tauwatch.runtime.git.discards import check_way_is_clear
from tauwatch.runtime.git.operations import performs
from tauwatch.runtime.git.status import entries


@performs(commands.GitStashList)
def stashes(checkout: Checkout, command: object = None) -> list[StashView]:
    return [
        StashView(index, str(each.commit_id), (each.raw_message or b"").decode(errors="replace"))
        for index, each in enumerate(checkout.repository.listall_stashes())
    ]


def _find(checkout: Checkout, wanted: str) -> StashView:
    for each in stashes(checkout):
        if wanted in (str(each.index), f"stash@{{{each.index}}}") or (
            len(wanted) > 6 and each.commit.startswith(wanted)
        ):
            return each
    raise Failure("not_found", f"There is no stash {wanted[:80]!r}.", "See `git stash list`.")


def _drop(checkout: Checkout, wanted: str) -> str:
    stash = _find(checkout, wanted)
    checkout.git.do("stash", "drop", f"stash@{{{stash.index}}}")
    return stash.commit[:10]


@performs(commands.GitStashPush)
def push(checkout: Checkout, command: commands.GitStashPush) -> Done:
    checkout.commit("HEAD")
    if command.staged and command.untracked:
        raise Failure("bad_usage", "Give --staged or --untracked, not both.")
    if command.staged and not pairs.staged(checkout):
        raise Failure("conflict", "Nothing is staged.")
    for entry in entries(checkout):
        if Change.DELETED in (entry.staged, entry.unstaged) or entry.old_path:
            check_way_is_clear(checkout, entry.old_path or entry.path)  # git would remove what is in its way
    before = checkout.resolve("refs/stash")
    flags = {
        "--staged": command.staged,
        "--include-untracked": command.untracked,
        f"--message={command.message}": command.message,
    }
    try:
        checkout.git.do("stash", "push", *filter(flags.get, flags))
    except Failure as failure:
        if checkout.resolve("refs/stash") != before:
            failure.hint = "The stash was made, but its changes are still in the files too."
        raise
    if checkout.resolve("refs/stash") == before:
        raise Failure("conflict", "There is nothing to stash.", "New files need --untracked.")
    return Done("Stashed.")


@performs(commands.GitStashShow)
def show(checkout: Checkout, command: commands.GitStashShow) -> list[FileDiff]:
    stash = checkout.commit(_find(checkout, command.stash).commit)
    return diffs(checkout, [pair for each in (stash, *stash.parents[2:]) for pair in pairs.of_commit(each)])


@performs(commands.GitStashApply)
@performs(commands.GitStashPop)
def apply(checkout: Checkout, command: commands.GitStashApply | commands.GitStashPop) -> Done:
    commit = _find(checkout, command.stash).commit
    try:
        checkout.git.do("stash", "apply", commit)
    except Failure as failure:
        failure.hint = "The stash is kept."
        raise
    if isinstance(command, commands.GitStashApply):
        return Done("Applied the stash.")
    _drop(checkout, commit)
    return Done("Applied and dropped the stash.")


@performs(commands.GitStashDrop)
def drop(checkout: Checkout, command: commands.GitStashDrop) -> Done:
    return Done(
        f"Dropped the stash. `git stash store {_drop(checkout, command.stash)}` in a shell brings it back."
    )


@performs(commands.GitStashDropAll)
def drop_all(checkout: Checkout, command: commands.GitStashDropAll) -> Done:
    if not (
        doomed := [each for each in stashes(checkout) if not command.only or each.commit in command.only]
    ):
        raise Failure("not_found", "There is no stash.")
    if not command.yes:
        message = f"That drops, for every worktree: {some_of([each.message for each in doomed])}."
        raise Failure(
            "unconfirmed", message, "Add --yes to go ahead.", result=[each.commit for each in doomed]
        )
    return Done(f"Dropped {' '.join(_drop(checkout, each.commit) for each in doomed)}.")
