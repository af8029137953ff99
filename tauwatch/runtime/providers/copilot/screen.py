"""Reads Copilot CLI's screen: its prompt box, the status line below that, and whether a dialog is open."""

import re
from enum import Enum, auto

from tauwatch.runtime.providers.evidence import ComposerState
from tauwatch.runtime.terminal.emulator import Emulator

_RULE = "────"
_TEXT_COLUMN = 2
_VIM_MODE = r"(?: -- [A-Z ]+ -- ·)?"  # which comes first in the status line
_SPINNER = re.compile(rf"{_VIM_MODE} [●◉◎○∙∘·] \S")
_JOBS = re.compile(rf"{_VIM_MODE} . Waiting for back")
_FORM_ENDS = re.compile(r"\besc\s+cancel\s*\n────")


class Shown(Enum):
    """What the bottom of the screen shows."""

    PROMPT = auto()  # the prompt box, at rest
    JOBS = auto()  # the same, while commands or subagents run in the background
    WORK = auto()  # the prompt box, above a spinner and the keys that interrupt
    WAIT = auto()  # the same without those keys, as while it loads or cancels
    DIALOG = auto()
    OTHER = auto()  # such as a menu, or another tab


AT_PROMPT = (Shown.PROMPT, Shown.JOBS)


def _is_rule(emulator: Emulator, y: int) -> bool:
    return y >= 0 and emulator.text(y, 0, len(_RULE)) == _RULE


def _box(emulator: Emulator) -> range | None:
    """The rows of the prompt box, which has the cursor."""
    y = emulator.cursor.y
    if emulator.cursor.hidden:
        return None
    top = next((row for row in range(y, 0, -1) if emulator.text(row, 0, _TEXT_COLUMN).strip()), 0)
    if emulator.text(top, 0, 1) not in ("❯", "!") or not _is_rule(emulator, top - 1):
        return None
    if _is_rule(emulator, top - 2):
        return None  # it is the field for an answer, below a question
    bottom = next((row for row in range(y + 1, emulator.lines) if _is_rule(emulator, row)), None)
    return range(top, bottom) if bottom else None


def _below(emulator: Emulator, box: range) -> Shown:
    footer = [row for row in map(emulator.text, range(box.stop + 1, emulator.lines)) if row.strip()]
    if any(map(_JOBS.match, footer)):
        return Shown.JOBS
    if not any(map(_SPINNER.match, footer)):
        return Shown.PROMPT
    return Shown.WORK if any(re.search(r"\besc\b", row) for row in footer) else Shown.WAIT


def read_composer(emulator: Emulator) -> ComposerState:
    box = _box(emulator)
    if box is None or _below(emulator, box) not in AT_PROMPT:
        return ComposerState.ABSENT
    is_empty = len(box) == 1 and emulator.text(box.start).strip() == "❯" and emulator.cursor.x == _TEXT_COLUMN
    return ComposerState.EMPTY if is_empty else ComposerState.DRAFT


def is_in_vim_normal_mode(emulator: Emulator) -> bool:
    box = _box(emulator)
    footer = range(box.stop, emulator.lines) if box else ()
    return any("-- NORMAL --" in emulator.text(y) for y in footer)


def read_shown(emulator: Emulator) -> Shown:
    if box := _box(emulator):
        return _below(emulator, box)
    rows = emulator.display
    # The conversation is indented, so only a dialog's frame reaches the first column.
    is_dialog = any(row.startswith("╰") for row in rows) or _FORM_ENDS.search("\n".join(rows))
    return Shown.DIALOG if is_dialog else Shown.OTHER
