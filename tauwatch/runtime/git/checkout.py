"""One working tree of a repository."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import Git, shown

if TYPE_CHECKING:
    from pygit2 import Commit, Repository

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Checkout:
    def __init__(self, git: Git) -> None:
        words = "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"
        try:
            self.root, private, common = git.text(*words).split("\n")
        except ValueError:
            raise Failure("bad_input", "A checkout's path cannot hold a line break.") from None
        except Failure as failure:
            if failure.code != "git_failed":
                raise
            if "safe.directory" in failure.message:
                raise Failure("not_a_repository", failure.message) from None
            message = f"{shown(git.directory)} is not in a Git checkout."
            raise Failure("not_a_repository", message, "Make one with `git init` or `git clone`.") from None
        self.private, self.common = Path(private), Path(common)
        self.git = git.within(self.root)

    @cached_property
    def repository(self) -> Repository:
        import pygit2

        if self.git.text("rev-parse", "--show-object-format") != "sha1":
            raise Failure("git_failed", "Repositories with SHA-256 ids are not supported.")
        return pygit2.Repository(str(self.private))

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
        """From the root, with '' for the root itself. Its last part may be a link."""
        folder, name = os.path.split(os.path.normpath(os.path.join(self.root, path)))
        for whole in (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name)):
            if Path(whole).is_relative_to(self.root):
                return whole[len(self.root) + 1 :]
        raise Failure("bad_input", f"{path[:200]!r} is outside the checkout {shown(self.root)}.")

    def check_at_rest(self) -> None:
        if operation := self.operation:
            raise Failure(
                "conflict", f"A {operation} is under way in {shown(self.root)}.", "Finish or abort it."
            )
