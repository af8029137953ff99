"""Resizes the main screen, which is reflowed, and the alternate screen, which is cropped."""

from collections.abc import Sequence

from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.history import History
from tauwatch.runtime.terminal.emulator.reflow import Point, reflow


def resize_main(
    grid: Grid, history: History, lines: int, new_columns: int | None, points: Sequence[Point]
) -> list[Point]:
    """Reflow the screen and its scrollback as one text, and return where `points` have gone.

    The first point is the cursor, which stays on the screen. `new_columns` is None if the width is the same.
    """
    old_lines = used = len(grid)
    while used > points[0][1] + 1 and not grid.cells[used - 1].strip(" "):
        used -= 1
    if new_columns is not None:
        history.reflow(new_columns)
    rows = history.pull(lines)
    above = len(rows)
    points = [*((x, min(y, used - 1) + above) for x, y in points), (0, above)]
    rows.insert(above, grid.cut(0, used))
    blank = grid.cut(0, len(grid))
    if new_columns is not None:
        rows, points = reflow(rows, new_columns, points)
        blank, _ = reflow(blank, new_columns)
    *points, (_, old_top) = points

    # A screen with room to spare may just have been cleared, so scrollback returns only to a full one.
    top = max(len(rows) - lines, 0 if used == old_lines else old_top)
    top = min(top, points[0][1])
    history.push(rows.cut(0, top))
    rows.insert(len(rows), blank)
    grid.insert(0, rows.cut(0, lines))
    grid.insert_blank(len(grid), lines - len(grid))
    return [(x, min(max(y - top, 0), lines - 1)) for x, y in points]


def resize_alternate(grid: Grid, lines: int, new_columns: int | None, points: Sequence[Point]) -> list[Point]:
    """Crop the screen, since its program is about to redraw it. The arguments are those of `resize_main`."""
    top = max(points[0][1] + 1 - lines, 0)
    grid.cut(0, top)
    grid.cut(lines, len(grid))
    grid.insert_blank(len(grid), lines - len(grid))
    if new_columns is not None:
        for y in range(lines):
            grid.erase_from(y, new_columns, new_columns)
        points = [(min(x, new_columns - 1), y) for x, y in points]
    return [(x, min(max(y - top, 0), lines - 1)) for x, y in points]
