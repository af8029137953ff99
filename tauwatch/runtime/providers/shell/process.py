"""Asks the system about the process that was started as a shell."""

import contextlib
import os
import re
from pathlib import Path

import psutil

_SHELL = re.compile(r"(?:(?:r?ba|da|a|z|fi|[mol]?k|t?c|ya|pw)?sh|busybox|nu|elvish)[\d.-]*(?:-static)?")
_RUNS_A_COMMAND = re.compile(r"-[a-zA-Z]*c[a-zA-Z]*|--command(?:=.*)?", re.DOTALL)
_TAKES_A_VALUE = re.compile(r"[-+][a-z]*[oOC]|--(?:rcfile|init-file|init-command|config|env-config|emulate)")
_AWAITS_INPUT = re.compile("select|poll|tty_read|wait_woken")


def _is_interactive(arguments: list[str]) -> bool:
    words = iter(arguments)
    for word in words:
        if _TAKES_A_VALUE.fullmatch(word):
            next(words, None)
        elif _RUNS_A_COMMAND.fullmatch(word) or not word.startswith(("-", "+")):
            return False
    return True


def running_shell(pid: int) -> str | None:
    """The shell's program. None after `exec` of anything else, or of a shell with a script to run."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        program = process.exe()
        words = process.cmdline()
        if _SHELL.fullmatch(os.path.basename(program)):
            return program if _is_interactive(words[1:]) else None
        # One that is not known by name, which may be a script itself.
        chosen = os.path.realpath(process.environ().get("SHELL", "/bin/sh"))
        if chosen in (program, *map(os.path.realpath, words[1:2])):
            return chosen
    return None


def has_editor(program: str) -> bool:
    """Whether this shell reads its commands with a line editor, unless that is turned off."""
    return os.path.basename(program).startswith(("bash", "zsh", "fish"))


def directory_name(pid: int) -> str:
    with contextlib.suppress(psutil.Error):
        return os.path.basename(psutil.Process(pid).cwd())
    return ""


def children(pid: int) -> list[int]:
    """The ids of its children. Only Linux lists them without a search of every process."""
    with contextlib.suppress(OSError):
        return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
    return []


def has_lent_its_terminal(pid: int) -> bool:
    """Whether it waits for a child in its own process group, as it does without job control."""
    with contextlib.suppress(OSError):
        if _AWAITS_INPUT.search(Path(f"/proc/{pid}/wchan").read_text()):
            return False  # so its children are helpers of its prompt
    for child in children(pid):
        with contextlib.suppress(OSError):
            if os.getpgid(child) == pid and os.readlink(f"/proc/{child}/fd/0").startswith("/dev/pts/"):
                return True
    return False
