"""Tracks which processes serve a paired device, so that they can be counted, and ended when it is revoked.

Each connection holds the lock on a file that is named after its process.
"""

import contextlib
import fcntl
import os

from tauwatch.common import paths


def _folder(name: str) -> str:
    return os.path.join(paths.state_directory(), "devices", name)


def pids_of(name: str) -> list[int]:
    """The processes that serve the device, other than this one."""
    pids = []
    for entry in os.listdir(_folder(name)) if os.path.isdir(_folder(name)) else ():
        if entry.isdigit() and int(entry) != os.getpid():
            with (
                contextlib.suppress(FileNotFoundError),
                open(path := os.path.join(_folder(name), entry)) as file,
            ):
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    os.unlink(path)
                except BlockingIOError:
                    pids.append(int(entry))
    return pids


def register(name: str) -> None:
    """Record this process as a connection of the device, for as long as it lives."""
    for folder in (paths.state_directory(), _folder(name)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    pids_of(name)  # which clears away those that have ended
    path = os.path.join(_folder(name), str(os.getpid()))
    fcntl.flock(os.open(f"{path}.new", os.O_WRONLY | os.O_CREAT, 0o600), fcntl.LOCK_EX)
    os.rename(f"{path}.new", path)
