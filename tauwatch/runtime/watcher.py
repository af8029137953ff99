"""A process that prints the number of each directory whose files or Git state have changed.

It watches folder by folder, so that one which Git ignores costs nothing, however busy it is.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

import pygit2
import watchfiles

_MOST_FOLDERS = 20_000
_GIT_STATE = {"HEAD", "index", "packed-refs", "MERGE_HEAD", "rebase-merge", "rebase-apply"}


class _Tree:
    def __init__(self, root: str) -> None:
        self._root, self._repository = root, None
        self._git_folders, self.folders = set[str](), set[str]()
        with contextlib.suppress(pygit2.GitError, OSError):
            if (found := pygit2.discover_repository(root)) and (
                repository := pygit2.Repository(found)
            ).workdir:
                self._repository, self._root = repository, os.path.normpath(repository.workdir)
                private = os.path.normpath(found)
                common = (
                    os.path.dirname(os.path.dirname(private))
                    if os.path.exists(f"{private}/commondir")
                    else private
                )
                self._git_folders = {private, common}
                self.folders = self._git_folders | {folder for folder, _, _ in os.walk(f"{common}/refs")}
                self.folders |= {f"{common}/logs/refs"}  # where a dropped stash shows
        self.folders.update(folder for folder, _ in zip(self._walk(), range(_MOST_FOLDERS), strict=False))

    def _is_ignored(self, path: str) -> bool:
        if self._repository is None or "/.git/" in path:
            return False
        name = os.path.relpath(path, self._root)
        if not self._repository.path_is_ignored(name):
            return False
        with contextlib.suppress(pygit2.GitError):  # it cannot read a split or sparse index
            return name not in self._repository.index
        return True

    def _walk(self) -> Iterator[str]:
        for folder, names, _ in os.walk(self._root):
            names[:] = [name for name in names if name != ".git" and not self._is_ignored(f"{folder}/{name}")]
            yield folder

    def concerns(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if folder in self._git_folders:
            return name in _GIT_STATE
        return (
            folder in self.folders
            and not ("/.git/" in path and name.endswith(".lock"))
            and not self._is_ignored(path)
        )


def _follow(roots: list[str]) -> None:
    """Returns when the set of folders has changed."""
    trees, is_new = [_Tree(root) for root in roots], True
    folders = {each for tree in trees for each in tree.folders if os.path.isdir(each) and each.isprintable()}
    for changes in watchfiles.watch(
        *folders or [os.devnull],
        recursive=False, watch_filter=None, ignore_permission_denied=True,
        debounce=1000, step=100, rust_timeout=300, yield_on_timeout=True,
    ):  # fmt: skip
        touched = [[(kind, path) for kind, path in changes if tree.concerns(path)] for tree in trees]
        if numbers := [number for number, found in enumerate(touched) if found or is_new]:
            print(*numbers, flush=True)  # all at first, for what changed before the watch began
        is_new = False
        for kind, path in (change for found in touched for change in found):
            is_added = kind is watchfiles.Change.added and os.path.isdir(path)
            if is_added or os.path.basename(path) == ".gitignore":
                return


def _end_with_session() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    os.nice(15)
    threading.Thread(target=_end_with_session).start()
    try:
        while True:
            with contextlib.suppress(FileNotFoundError):  # a folder went as the watch began
                _follow(sys.argv[1:])
    except Exception as error:
        print("!", str(error).replace("\n", " "), flush=True)
    finally:
        os._exit(0)
