"""The loop that every byte of output goes through.

It is one long function on purpose. The few operations that make up nearly all output are done in place, on
local variables, because a method call costs more than most of them do.
"""

from pyte.modes import DECAWM, DECOM, LNM

from tauwatch.runtime.terminal.emulator.cells import TAIL, split_wide
from tauwatch.runtime.terminal.emulator.compiler import Compiler
from tauwatch.runtime.terminal.emulator.drawing import draw_cells
from tauwatch.runtime.terminal.emulator.screen import TerminalScreen
from tauwatch.runtime.terminal.emulator.sequences import (
    CALL,
    COLUMN,
    DOWN,
    ERASE_LINE,
    LINE_FEED,
    MOVE_TO,
    RIGHT,
    STYLE,
    UP,
)
from tauwatch.runtime.terminal.emulator.style import BACKGROUND
from tauwatch.runtime.terminal.emulator.style_table import PLAIN

_COMPILER = Compiler()


def interpret(screen: TerminalScreen, pieces: list[bytes]) -> None:
    """Carry out these pieces of output on the screen."""
    cursor = screen.cursor
    grid = screen.grid
    mode = screen.mode
    x = cursor.x
    y = cursor.y
    pen = screen.pen
    drawn = screen.last_drawn
    cell_rows = grid.cells
    ink_rows = grid.inks
    ink_of = grid.styles.inks.get
    last_x = screen.columns - 1
    last_y = screen.lines - 1
    direct_width = screen.direct_width
    ink = None

    for steps in map(_COMPILER.__getitem__, pieces):
        for operation, first, second, cells, width in steps:
            if operation == STYLE:
                pen = pen & first | second
                ink = None
            elif operation == MOVE_TO:
                x = second if second < last_x else last_x
                if DECOM in mode:
                    y = min(first + screen.top, screen.bottom)
                else:
                    y = first if first < last_y else last_y
            elif operation == COLUMN:
                x = first if first < last_x else last_x
            elif operation == CALL:
                cursor.x = x
                cursor.y = y
                screen.pen = pen
                screen.last_drawn = drawn
                first(screen, *second)
                cursor = screen.cursor
                grid = screen.grid
                mode = screen.mode
                x = cursor.x
                y = cursor.y
                pen = screen.pen
                drawn = screen.last_drawn
                cell_rows = grid.cells
                ink_rows = grid.inks
                ink_of = grid.styles.inks.get
                last_x = screen.columns - 1
                last_y = screen.lines - 1
                direct_width = screen.direct_width
                ink = None
            elif operation:
                # Moving cancels a pending wrap, and erasing does not.
                if x > last_x and (operation != ERASE_LINE or DECAWM not in mode):
                    x = last_x
                if operation == ERASE_LINE:
                    if pen & BACKGROUND or first not in (0, 2) or cell_rows[y][x : x + 1] == TAIL:
                        cursor.x = x
                        cursor.y = y
                        screen.pen = pen
                        screen.erase_in_line(first)
                    else:
                        kept = 0 if first else x
                        cell_rows[y] = cell_rows[y][:kept]
                        ink_rows[y] = ink_rows[y][:kept]
                        grid.wraps[y] = False
                elif operation == LINE_FEED:
                    if y == screen.bottom:
                        screen.pen = pen
                        screen.scroll_up(1)
                    elif y < last_y:
                        y += 1
                    if first or LNM in mode:
                        x = 0
                elif operation == DOWN:
                    limit = screen.bottom if y <= screen.bottom else last_y
                    y = y + first if y + first < limit else limit
                elif operation == RIGHT:
                    x = x + first if x + first < last_x else last_x
                elif operation == UP:
                    limit = screen.top if y >= screen.top else 0
                    y = y - first if y - first > limit else limit

            if not width:
                continue
            drawn = cells
            end = x + width
            if end > direct_width:
                cursor.x = x
                cursor.y = y
                screen.pen = pen
                draw_cells(screen, cells)
                x = cursor.x
                y = cursor.y
                continue
            # From here on, this is Grid.write.
            row = cell_rows[y]
            if x >= len(row):
                cell_rows[y] = row.ljust(x) + cells
            else:
                if TAIL in row and (row[x] == TAIL or row[end : end + 1] == TAIL):
                    row = split_wide(split_wide(row, x), end)
                cell_rows[y] = f"{row[:x]}{cells}{row[end:]}"
            row = ink_rows[y]
            if ink is None:
                ink = ink_of(pen) or grid.styles.ink(pen)
            if x < len(row):
                # Redrawn text mostly keeps its style, and comparing is cheaper than splicing.
                if (inks := ink * width) != row[x:end]:
                    ink_rows[y] = f"{row[:x]}{inks}{row[end:]}"
            elif pen:
                ink_rows[y] = row.ljust(x, PLAIN) + ink * width
            x = end

    cursor.x = x
    cursor.y = y
    screen.pen = pen
    screen.last_drawn = drawn[-2:]
