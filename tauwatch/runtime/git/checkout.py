"""One working tree of a repository."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import Git

if TYPE_CHECKING:
    from pygit2 import Commit, Repository

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def _locate(git: Git, *wanted: str) -> list[str]:
    """The wanted paths, then Git's folder for this checkout, and the one that all checkouts share."""
    found = git.text("rev-parse", "--path-format=absolute", *wanted, "--git-dir", "--git-common-dir").split(
        "\n"
    )
    if len(found) != len(wanted) + 2:
        raise Failure("bad_input", "A checkout's path cannot hold a line break.")
    return found


def _locate_bare(git: Git) -> list[str]:
    """As `_locate`, with no working tree. The root is the folder whose `.git` leads there, or else itself."""
    try:
        private, common = _locate(git)
    except Failure as failure:
        if failure.code != "git_failed":
            raise
        if "refstorage" in failure.message.lower():
            message = "This Git cannot read the repository's reftable format."
            raise Failure("git_failed", message, "Install Git 2.45 or later.") from None
        if "safe.directory" in failure.message:
            raise Failure("not_a_repository", failure.message) from None
        message = f"{printable(git.directory)} is not in a Git checkout."
        raise Failure("not_a_repository", message, "Make one with `git init` or `git clone`.") from None
    here = Path(os.path.realpath(git.directory))
    folders = () if here.is_relative_to(common) else (here, *here.parents)
    return [next((str(each) for each in folders if (each / ".git").exists()), common), private, common]


class Checkout:
    """A working tree: its root, its Git folders, and what it has checked out."""

    def __init__(self, git: Git, *, may_be_bare: bool = False) -> None:
        """With `may_be_bare`, a repository with no working tree will do."""
        self.is_bare = False
        try:
            self.root, private, common = _locate(git, "--show-toplevel")
        except Failure as failure:
            if failure.code != "git_failed":
                raise
            self.is_bare = True
            self.root, private, common = _locate_bare(git)
        if self.is_bare and not may_be_bare:
            message = f"{printable(git.directory)} is in a repository, but in none of its working trees."
            raise Failure("conflict", message, "Go to one, or give the agent one with `worktree enable`.")
        self.private = Path(private)
        self.common = Path(common)
        self.git = git.within(self.root)

    @cached_property
    def unreadable_format(self) -> str | None:
        """The name of the repository's format, if libgit2 cannot read it."""
        if self.git.text("rev-parse", "--show-object-format") != "sha1":
            return "SHA-256"
        return "reftable" if (self.common / "reftable").is_dir() else None

    @cached_property
    def repository(self) -> Repository:
        """The repository in pygit2, for objects and stashes. Its HEAD and index may be another checkout's."""
        import pygit2

        if name := self.unreadable_format:
            message = f"tauwatch cannot do that in a repository of the {name} format."
            raise Failure("git_failed", message, "Use `git` in a shell.")
        # Opened at a linked worktree, libgit2 overlooks where a shallow clone's history ends.
        return pygit2.Repository(str(self.common))

    @cached_property
    def marker(self) -> Marker | None:
        return Marker.read(self.private)

    @property
    def branch(self) -> str | None:
        reference = self.git.maybe("symbolic-ref", "-q", "HEAD")
        return reference and reference.removeprefix("refs/heads/")

    @property
    def operation(self) -> str | None:
        return next((name for sign, name in _OPERATIONS.items() if (self.private / sign).exists()), None)

    def resolve(self, revision: str) -> str | None:
        return self.git.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> Commit:
        import pygit2

        if found := self.resolve(revision):
            return self.repository[found].peel(pygit2.Commit)
        if revision == "HEAD":
            raise Failure("conflict", "The repository has no commit yet.", "Make the first one.")
        raise Failure("not_found", f"There is no commit {revision[:80]!r}.", "See `git log`.")

    @cached_property
    def base(self) -> str | None:
        """The branch that this one was made from, or else the project's main one."""
        if self.marker and self.marker.base:
            return self.marker.base
        default = self.git.maybe("symbolic-ref", "-q", "refs/remotes/origin/HEAD") or ""
        names = filter(None, (default.removeprefix("refs/remotes/origin/"), "main", "master"))
        return next((name for name in names if self.resolve(f"refs/heads/{name}")), None)

    def relative(self, path: str) -> str:
        """Make a path relative to the root, with '' for the root itself. Its last part may be a link."""
        folder, name = os.path.split(os.path.normpath(os.path.join(self.root, path)))
        for whole in (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name)):
            if Path(whole).is_relative_to(self.root):
                return whole[len(self.root) + 1 :]
        raise Failure("bad_input", f"{path[:200]!r} is outside the checkout {printable(self.root)}.")

    def check_at_rest(self) -> None:
        """Refuse while a rebase, merge, cherry-pick or revert is under way."""
        if operation := self.operation:
            raise Failure(
                "conflict", f"A {operation} is under way in {printable(self.root)}.", "Finish or abort it."
            )
