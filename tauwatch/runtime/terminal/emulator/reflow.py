"""Wraps lines again for a new width."""

from collections.abc import Iterator, Sequence

from tauwatch.runtime.terminal.emulator.cells import TAIL, WIDE
from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.style_table import PLAIN

Point = tuple[int, int]


def reflow(rows: Grid, columns: int, points: Sequence[Point] = ()) -> tuple[Grid, list[Point]]:
    """`rows` at a new width, and where each (x, y) of `points` has gone.

    The first point is the cursor, which keeps the blanks before it even past the end of its line.
    If the last row is wrapped, so is the last row of the result, which may then be short.
    """
    result = Grid(rows.styles)
    moved = list(points)
    for first, last in _lines(rows):
        cells = rows.cells[last]
        inks = rows.inks[last]
        if first < last:
            cells = "".join(rows.cells[first:last]) + cells
            inks = "".join(_inks_under_cells(rows, y) for y in range(first, last)) + inks
        unfinished = rows.wraps[last]
        if not unfinished:
            cells = cells.rstrip(" ")
        offsets = {
            index: sum(map(len, rows.cells[first:y])) + x
            for index, (x, y) in enumerate(points)
            if first <= y <= last
        }
        cells = cells.ljust(offsets.get(0, 0))
        if columns == 1:
            cells = WIDE.sub("  ", cells)
        start = 0
        while True:
            stop = start + columns
            if cells[stop : stop + 1] == TAIL:
                stop -= 1
            for index, offset in offsets.items():
                if offset >= start:
                    moved[index] = (min(offset - start, columns - (offset > len(cells))), len(result))
            continues = stop < len(cells)
            result.append(cells[start:stop], inks[start:stop], continues or unfinished)
            if not continues:
                break
            start = stop
    return result, moved


def _lines(rows: Grid) -> Iterator[tuple[int, int]]:
    """The first and last row of each line."""
    first = 0
    for y, wrapped in enumerate(rows.wraps):
        if not wrapped:
            yield first, y
            first = y + 1
    if first < len(rows):
        yield first, len(rows) - 1


def _inks_under_cells(rows: Grid, y: int) -> str:
    width = len(rows.cells[y])
    return rows.inks[y][:width].ljust(width, PLAIN)
