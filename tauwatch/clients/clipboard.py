"""Copies text to the clipboard of the attach client's desktop, for terminals that ignore OSC 52."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping

_TIMEOUT = 2.0


def commands(environment: Mapping[str, str]) -> Iterator[list[str]]:
    """The installed programs that can write to the clipboard.

    Over ssh, only a forwarded display is the user's.
    """
    is_remote = "SSH_CONNECTION" in environment
    display = environment.get("DISPLAY", "")
    known = []
    if sys.platform == "darwin" and not is_remote:
        known.append(["pbcopy"])
    if environment.get("WAYLAND_DISPLAY") and not is_remote:
        known.append(["wl-copy"])
    if display and not (is_remote and display.startswith(":")):
        known += [["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]]
    for name, *arguments in known:
        for directory in os.get_exec_path(environment):
            if os.path.isabs(directory) and os.access(program := os.path.join(directory, name), os.X_OK):
                yield [program, *arguments]
                break


def copy(text: bytes) -> bool:
    """Put `text` on the clipboard. Returns whether any program took it."""
    import subprocess

    for command in commands(os.environ):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            # Most leave a process behind to serve the text, which must outlive the terminal.
            subprocess.run(
                command,
                input=text,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                timeout=_TIMEOUT,
                check=True,
            )
            return True
    return False
