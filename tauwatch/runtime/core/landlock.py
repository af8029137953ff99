"""Confines a program with Linux's Landlock, so that it can write only beneath some paths.

Run as a script, it confines its own process and then becomes the program. So it imports only the standard
library. The numbers are those of `linux/landlock.h`.
"""

import contextlib
import ctypes
import json
import os
import signal
import struct
import sys
from collections.abc import Iterable

_CREATE_RULESET = 444
_ADD_RULE = 445
_RESTRICT_SELF = 446
_GIVE_VERSION = 1
_PATH_BENEATH = 1
_SET_NO_NEW_PRIVS = 38
_FILE_RIGHTS = 1 << 1 | 1 << 14  # to write and to truncate
_FOLDER_RIGHTS = _FILE_RIGHTS | sum(1 << bit for bit in range(4, 14))  # and to remove, make and move
_SCOPE_SIGNAL = 1 << 1
_COVERS_TRUNCATING = 3  # the version of Landlock that first does, in Linux 6.2
_COVERS_SIGNALS = 6


def _call(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := int(ctypes.CDLL(None, use_errno=True)[function](*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _version() -> int:
    with contextlib.suppress(OSError):
        return _call("syscall", _CREATE_RULESET, 0, 0, _GIVE_VERSION) if sys.platform == "linux" else 0
    return 0


def is_available() -> bool:
    return _version() >= _COVERS_TRUNCATING


def confined(argv: Iterable[str], writable: Iterable[os.PathLike[str]]) -> list[str]:
    """The command line that runs `argv` confined, or not at all. A path that is missing is left out."""
    return [sys.executable, "-S", "-I", __file__, json.dumps([*map(os.fspath, writable)]), *argv]


def _confine(writable: Iterable[str]) -> None:
    scopes = _SCOPE_SIGNAL if _version() >= _COVERS_SIGNALS else 0
    handled = struct.pack("=QQQ", _FOLDER_RIGHTS, 0, scopes)
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path in filter(os.path.exists, writable):
        rights = _FOLDER_RIGHTS if os.path.isdir(path) else _FILE_RIGHTS
        rule = struct.pack("=Qi", rights, os.open(path, getattr(os, "O_PATH", 0)))
        _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


if __name__ == "__main__":
    try:
        _confine(json.loads(sys.argv[1]))
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores, and would pass that on
            signal.signal(number, signal.SIG_DFL)
        os.execv(sys.argv[2], sys.argv[2:])
    except OSError as error:
        sys.exit(f"tauwatch: {sys.argv[2]} could not be started confined: {error}")
