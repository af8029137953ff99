"""The project and branch that an agent works in."""

import os
from typing import Self

from msgspec import Struct

from tauwatch.runtime.git.layout import locate


class Workspace(Struct, frozen=True):
    """The root of an agent's checkout, or else its directory, with the branch and repository."""

    root: str
    branch: str | None = None
    repository: str | None = None  # only for a linked worktree

    @classmethod
    def discover(cls, directory: str) -> Self:
        """The workspace that a directory is in. Reads the disk, so call it in a thread."""
        import pygit2  # slow to import, and a session must start quickly

        try:
            found = pygit2.discover_repository(directory)
            if found is None:
                return cls(directory)
            repository = pygit2.Repository(found)
            # HEAD is read unresolved because a branch with no commit yet has a name and nothing else.
            target = str(repository.references["HEAD"].target)
        except (pygit2.GitError, KeyError, OSError, ValueError):
            return cls(*locate(directory))
        branch = target[:7] if repository.head_is_detached else target.removeprefix("refs/heads/")
        shared = os.path.normpath(f"{found}/../..") if os.path.exists(f"{found}/commondir") else None
        return cls(os.path.normpath(repository.workdir or directory), branch, shared)

    @property
    def project(self) -> str:
        return os.path.basename(self.project_root) or self.root

    @property
    def project_root(self) -> str:
        """The project's directory. Worktrees count as their source checkout's project."""
        return self.repository.removesuffix("/.git").removesuffix("/.bare") if self.repository else self.root
