"""Reads pi's screen: its prompt box, and the dialog that asks for trust before any extension can report."""

from collections.abc import Sequence
from typing import NamedTuple

from tauwatch.runtime.providers.evidence import ComposerState
from tauwatch.runtime.providers.menu import last_block
from tauwatch.runtime.terminal.emulator import Emulator

TRUST_TITLE = "Trust project folder?"
TRUST = "Trust"
DISTRUST = "Do not trust"
_MOST_PADDING = 3
_POINTER = "→"
_SEARCH_FIELD = "> "  # of a menu


def _is_rule(emulator: Emulator, y: int) -> bool:
    return 0 <= y < emulator.lines and emulator.text(y, 0, 2) == "──"


def prompt_box(emulator: Emulator) -> ComposerState:
    """The state of the box, which is the rows between two rules that have the cursor.

    pi leaves the terminal's cursor on the one that it draws, even while that is hidden.
    """
    x = min(emulator.cursor.x, emulator.columns - 1)
    y = emulator.cursor.y
    if emulator.cursor.hidden and not emulator.style_at(y, x).reverse:
        return ComposerState.ABSENT
    top = next((row for row in range(y - 1, -1, -1) if _is_rule(emulator, row)), None)
    bottom = next((row for row in range(y + 1, emulator.lines) if _is_rule(emulator, row)), None)
    if top is None or bottom is None:
        return ComposerState.ABSENT
    row = emulator.text(y)
    if bottom - top == 2:
        return ComposerState.DRAFT if row.strip() or x > _MOST_PADDING else ComposerState.EMPTY
    is_menu = row.startswith(_SEARCH_FIELD) and not emulator.text(y + 1).strip()
    return ComposerState.ABSENT if is_menu else ComposerState.DRAFT


class Pointer(NamedTuple):
    """Where a menu's pointer is, seen from one of its options."""

    is_on_it: bool
    key: bytes  # moves it nearer, whichever keys the user has bound


def pointer_to(display: Sequence[str], label: str) -> Pointer | None:
    """The way to an option of the dialog on the screen. None if it has no such option."""
    rows = [row.strip() for row in last_block(display)]
    at = next((y for y, row in enumerate(rows) if row.startswith(_POINTER)), None)
    wanted = next((y for y, row in enumerate(rows) if row.removeprefix(_POINTER).strip() == label), None)
    if at is None or wanted is None:
        return None
    return Pointer(at == wanted, b"j" if at < wanted else b"k")
