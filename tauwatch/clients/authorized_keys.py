"""Reads and edits the user's ~/.ssh/authorized_keys, leaving every other line as it was."""

import os
import re
import shlex
import sys
from collections.abc import Callable

from tauwatch.common.errors import Failure
from tauwatch.common.files import editing, replace_file

_PATH_VARIABLES = ("HOME", "TAUWATCH_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")


def path() -> str:
    return os.path.expanduser("~/.ssh/authorized_keys")


def lines() -> list[bytes]:
    try:
        with open(path(), "rb") as file:
            return file.readlines()
    except FileNotFoundError:
        return []


def forced_command(module: str, *arguments: str) -> str:
    """A command with which sshd runs one of tauwatch's modules.

    It sets the variables that say where this user's sessions are, since sshd gives it none of them.
    """
    variables = [
        f"{variable}={os.path.abspath(os.path.expanduser(value))}"
        for variable in _PATH_VARIABLES
        if (value := os.environ.get(variable)) and (os.path.isabs(value) or not variable.startswith("XDG"))
    ]
    command = shlex.join(["env", *variables, sys.executable, "-P", "-m", module, *arguments])
    if re.search(r"[\x00-\x1f\\]", command):
        raise Failure("bad_input", "A path of tauwatch's has a character that authorized_keys cannot hold.")
    return command


def add(options: str, command: str, rest: str, check: Callable[[], object] = lambda: None) -> None:
    """Add a line for a key that can run only `command`. `check` runs first, with the file locked."""
    quoted = command.replace('"', '\\"')
    line = os.fsencode(f'restrict,{options},command="{quoted}" {rest}\n')
    with editing(path()):
        check()
        before = b"".join(lines())
        replace_file(path(), before + b"\n" * (before[-1:] not in (b"", b"\n")) + line)


def remove(is_unwanted: Callable[[bytes], object]) -> None:
    if any(map(is_unwanted, lines())):
        with editing(path()):
            replace_file(path(), b"".join(line for line in lines() if not is_unwanted(line)))
