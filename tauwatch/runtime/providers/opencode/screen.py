"""Reads OpenCode's screen, which serves where the plugin in its interface is not loaded."""

import re

from tauwatch.runtime.providers.evidence import Activity, ComposerState
from tauwatch.runtime.terminal.emulator import Emulator

_BAR = "┃"
_INDENT = 3
_PLACEHOLDER = "Ask anything"
_AT_WORK = re.compile(r"\S+ (?:again to )?interrupt")
_DIALOG = re.compile(r"enter (?:confirm|submit|toggle)|esc dismiss")


def _box(emulator: Emulator) -> list[str] | None:
    """The rows beside the bar that the cursor is at: a blank one, the text, a blank one, and the mode."""
    y = emulator.cursor.y
    column = emulator.text(y).find(_BAR)
    if emulator.cursor.hidden or not 0 <= column <= emulator.cursor.x - _INDENT:
        return None
    top = bottom = y
    while top > 0 and emulator.text(top - 1, column, column + 1) == _BAR:
        top -= 1
    while bottom + 1 < emulator.lines and emulator.text(bottom + 1, column, column + 1) == _BAR:
        bottom += 1
    # Two spaces end the box's text, since a sidebar may share its rows.
    return [emulator.text(row, column + _INDENT).partition("  ")[0] for row in range(top, bottom + 1)]


def prompt_box(emulator: Emulator) -> ComposerState:
    box = _box(emulator)
    if box is None or len(box) < 4:
        return ComposerState.ABSENT
    is_at_start = emulator.text(emulator.cursor.y).find(_BAR) == emulator.cursor.x - _INDENT
    is_blank = len(box) == 4 and (not box[1] or box[1].startswith(_PLACEHOLDER))
    return (
        ComposerState.EMPTY
        if is_at_start and is_blank and not box[-1].startswith("Shell")
        else ComposerState.DRAFT
    )


def activity(emulator: Emulator) -> Activity | None:
    """The activity that the screen shows. None under a menu, and in the middle of a redraw."""
    if any(_DIALOG.search(row) for row in emulator.display[-6:] if _BAR in row):
        return Activity.BLOCKED
    if prompt_box(emulator) is ComposerState.ABSENT:
        return None
    below = map(emulator.text, range(emulator.cursor.y + 1, emulator.lines))
    return (
        Activity.WORKING if any(_AT_WORK.search(row) for row in below if _BAR not in row) else Activity.IDLE
    )
