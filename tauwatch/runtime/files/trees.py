"""Walks, measures and copies folders of plain files, within a run's limits."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.common.texts import printable

MOST_FILES = 5000
MOST_BYTES = 64 * 1024 * 1024


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield everything under `root` but folders, following no link."""

    def give_up(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):  # what cannot be read must not pass for deleted
            raise error

    for folder, folders, files in os.walk(root, onerror=give_up):
        folders.sort()
        for path in (os.path.join(folder, name) for name in (*sorted(files), *folders)):
            try:
                facts = os.lstat(path)
            except FileNotFoundError:
                continue
            if not stat.S_ISDIR(facts.st_mode):
                yield os.path.relpath(path, root), facts


def sizes(root: Path) -> dict[str, int]:
    """Each file's size, by its path. Raises a `Failure` if the folder is past the limits."""
    found = {}
    total = 0
    for path, facts in walk(root):
        found[path] = facts.st_size
        total = total + facts.st_size
        if len(found) > MOST_FILES or total > MOST_BYTES:
            message = f"{root.name}/ is past its limit of {MOST_BYTES >> 20} MiB and {MOST_FILES:,} files."
            raise Failure("too_large", message, f"See {printable(str(root))}.")
    return found


def version_of(file: Path) -> str:
    """A fingerprint of a file's content and whether it is executable; empty if it is no file."""
    return f"{fingerprint(file)} {file.stat().st_mode & stat.S_IXUSR}" if file.is_file() else ""


def fingerprints(root: Path) -> dict[str, str]:
    return {path: version_of(root / path) for path in sizes(root)}


def copy_files(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for path in [""] if source.is_symlink() or source.is_file() else sizes(source):
        if not path or not stat.S_ISREG((source / path).lstat().st_mode):
            raise Failure("unsupported_content", f"persist/{printable(path)} is not a plain file or folder.")
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / path, target / path, follow_symlinks=False)


def flush(*paths: Path) -> None:
    for path in paths:
        fd = os.open(path, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)
