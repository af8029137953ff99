"""Left and right margins, with which an editor scrolls one of two windows that lie side by side.

They confine scrolling, inserting and deleting. The cursor and wrapping ignore them, so that the interpreter
need not know of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.modes import SIDE_MARGINS

if TYPE_CHECKING:
    from tauwatch.runtime.terminal.emulator.emulator import Emulator

Shift = Callable[[Grid, int, int, int, int, str], None]
"""`Grid.open_gap` or `Grid.close_gap`."""


def set_or_save_cursor(screen: Emulator, left: int = 0, right: int = 0, *_: int) -> None:
    """`CSI s`, which is DECSLRM while mode 69 is set."""
    if SIDE_MARGINS not in screen.mode:
        screen.save_cursor()
        return
    start = (left or 1) - 1
    stop = min(right or screen.columns, screen.columns)
    if start + 1 < stop:
        screen.side_margins = None if stop - start == screen.columns else (start, stop)
        screen.cursor_position()


def scroll(screen: Emulator, top: int, count: int, blank_ink: str) -> None:
    """Move what is between the margins, from row `top` down, up by `count`, or down if that is negative."""
    assert screen.side_margins
    start, stop = screen.side_margins
    rows = range(top, screen.bottom + 1)
    parts = {y: screen.grid.part(y, start, stop) for y in rows}
    blank = (" " * (stop - start), blank_ink * (stop - start))
    for y in rows:
        screen.grid.put_part(y, start, *parts.get(y + count, blank))


def edit_lines(screen: Emulator, count: int, blank_ink: str) -> None:
    """Delete `count` lines at the cursor, or insert them if it is negative."""
    assert screen.side_margins
    start, stop = screen.side_margins
    cursor = screen.cursor
    if screen.top <= cursor.y <= screen.bottom and start <= min(cursor.x, screen.columns - 1) < stop:
        scroll(screen, cursor.y, count, blank_ink)
        cursor.x = start


def edit_cells(screen: Emulator, shift: Shift, count: int, blank_ink: str) -> None:
    """Insert or delete cells at the cursor, as if the row ended at the right margin."""
    assert screen.side_margins
    start, stop = screen.side_margins
    grid = screen.grid
    cursor = screen.cursor
    if start <= cursor.x < stop:
        cells, inks = grid.part(cursor.y, 0, stop)
        inside = Grid(grid.styles, [cells], [inks], [False])
        shift(inside, 0, cursor.x, min(count, stop - cursor.x), stop, blank_ink)
        grid.put_part(cursor.y, 0, *inside.part(0, 0, stop))
