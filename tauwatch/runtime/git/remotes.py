"""The `git` commands fetch, pull, push, clone and init."""

import contextlib
import os
import re

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import Done
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.operations import performs
from tauwatch.runtime.git.program import Git


def _remotes(checkout: Checkout) -> list[str]:
    if names := checkout.git.text("remote").split():
        return names
    raise Failure("not_found", "The repository has no remote.", "Add one with `git remote add` in a shell.")


@performs(commands.GitFetch)
def fetch(checkout: Checkout, command: commands.GitFetch) -> Done:
    return Done(f"Fetched {', '.join(_remotes(checkout))}.", checkout.git.do("fetch", "--all"))


@performs(commands.GitPull)
def pull(checkout: Checkout, command: commands.GitPull) -> Done:
    _remotes(checkout)
    checkout.check_at_rest()
    if checkout.git.maybe("rev-parse", "@{upstream}"):
        checkout.git.do("fetch")
        ignored = checkout.git.entries(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        for path in checkout.git.entries(
            "diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", "@{upstream}"
        ):
            if os.path.lexists(f"{checkout.root}/{path}") and f"{path}/".startswith(
                tuple(f"{each.rstrip('/')}/" for each in ignored)
            ):
                raise Failure(
                    "conflict",
                    f"Pulling would overwrite your ignored {printable(path)}.",
                    "Move it away first.",
                )
    before = checkout.resolve("HEAD")

    def is_pulled() -> bool:
        has_upstream = checkout.git.is_ancestor("@{upstream}")
        return has_upstream and checkout.resolve("HEAD") != before and not checkout.operation

    return Done("Pulled.", checkout.git.achieve(is_pulled, "pull", *(["--rebase"] if command.rebase else [])))


@performs(commands.GitPush)
def push(checkout: Checkout, command: commands.GitPush) -> Done:
    git = checkout.git
    _remotes(checkout)
    checkout.commit("HEAD")
    if (branch := checkout.branch) is None:
        raise Failure("conflict", "HEAD is detached.", "Make a branch to push.")
    if git.maybe("config", f"branch.{branch}.merge"):
        return Done(f"Pushed {printable(branch)}.", _push(git))
    remote, output = push_to_own_name(checkout)
    return Done(f"Pushed {printable(branch)} to {remote}.", output)


def push_to_own_name(checkout: Checkout) -> tuple[str, str]:
    """Push the branch under its own name to the usual remote. Returns that remote, and what Git said."""
    git = checkout.git
    remotes = _remotes(checkout)
    remote = git.maybe("config", "remote.pushDefault") or ("origin" if "origin" in remotes else remotes[0])
    return remote, _push(git, "--set-upstream", "--", remote, "HEAD")


def _push(git: Git, *words: str) -> str:
    """Pushes. If git fails, the remote is asked whether it has everything all the same."""

    def is_pushed() -> bool:
        try:
            # A dry run goes to the same URLs and branches, whatever the user has configured.
            report = git.text("push", "--dry-run", "--porcelain", "--no-verify", *words)
        except Failure:
            return False
        if {line[0] for line in report.splitlines() if "\t" in line} != {"="}:  # "up to date"
            return False
        with contextlib.suppress(Failure):
            git.do("push", *words)  # with nothing left to send, it only notes the remote's branch here
        return True

    return git.achieve(is_pushed, "push", *words)


def init(git: Git, directory: str) -> Done:
    if os.path.lexists(os.path.join(directory, ".git")):
        raise Failure("conflict", f"{printable(directory)} is a repository already.")
    git.do("init", "--", directory)
    return Done(f"Made a repository in {printable(os.path.normpath(directory))}.")


def _folder_name(url: str) -> str:
    """The name that git gives a clone of `url`."""
    return re.split("[/:]", re.sub(r"(/*\.git|\.bundle)?/*$", "", url))[-1]


def _is_checked_out(git: Git) -> bool:
    """Whether every file of HEAD is there, and every submodule."""
    if not git.maybe("rev-parse", "--verify", "HEAD"):
        return False
    if git.maybe("status", "--porcelain", "--untracked-files=no") != "":
        return False
    submodules = git.maybe("submodule", "status", "--recursive")
    return submodules is not None and all(line.startswith(" ") for line in submodules.splitlines())


def clone(git: Git, url: str, directory: str | None) -> Done:
    target = os.path.join(git.directory, directory or _folder_name(url))
    repository = os.path.join(target, ".git")
    was_there = os.path.lexists(repository)

    def is_cloned() -> bool:
        return not was_there and os.path.isdir(repository) and _is_checked_out(git.within(target))

    words = ("clone", "--recurse-submodules", "--", url, *filter(None, [directory]))
    return Done("Cloned.", git.achieve(is_cloned, *words))
