"""Commits and counts of a worktree's files as they are on disk. Its branch and its index stay as they are."""

import contextlib
import os
import shutil
import tempfile
from typing import NamedTuple

from msgspec.structs import replace

from tauwatch.common.texts import counted, printable
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.pairs import stage_as_on_disk
from tauwatch.runtime.git.program import NO_HOOKS, Git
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


def _tree_on_disk(checkout: Checkout) -> str:
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(checkout.private / "index", f"{scratch}/index")
        git = checkout.git.within(checkout.root, GIT_INDEX_FILE=f"{scratch}/index")
        paths = uncommitted(checkout)
        if nested := {path for path in paths if os.path.exists(f"{checkout.root}/{path}/.git")}:
            nested -= set(checkout.git.entries("ls-files", "-z"))  # which are submodules
        stage_as_on_disk(git, [path for path in paths if path not in nested])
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


def copy_work(git: Git, directory: str) -> None:
    """Give a new worktree the uncommitted changes and the base of the one that it is a fork of."""
    source = Checkout(git)
    new = Checkout(git.within(directory))
    new.git.do(*NO_HOOKS, "read-tree", "--reset", "-u", "--no-recurse-submodules", _tree_on_disk(source))
    new.git.do(*NO_HOOKS, "reset", "--quiet", "--mixed")
    if source.marker and new.marker:
        marker = source.marker
        replace(new.marker, base=marker.base, landed=marker.landed, ahead=marker.ahead).write(new.private)
