"""Unix sockets that only their owner may use, and whose path may be of any length."""

import contextlib
import os
import socket
import struct
import sys
from collections.abc import Callable

LONGEST_ADDRESS = 100  # sun_path holds 108 bytes on Linux and 104 on macOS
_LOCAL_PEERPID = 2  # of macOS


def _with_short_path(path: str, use: Callable[[str], None]) -> None:
    if len(os.fsencode(path)) <= LONGEST_ADDRESS:
        return use(path)
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        os.symlink(os.path.dirname(path), f"{short}/d")
        return use(f"{short}/d/{os.path.basename(path)}")


def connect(path: str, timeout: float | None = None) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        _with_short_path(path, connection.connect)
    except OSError:
        connection.close()
        raise
    return connection


def listen(path: str) -> socket.socket:
    """Listen at `path`, replacing whatever is there. The caller holds the lock that makes this safe."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    _with_short_path(path, listener.bind)
    os.chmod(path, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


def is_own_user(connection: socket.socket) -> bool:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        credentials = connection.getsockopt(0, socket.LOCAL_PEERCRED, 128)
    # The uid is the second field of both ucred and xucred.
    uid: int = struct.unpack_from("II", credentials)[1]
    return uid == os.geteuid()


def peer_pid(connection: socket.socket) -> int:
    """The process that made the connection."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        credentials = connection.getsockopt(0, _LOCAL_PEERPID, 4)
    pid: int = struct.unpack_from("i", credentials)[0]
    return pid
