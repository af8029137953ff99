"""Commits and counts of a worktree's files as they are on disk. Its branch and its index stay as they are."""

import contextlib
import shutil
import tempfile
from typing import NamedTuple

from tauwatch.common.texts import counted, printable
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import NO_HOOKS, Git, terminated
from tauwatch.runtime.worktrees.project import FILE
from tauwatch.runtime.worktrees.removal import uncommitted, untouched

_IDENTITY = {  # the user may have none
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "tauwatch"), ("EMAIL", "tauwatch@localhost"))
}


class FileStat(NamedTuple):
    path: str
    added: int
    removed: int


class Diffstat(NamedTuple):
    """The lines that a worktree adds and removes, committed or not."""

    files: list[FileStat]
    doubt: str = ""  # why a person should look before they land

    @property
    def added(self) -> int:
        return sum(each.added for each in self.files)

    @property
    def removed(self) -> int:
        return sum(each.removed for each in self.files)

    def __str__(self) -> str:
        if not self.files:
            return "no changes"
        return f"+{self.added:,} −{self.removed:,} in {counted(len(self.files), 'file')}"


def stage(git: Git, paths: list[str]) -> None:
    """Make the index have these paths as the disk does."""
    settings = (*NO_HOOKS, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
    git.do(
        *settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=terminated(paths)
    )


def _tree_on_disk(checkout: Checkout) -> str:
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(checkout.private / "index", f"{scratch}/index")
        git = checkout.git.within(checkout.root, GIT_INDEX_FILE=f"{scratch}/index")
        stage(git, uncommitted(checkout))
        return git.text("write-tree")


def commit_tree(git: Git, tree: str, message: str, parents: list[str]) -> str:
    flags = [word for parent in dict.fromkeys(parents) for word in ("-p", parent)]
    return git.within(git.directory, **_IDENTITY).text(
        "commit-tree", "--no-gpg-sign", *flags, "-m", message, tree
    )


def snapshot(checkout: Checkout, message: str, *other_parents: str) -> str:
    """A commit on top of HEAD with every change, new files too."""
    parents = [str(checkout.commit("HEAD").id), *other_parents]
    return commit_tree(checkout.git, _tree_on_disk(checkout), message, parents)


def diffstat(git: Git) -> Diffstat:
    checkout = Checkout(git)
    # While the base is being merged in, its changes are on the disk too.
    start = checkout.resolve("MERGE_HEAD") or str(pairs.fork_point(checkout).id)
    words = "diff-tree", "-r", "-z", "--numstat", "--no-renames", start, _tree_on_disk(checkout)
    rows = (entry.split("\t", 2) for entry in checkout.git.entries(*words))
    files = [
        FileStat(printable(path), int(added.replace("-", "0")), int(removed.replace("-", "0")))  # - if binary
        for added, removed, path in rows
    ]
    return Diffstat(files, _doubt(checkout, {each.path for each in files}))


def _doubt(checkout: Checkout, changed: set[str]) -> str:
    if checkout.marker and checkout.branch != checkout.marker.branch:
        return "has left its branch"
    if FILE in changed:  # which has the check for the tasks after it
        return f"changes {FILE}"
    return "only its set-up changed files" if changed <= set(untouched(checkout)) else ""
