"""Which folders of a directory tree need watching, and which changes in them matter."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import pygit2

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git

_MOST_FOLDERS = 20_000
_GIT_STATE = {"HEAD", "index", "packed-refs", "MERGE_HEAD", "rebase-merge", "rebase-apply"}


class WatchedTree:
    """One directory tree, without what Git ignores, and with Git's own state."""

    def __init__(self, root: str) -> None:
        self.folders: set[str] = set()
        self.is_whole = True  # whether every folder that matters can be watched
        self._root = root
        self._repository: pygit2.Repository | None = None
        self._ignored: set[str] = set()  # only where libgit2 cannot read the repository
        self._git_folders: tuple[str, ...] = ()
        self._reference_folders: list[str] = []
        try:
            found = pygit2.discover_repository(root)
            if found and (repository := pygit2.Repository(found)).workdir:
                self._repository = repository
                self._root = os.path.normpath(repository.workdir)
                private = Path(found)
                self._take_git_folders(
                    private, private.parents[1] if (private / "commondir").exists() else private
                )
        except (pygit2.GitError, OSError, ValueError):
            self._ask_git()
        for top in (self._root, *self._reference_folders):
            self.scan(top)

    def _take_git_folders(self, private: Path, common: Path) -> None:
        self._git_folders = (str(private), str(common))
        self._reference_folders = [f"{common}/refs", f"{common}/reftable", f"{private}/reftable"]
        self._add({*self._git_folders, f"{common}/logs/refs"})  # the last is where a dropped stash shows

    def _ask_git(self) -> None:
        with contextlib.suppress(Failure):
            checkout = Checkout(Git.plain(self._root))
            self._root = checkout.root
            self._take_git_folders(checkout.private, checkout.common)
            words = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
            self._ignored = {name.rstrip("/") for name in checkout.git.entries(*words)}

    def _is_gits_own(self, path: str) -> bool:
        return any(path.startswith(f"{folder}/") for folder in self._reference_folders) or (
            bool(self._git_folders) and path.startswith(f"{self._git_folders[1]}/logs/")
        )

    def _is_ignored(self, path: str) -> bool:
        name = os.path.relpath(path, self._root)
        if self._is_gits_own(path):
            return name.endswith(".lock")
        if self._repository is None or printable(name) != name:
            return name in self._ignored
        if name == ".git" or not self._repository.path_is_ignored(name):
            return False
        with contextlib.suppress(pygit2.GitError):  # it cannot read a split or sparse index
            return name not in self._repository.index
        return True

    def _walk(self, top: str) -> Iterator[str]:
        for count, (folder, names, _) in enumerate(os.walk(top)):
            if count >= _MOST_FOLDERS:
                self.is_whole = False
                return
            inside = {name: f"{folder}/{name}" for name in names if name != ".git"}
            names[:] = [
                name
                for name, path in inside.items()
                if path not in self._git_folders and not self._is_ignored(path)
            ]
            yield folder

    def _add(self, folders: set[str]) -> set[str]:
        watchable = {
            folder for folder in folders if printable(folder) == folder
        }  # watchfiles takes only UTF-8
        if watchable != folders:
            self.is_whole = False
        self.folders |= watchable
        return watchable

    def scan(self, top: str) -> set[str]:
        """Take in that folder and those below it, and return them."""
        return self._add(set(self._walk(top)))

    def concerns(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if folder in self._git_folders:
            return name in _GIT_STATE
        return folder in self.folders and not self._is_ignored(path)
