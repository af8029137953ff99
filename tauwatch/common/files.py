"""Replaces, locks and fingerprints files, so that a reader never finds one half written."""

import contextlib
import fcntl
import os
import stat
import tempfile
from collections.abc import Iterator


def replace_file(path: str, data: bytes, mode: int = 0o600) -> None:
    """Write `data` to `path` atomically.

    A link stays a link, and a file that exists keeps its mode and group.
    """
    path = os.path.realpath(path)
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as old:
        if old.read() == data:
            return  # which works on a full disk too
    fd, new = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".tauwatch-")
    try:
        with open(fd, "wb") as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                mode = (before := os.stat(path)).st_mode
                os.chown(fd, before.st_uid, before.st_gid)
            os.chmod(fd, mode & 0o7777)
            file.write(data)
            file.flush()
            os.fsync(fd)
        os.replace(new, path)
    except BaseException:
        os.unlink(new)
        raise


@contextlib.contextmanager
def editing(path: str) -> Iterator[None]:
    """Keep other tauwatch processes from editing the file at `path`.

    The lock is on its folder, which is not replaced as the file is.
    """
    os.makedirs(folder := os.path.dirname(path), mode=0o700, exist_ok=True)
    fd = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX)
        yield
    finally:
        os.close(fd)


def fingerprint(path: str | os.PathLike[str]) -> str:
    """A string that changes whenever the file or link does; '' if nothing is there."""
    import hashlib

    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return ""
    if stat.S_ISLNK(mode):
        return f"link {os.readlink(path)!a}"
    if not stat.S_ISREG(mode):
        return "other"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
