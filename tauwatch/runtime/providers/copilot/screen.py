"""Reads Copilot CLI's screen: its prompt box, the status line below that, and whether a dialog is open."""

import re
from enum import Enum, auto

from tauwatch.runtime.providers.evidence import ComposerState
from tauwatch.runtime.terminal.emulator import Emulator

_RULE = "────"
_TEXT_COLUMN = 2
_SPINNER = re.compile(r" [●◉◎○∙·] \S")
_ASKS = re.compile(r"ctrl\+d decline|Copilot needs information")


class Shown(Enum):
    """What the bottom of the screen shows."""

    PROMPT = auto()  # the prompt box, at rest
    WORK = auto()  # the prompt box, above a spinner and the keys that interrupt
    WAIT = auto()  # the same without those keys, as while it loads or cancels
    DIALOG = auto()
    OTHER = auto()  # such as a menu, or another tab


def _box(emulator: Emulator) -> range | None:
    """The rows of the prompt box, which has the cursor."""
    y = emulator.cursor.y
    if emulator.cursor.hidden:
        return None
    top = next((row for row in range(y, 0, -1) if emulator.text(row, 0, _TEXT_COLUMN).strip()), 0)
    if not (top and emulator.text(top, 0, 1) in "❯!" and emulator.text(top - 1, 0, 4) == _RULE):
        return None
    below = (row for row in range(y + 1, emulator.lines) if emulator.text(row, 0, 4) == _RULE)
    return range(top, bottom) if (bottom := next(below, None)) else None


def _footer(emulator: Emulator, box: range) -> list[str]:
    return [row for row in map(emulator.text, range(box.stop + 1, emulator.lines)) if row.strip()]


def read_composer(emulator: Emulator) -> ComposerState:
    box = _box(emulator)
    if box is None or not (footer := _footer(emulator, box)) or any(map(_SPINNER.match, footer)):
        return ComposerState.ABSENT
    is_empty = len(box) == 1 and emulator.text(box.start).strip() == "❯" and emulator.cursor.x == _TEXT_COLUMN
    return ComposerState.EMPTY if is_empty else ComposerState.DRAFT


def read_shown(emulator: Emulator) -> Shown:
    # The field of a question looks like the prompt box, but has nothing below it.
    if (box := _box(emulator)) and (footer := _footer(emulator, box)):
        if not any(map(_SPINNER.match, footer)):
            return Shown.PROMPT
        return Shown.WORK if any(re.search(r"\besc\b", row) for row in footer) else Shown.WAIT
    rows = [row for row in emulator.display if row.strip()]
    is_framed = bool(rows) and rows[-1].startswith("╰")
    is_question = bool(rows) and rows[-1].startswith(_RULE) and any(map(_ASKS.search, rows))
    return Shown.DIALOG if is_framed or is_question else Shown.OTHER
