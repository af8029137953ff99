"""Lists folders with each entry's Git status, and finds files by a few letters of their paths."""

import contextlib
import heapq
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from tauwatch.common import fuzzy
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.files import FileEntry
from tauwatch.protocol.results.git import Change
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.git.status import entries

_MOST_ENTRIES = 5000
_MOST_SEARCHED = 200_000
_MOST_FOUND = 100


def kind_of(path: Path | os.DirEntry[str]) -> Literal["file", "directory", "link"]:
    return "link" if path.is_symlink() else "directory" if path.is_dir() else "file"


def _marks(git: Git, roots: Sequence[str]) -> dict[str, Change | None]:
    marks: dict[str, Change | None] = {}
    for root in roots:
        with contextlib.suppress(Failure):
            checkout = Checkout(git.within(root))
            for entry in entries(checkout):
                marks[path := f"{checkout.root}/{entry.path}"] = entry.staged or entry.unstaged
                while (path := os.path.dirname(path)) not in marks:
                    marks[path] = Change.MODIFIED
    return marks


def list_folders(git: Git, roots: Sequence[str], folders: Sequence[str]) -> list[FileEntry]:
    """The entries of these folders, directories first. A folder that has gone has no entries."""
    marks = _marks(git, roots)
    found = []
    for folder in folders:
        with contextlib.suppress(FileNotFoundError, PermissionError), os.scandir(folder) as scan:
            inside = [(kind_of(each), each.path) for each in scan if each.name != ".git"]
            inside.sort(key=lambda pair: (pair[0] != "directory", pair[1].lower()))
            found += [
                FileEntry(printable(path), kind, marks.get(path)) for kind, path in inside[:_MOST_ENTRIES]
            ]
    return found


def _files(git: Git) -> Iterator[str]:
    try:
        yield from git.entries(
            "ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate", "-z"
        )
    except Failure:
        for folder, names, files in os.walk(git.directory):
            names[:] = set(names) - {".git"}
            yield from (os.path.join(folder, name)[len(git.directory) :].lstrip("/") for name in files)


def find(git: Git, roots: Sequence[str], query: str) -> list[FileEntry]:
    """The best matches under the roots. One in a file's name beats one elsewhere in its path."""
    letters = "".join(query.lower().split())
    ranked = []
    for root in roots:
        for path in itertools.islice(_files(git.within(root)), _MOST_SEARCHED):
            if (spread := fuzzy.spread(letters, lower := path.lower())) is not None:
                in_name = fuzzy.fit(letters, lower.rpartition("/")[2])
                rank = (
                    in_name < fuzzy.Fit.PREFIX,
                    not in_name,
                    letters not in lower,
                    spread,
                    len(path),
                )
                ranked.append((rank, root, path))
    best = dict.fromkeys(Path(root, path) for _, root, path in heapq.nsmallest(_MOST_FOUND, ranked))
    return [FileEntry(printable(str(path)), kind_of(path)) for path in best if os.path.lexists(path)]
