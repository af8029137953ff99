"""What has changed in a checkout. `git` is asked, since only it applies the user's filters."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tauwatch.common.texts import printable
from tauwatch.protocol.results.git import Change, FileStatus, Status
from tauwatch.runtime.git.checkout import Checkout

MOST_FILES = 5000
LINK = 0o120000
SUBMODULE = 0o160000
_LETTERS = {"A": Change.ADDED, "C": Change.ADDED, "D": Change.DELETED, "R": Change.RENAMED, ".": None}


class Side(NamedTuple):
    """A file as a commit, the index or the disk has it."""

    mode: int = 0  # 0 where there is no such file
    blob: str | None = None  # None for the file on disk


class StatusEntry(NamedTuple):
    path: str
    staged: Change | None
    unstaged: Change | None
    head: Side
    stage: Side
    disk: Side
    old_path: str | None = None


def _parse(records: Iterator[str]) -> Iterator[StatusEntry]:
    for record in records:
        if record[0] == "?":
            mode = SUBMODULE if record.endswith("/") else 0o100644  # another repository lies there
            yield StatusEntry(record[2:].rstrip("/"), None, Change.UNTRACKED, Side(), Side(), Side(mode))
        elif record[0] == "u":
            _, _, _, _, mode_of_ours, _, on_disk, _, blob, _, path = record.split(" ", 10)
            ours = Side(int(mode_of_ours, 8), blob)
            yield StatusEntry(path, None, Change.CONFLICTED, ours, ours, Side(int(on_disk, 8)))
        elif record[0] in "12":
            _, letters, _, *modes, in_head, in_index, path = record.split(" ", 8)
            staged, unstaged = (_LETTERS.get(letter, Change.MODIFIED) for letter in letters)
            head, stage, disk = map(Side, (int(each, 8) for each in modes), (in_head, in_index, None))
            path, old_path = (path.partition(" ")[2], next(records)) if record[0] == "2" else (path, None)
            if old_path and unstaged is Change.RENAMED:  # after `git add -N`
                yield StatusEntry(old_path, staged, Change.DELETED, head, stage, Side())
                yield StatusEntry(path, None, Change.ADDED, Side(), Side(), disk)
            elif letters[0] == "C":
                yield StatusEntry(path, staged, unstaged, Side(), stage, disk)
            else:
                yield StatusEntry(path, staged, unstaged, head, stage, disk, old_path)


def entries(checkout: Checkout) -> list[StatusEntry]:
    # Without optional locks, or a refresh could make an agent's own `git add` fail.
    words = "status", "--porcelain=v2", "-z", "--untracked-files=all", "--renames", "--ignore-submodules=none"
    return list(_parse(iter(checkout.git.entries("--no-optional-locks", *words))))


def is_under(path: str | None, wanted: Sequence[str]) -> bool:
    name = f"{printable(path or '')}/"
    return path is not None and any(not each or name.startswith(f"{each}/") for each in wanted)


def status(checkout: Checkout) -> Status:
    git = checkout.git
    found = entries(checkout)
    branch = checkout.branch
    upstream = git.maybe("rev-parse", "--abbrev-ref", "@{upstream}")
    ahead = 0
    behind = 0
    with contextlib.suppress(ValueError):
        counts = upstream and git.maybe("rev-list", "--left-right", "--count", "HEAD...@{upstream}")
        ahead, behind = map(int, (counts or "").split())
    files = [
        FileStatus(
            printable(each.path), each.staged, each.unstaged, each.old_path and printable(each.old_path)
        )
        for each in found[:MOST_FILES]
    ]
    return Status(
        root=printable(checkout.root),
        branch=branch and printable(branch),
        commit=checkout.resolve("HEAD"),
        upstream=upstream and printable(upstream),
        ahead=ahead,
        behind=behind,
        base=checkout.base,
        operation=checkout.operation,
        files=files,
        more=len(found) - len(files),
    )
