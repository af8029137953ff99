"""Reads and writes a file by its real path. A link that appears on the way later is not followed."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.files import FileView
from tauwatch.runtime.core.file_content import as_bytes, check_has_text, describe
from tauwatch.runtime.core.ids import sha256

_FOLDER = os.O_DIRECTORY | os.O_NOFOLLOW | getattr(os, "O_PATH", os.O_RDONLY)


@contextlib.contextmanager
def _beside(path: str) -> Iterator[tuple[int, str]]:
    """Give the descriptor of a file's folder, and the file's name."""
    fd = os.open("/", _FOLDER)
    try:
        for part in Path(path).parts[1:-1]:
            fd, outer = os.open(part, _FOLDER, dir_fd=fd), fd
            os.close(outer)
        yield fd, os.path.basename(path)
    except FileNotFoundError:
        raise Failure("not_found", f"There is no file {printable(path)}.") from None
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            raise Failure("unauthorized_path", f"{printable(path)} is behind a link or a file.") from None
        raise OSError(error.errno, error.strerror, printable(path)) from None
    finally:
        os.close(fd)


def _load(path: str) -> tuple[FileView, bytes | None, os.stat_result]:
    with _beside(path) as (folder, name):
        if stat.S_IFMT(os.stat(name or ".", dir_fd=folder, follow_symlinks=False).st_mode) not in (
            stat.S_IFREG,
            stat.S_IFLNK,
        ):
            raise Failure("unsupported_content", f"{printable(path)} is not a regular file.")
        with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            facts = os.fstat(file.fileno())
            view, data = describe(printable(path), file, facts.st_size)
    return replace(view, modified_at=iso_time(facts.st_mtime)), data, facts


def read(path: str, with_text: bool = True) -> FileView:
    view = _load(path)[0]
    return view if with_text else replace(view, text=None)


@contextlib.contextmanager
def _prepared(folder: int, data: bytes, like: os.stat_result | None) -> Iterator[str]:
    name = f".tauwatch-{secrets.token_hex(4)}"
    try:
        with open(
            os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if like else 0o666, dir_fd=folder), "wb"
        ) as file:
            if like:
                with contextlib.suppress(OSError):
                    os.fchown(file.fileno(), like.st_uid, like.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(like.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield name
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)


def _stamp(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def save(path: str, text: str, expected: str | None) -> tuple[bool, str] | None:
    """Replace the file's text if its hash is still `expected`.

    Returns whether it wrote, and the file's hash; or None if the file is neither `expected` nor that text
    already.
    """
    try:
        view, before, facts = _load(path)
    except Failure as failure:
        if failure.code == "not_found":
            return None
        raise
    if before is None:
        if expected is None:
            check_has_text(view)
        return None
    if (data := as_bytes(text, before)) == before:
        return False, sha256(data)
    if view.sha256 != expected:
        return None
    if not facts.st_mode & 0o222:
        raise Failure("conflict", f"{printable(path)} is read-only.", "Save it under another name.")
    with _beside(path) as (folder, name), _prepared(folder, data, facts) as new:
        # The slow part is over, so look again: by content, and last by what takes no time.
        if _load(path)[1] != before or _stamp(os.stat(name, dir_fd=folder)) != _stamp(facts):
            return None
        os.replace(new, name, src_dir_fd=folder, dst_dir_fd=folder)
    return True, sha256(data)


def save_as(path: str, new_path: str, text: str) -> str:
    before = None
    facts = None
    with contextlib.suppress(Failure):  # the original may be gone
        _, before, facts = _load(path)
    data = as_bytes(text, before or b"")
    with _beside(new_path) as (folder, name), _prepared(folder, data, facts) as new:
        try:
            os.link(new, name, src_dir_fd=folder, dst_dir_fd=folder)  # unlike a rename, it replaces nothing
        except FileExistsError:
            raise Failure("conflict", f"{printable(new_path)} exists.", "Pick another name.") from None
    return sha256(data)


def count_files(path: str) -> int:
    return sum(len(files) for _, _, files in os.walk(path))


def delete(path: str) -> None:
    with _beside(path) as (folder, name):
        if stat.S_ISDIR(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
            shutil.rmtree(name, dir_fd=folder)
        else:
            os.unlink(name, dir_fd=folder)
