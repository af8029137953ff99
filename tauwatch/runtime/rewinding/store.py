"""Writes a checkout's files as a Git tree. It only runs `git`, so a thread will do.

The new objects go to a bare repository of the agent's own, which borrows the rest from the user's. So the
user's gets no ref and no object, and nothing of this can be pushed.
"""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.pairs import LARGEST_SIDE, stage_as_on_disk
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.git.status import MOST_FILES
from tauwatch.runtime.rewinding.records import Files

UNHOOKED = (*NO_HOOKS, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false")
_BEING_WRITTEN = "10.minutes.ago"  # a newer object may be for a tree that has yet to be stored
_MOST_BYTES = 64 * 1024 * 1024
_STATUS = (
    *("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"),
)


def _prepare(store: Path, checkout: Checkout) -> None:
    """Make the store, and have it borrow from this repository too."""
    alternates = store / "objects" / "info" / "alternates"
    if not alternates.exists():
        for folder in (store, store / "objects", alternates.parent, store / "refs"):
            folder.mkdir(0o700, exist_ok=True)
        (store / "HEAD").write_text("ref: refs/heads/none\n")
        alternates.touch()
    borrowed = bytes(checkout.common / "objects")
    if borrowed not in (known := alternates.read_bytes()).splitlines():
        alternates.write_bytes(known + borrowed + b"\n")


@contextlib.contextmanager
def scratch_index(store: Path, checkout: Checkout) -> Iterator[Git]:
    """A `Git` with a copy of the checkout's index, whose new objects go to the store."""
    _prepare(store, checkout)
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(checkout.private / "index", f"{scratch}/index")
        objects = str(store / "objects")
        yield checkout.git.within(
            checkout.root, GIT_INDEX_FILE=f"{scratch}/index", GIT_OBJECT_DIRECTORY=objects
        )


def write_files(git: Git) -> Files:
    """Bring a scratch index up to date with the disk, and write its tree."""
    changed = {}
    large = {}
    unseen = []
    for entry in git.entries(*UNHOOKED, *_STATUS):
        path = entry[3:]
        if entry.startswith("!!") or path.endswith("/"):
            unseen.append(printable(path.rstrip("/")))
        elif entry[1] != " ":
            changed[path] = 0
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                status = os.lstat(f"{git.directory}/{path}")
                changed[path] = status.st_size if stat.S_ISREG(status.st_mode) else 0
                if changed[path] > LARGEST_SIDE:
                    large[printable(path)] = f"{changed.pop(path)} {status.st_mtime_ns}"
    if len(changed) > MOST_FILES or sum(changed.values()) > _MOST_BYTES:
        message = f"Over {MOST_FILES:,} files or {_MOST_BYTES >> 20} MiB are uncommitted and not ignored."
        raise Failure("too_large", message)
    if changed:
        stage_as_on_disk(git, list(changed))
    return Files(
        printable(git.directory), git.text(*UNHOOKED, "write-tree", "--missing-ok"), large, tuple(unseen)
    )


def record(store: Path, checkout: Checkout) -> Files:
    with scratch_index(store, checkout) as git:
        head = printable((checkout.private / "HEAD").read_text(errors="surrogateescape"))
        return replace(write_files(git), branch=head.partition("refs/heads/")[2].strip() or None)


def count_lines(git: Git, store: Path, start: Files, end: Files) -> tuple[int, int]:
    """How many lines were added and removed from one record to the other."""
    own = git.within(str(store), GIT_DIR=str(store))
    rows = [
        row.split("\t", 2) for row in own.entries("diff-tree", "-r", "-z", "--numstat", start.tree, end.tree)
    ]
    text = [row for row in rows if row[0] != "-"]  # a binary file has no lines
    return sum(int(row[0]) for row in text), sum(int(row[1]) for row in text)


def prune(git: Git, store: Path, trees: set[str]) -> None:
    """Remove the store's objects that none of these trees needs."""
    git.within(str(store), GIT_DIR=str(store)).do("prune", f"--expire={_BEING_WRITTEN}", "--", *trees)
