"""Puts text at the cursor, with wrapping, insert mode and character sets.

The interpreter does the common case itself.
"""

from pyte.modes import DECAWM, IRM
from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator.cells import TAIL, WIDE
from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.screen import CHARSETS, TerminalScreen
from tauwatch.runtime.terminal.emulator.style_table import PLAIN

_LONGEST_CLUSTER = 32
_MOST_REPEATED_ROWS = 50


def draw_cells(screen: TerminalScreen, cells: str) -> None:
    if charset := CHARSETS[screen.charsets[screen.charset]]:
        cells = cells.translate(charset)
    _place(screen, cells, screen.grid.styles.ink(screen.pen))


def repeat(screen: TerminalScreen, count: int) -> None:
    """REP: draw the last character `count` more times."""
    cell = screen.last_drawn[-2:] if screen.last_drawn.endswith(TAIL) else screen.last_drawn[-1:]
    draw_cells(screen, cell * min(count, _MOST_REPEATED_ROWS * screen.columns))


def draw_lines(screen: TerminalScreen, lines: list[str]) -> None:
    """Draw each line after a CR and LF. A flood goes to the scrollback without touching the screen."""
    cursor = screen.cursor
    grid = screen.grid
    columns = screen.columns
    is_plain = not (screen.pen or screen.top or screen.side_margins)
    can_flood = is_plain and screen.direct_width and DECAWM in screen.mode
    for done, line in enumerate(lines):
        if can_flood and cursor.y == screen.bottom:
            rest = lines[done:]
            rows = _plain_rows(grid, rest, columns)
            if rows is not None:
                count = len(rows)
                cursor.x = len(rows.cells[-1])
                grid.insert(screen.bottom + 1, rows)
                gone = grid.cut(0, count)
                if not screen.alternate:
                    screen.history.push(gone)
                break
            can_flood = False
        screen.index()
        cursor.x = 0
        draw_cells(screen, line)
    screen.last_drawn = next(filter(None, reversed(lines)), screen.last_drawn)


def _plain_rows(grid: Grid, lines: list[str], columns: int) -> Grid | None:
    """`lines` as rows, or None if a wide character may have to be wrapped."""
    if max(map(len, lines)) <= columns:
        return Grid(grid.styles, lines, [""] * len(lines), [False] * len(lines))
    cells: list[str] = []
    wraps: list[bool] = []
    for line in lines:
        start = 0
        while start + columns < len(line):
            if TAIL in line:
                return None
            cells.append(line[start : start + columns])
            wraps.append(True)
            start += columns
        cells.append(line[start:])
        wraps.append(False)
    return Grid(grid.styles, cells, [""] * len(cells), wraps)


def extend_cluster(screen: TerminalScreen, addition: str) -> None:
    """Add a mark, a variation selector, or a joiner and what it joins, to the cell before the cursor."""
    grid = screen.grid
    cursor = screen.cursor
    if not cursor.x:
        return
    cells = grid.cells[cursor.y].ljust(cursor.x)
    x = cursor.x - 1 - (cells[cursor.x - 1] == TAIL)
    cluster = grid.styles.clusters.get(cells[x], cells[x]) + addition
    old_width = 1 + (cells[x + 1 : x + 2] == TAIL)
    width = cell_len(cluster)
    if len(cluster) > _LONGEST_CLUSTER or not old_width <= width <= 2:
        return
    if width == old_width:
        grid.cells[cursor.y] = cells[:x] + grid.styles.stand_in(cluster) + cells[x + 1 :]
    elif x + 2 <= screen.columns or (DECAWM in screen.mode and screen.columns > 1):
        cursor.x = x
        _place(screen, grid.styles.stand_in(cluster) + TAIL, grid.inks[cursor.y][x : x + 1] or PLAIN)


def _place(screen: TerminalScreen, cells: str, ink: str) -> None:
    grid = screen.grid
    cursor = screen.cursor
    columns = screen.columns
    if columns == 1:
        cells = WIDE.sub(" ", cells)
    start = 0
    while start < len(cells):
        stop = start + columns - cursor.x
        if cells[stop : stop + 1] == TAIL:
            stop -= 1
        if fitting := cells[start:stop]:
            if IRM in screen.mode:
                grid.open_gap(cursor.y, cursor.x, len(fitting), columns, PLAIN)
            grid.write(cursor.y, cursor.x, fitting, ink)
            cursor.x += len(fitting)
        start = stop
        if start >= len(cells):
            break
        if DECAWM not in screen.mode:
            # What is left piles up in the last column, where wide characters do not fit.
            if narrow := WIDE.sub("", cells[start:]):
                grid.write(cursor.y, columns - 1, narrow[-1], ink)
                cursor.x = columns
            break
        if cursor.x < columns:
            grid.erase_from(cursor.y, cursor.x, columns, ink)
        grid.cells[cursor.y] = grid.cells[cursor.y].ljust(cursor.x)
        grid.wraps[cursor.y] = True
        screen.index()
        cursor.x = 0
