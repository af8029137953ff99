"""Checks what the terminal can do, by asking it."""

import os
import re
import select
import termios
import tty
from collections.abc import Iterator, Mapping

from tauwatch.clients import clipboard
from tauwatch.common.colour_depth import Depth, depth_of
from tauwatch.protocol.results.setup import Finding

# Kitty keys, modifyOtherKeys, bracketed paste, synchronized output, and last two that every terminal answers.
_QUESTIONS = b"\x1b[?u\x1b[?4m\x1b[?2004$p\x1b[?2026$p\x1b[>c\x1b[c"
_IDENTITY = re.compile(rb"\x1b\[\?([0-9;]*)c")
_PATIENCE = 2.0


def _answers() -> bytes | None:
    try:
        fd = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return None
    with open(fd, "r+b", buffering=0) as terminal:
        if os.tcgetpgrp(fd) != os.getpgrp():
            return None
        before = termios.tcgetattr(fd)
        heard = b""
        try:
            tty.setcbreak(fd)
            terminal.write(_QUESTIONS)
            while (
                not _IDENTITY.search(heard)
                and len(heard) < 4096
                and select.select([fd], [], [], _PATIENCE)[0]
            ):
                heard += terminal.read(256) or b" " * 4096
        finally:
            termios.tcsetattr(fd, termios.TCSAFLUSH, before)
    return heard


def _abilities(answers: bytes, environment: Mapping[str, str]) -> Iterator[Finding]:
    if not (identity := _IDENTITY.search(answers)):
        yield Finding("terminal", "warning", "it answers no question", "Use one that is like xterm.")
        return
    if "TMUX" in environment:  # which answers for itself, whatever lies outside
        return
    if b"\x1b[>83;" in answers:
        loss = "it holds Esc back while the mouse is tracked, so by default the mouse is off"
        yield Finding("GNU screen", "note", loss, "To have it anyway: tauwatch config set terminal.mouse on")
    better = "Use a terminal such as kitty, Ghostty, WezTerm, foot or iTerm2."
    if re.search(rb"\x1b\[(\?\d+u|>4;\d+m)", answers):
        yield Finding("keys", "ok", "Shift+Enter and the like can be told apart")
    else:
        yield Finding(
            "keys", "warning", "it may send Shift+Enter as Enter", f"Press Ctrl-j for a new line. {better}"
        )
    for mode, check, loss in (
        ("2004", "paste", "a pasted line end may submit"),
        ("2026", "frames", "redraws may tear"),
    ):
        if re.search(rf"\x1b\[\?{mode};[123]\$y".encode(), answers):
            yield Finding(check, "ok", f"mode {mode} is supported")
        else:
            yield Finding(check, "note", f"mode {mode} is not reported, so {loss}", better)
    if b"52" in identity[1].split(b";"):
        yield Finding("clipboard", "ok", "it takes OSC 52")
    elif command := next(clipboard.commands(environment), None):
        yield Finding("clipboard", "ok", f"copies go through {os.path.basename(command[0])}")
    else:
        fix = "If copying does nothing, allow it in the terminal's settings, or install wl-copy or xclip."
        yield Finding("clipboard", "note", "it does not say whether it takes OSC 52", fix)


def findings(environment: Mapping[str, str]) -> Iterator[Finding]:
    locale = next(filter(None, map(environment.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "C")
    if re.search("utf-?8", locale, re.IGNORECASE):
        yield Finding("locale", "ok", locale)
    else:
        yield Finding(
            "locale",
            "warning",
            f"{locale} is not UTF-8, so programs may garble text",
            "export LC_ALL=C.UTF-8",
        )
    if (answers := _answers()) is None:
        yield Finding(
            "terminal", "note", "none to ask", "Run `tauwatch doctor` in the shell that you attach from."
        )
        return
    if (depth := depth_of(environment)) in (Depth.TRUE, Depth.NONE):
        yield Finding("colours", "ok", "24-bit" if depth is Depth.TRUE else "none, by NO_COLOR")
    else:
        count = 256 if depth is Depth.INDEXED else 16
        yield Finding(
            "colours", "note", f"reduced to {count}", "If your terminal has more: export COLORTERM=truecolor"
        )
    yield from _abilities(answers, environment)
