"""Reads Qwen Code's window title and screen. Its words are translated, so signs are preferred to them."""

import re

from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.terminal.emulator import Emulator

_TITLES = {"◐": Activity.WORKING, "✳": Activity.BLOCKED}  # at rest it has no sign
_SCROLLBAR = re.compile(r"\s*[█│]?\s*$")
_SPINNER = re.compile(r"  [\u2801-\u28ff] ")  # the conversation's own text is indented further
_STATUS_ROWS = 10
_MODES = {
    "Ask permissions": "default",
    "auto-accept edits": "auto-edit",
    "plan mode": "plan",
    "Auto mode": "auto",
    "YOLO mode": "yolo",
}
_MODE = re.compile(rf"({'|'.join(_MODES)}) \(shift")
_VIM_MODE = re.compile(r"-- (INSERT|NORMAL) --")


def rows(emulator: Emulator) -> list[str]:
    """The screen's rows, without the scrollbar."""
    return [_SCROLLBAR.sub("", row.rstrip()) for row in emulator.display]


def title_activity(emulator: Emulator) -> Activity | None:
    return _TITLES.get(emulator.title[:1])


def _drawn_cursor(emulator: Emulator, y: int) -> int | None:
    """The column of the cell that has a background, or an underline, of its own."""
    marker = emulator.style_at(y, 0)
    looks = (emulator.style_at(y, x) for x in range(emulator.columns))
    return next(
        (x for x, look in enumerate(looks) if look.background != marker.background or look.underline), None
    )


def cursor(emulator: Emulator) -> tuple[int, int]:
    """The column and the row where keys go.

    When it wakes, as after a stop or the machine's sleep, it repaints and leaves the terminal's cursor below
    all else. The cursor that it draws in its prompt box tells then.
    """
    y = emulator.cursor.y
    if not any(emulator.text(row).strip() for row in range(y + 1, emulator.lines)):
        rules = (row for row in range(y - 1, -1, -1) if emulator.text(row, 0, 1) == "─")
        bottom = next(rules, 0)
        for row in range(next(rules, bottom) + 1, bottom):
            if (x := _drawn_cursor(emulator, row)) is not None:
                return x, row
    return emulator.cursor.x, y


def has_spinner(emulator: Emulator) -> bool:
    """Whether a spinner shows above the cursor, which is in the prompt box or below all else."""
    _, y = cursor(emulator)
    return any(_SPINNER.match(emulator.text(row, 0, 4)) for row in range(max(y - _STATUS_ROWS, 0), y + 1))


def _in_footer(emulator: Emulator, pattern: re.Pattern[str]) -> str | None:
    _, y = cursor(emulator)
    found = pattern.search(" ".join(map(emulator.text, range(y + 1, emulator.lines))))
    return found[1] if found else None


def approval_mode(emulator: Emulator) -> str | None:
    """The mode that its footer names in English."""
    return _MODES.get(_in_footer(emulator, _MODE) or "")


def vim_mode(emulator: Emulator) -> str | None:
    """INSERT or NORMAL; empty if the footer shows that vim's keys are off, and None if it does not tell."""
    return _in_footer(emulator, _VIM_MODE) or ("" if approval_mode(emulator) else None)
