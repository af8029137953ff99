"""The terminal's state, and the operations that move the cursor and edit the screen. It parses nothing."""

from collections.abc import Callable
from typing import Any

import msgspec
import pyte
from msgspec.structs import replace
from pyte.charsets import VT100_MAP
from pyte.modes import DECAWM, DECOM, IRM

from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.history import History
from tauwatch.runtime.terminal.emulator.input_modes import InputModes
from tauwatch.runtime.terminal.emulator.listener import Listener
from tauwatch.runtime.terminal.emulator.resize import resize_alternate, resize_main
from tauwatch.runtime.terminal.emulator.status import ProgramStatus, apply_report
from tauwatch.runtime.terminal.emulator.style import BACKGROUND, LOOKS, parse_sgr
from tauwatch.runtime.terminal.emulator.style_table import PLAIN, StyleTable
from tauwatch.runtime.terminal.emulator.tokenizer import Tokenizer

# pyte's table is the Linux console's, which also replaces some punctuation and has a shade for the NL symbol.
_LINE_DRAWING = {code: VT100_MAP[code] for code in range(ord("`"), ord("~") + 1)}
CHARSETS: dict[str, dict[int, str]] = {
    "B": {},
    "A": {ord("#"): "£"},
    "0": _LINE_DRAWING | {ord("_"): " ", ord("h"): "␤"},
}


_Shift = Callable[[Grid, int, int, int, int, str], None]
"""`Grid.open_gap` or `Grid.close_gap`."""


def private(number: int) -> int:
    """How pyte keeps a DEC private mode apart from ANSI modes in `Screen.mode`."""
    return number << 5


_DEFAULT_MODES = frozenset({DECAWM, private(1007)})


class SavedCursor(msgspec.Struct, frozen=True):
    """What DECSC remembers."""

    x: int = 0
    y: int = 0
    pen: str = "0"
    """In hexadecimal, because MessagePack's integers stop at 64 bits."""
    origin_mode: bool = False
    charsets: tuple[str, str] = ("B", "B")
    charset: int = 0


class TerminalScreen(pyte.Screen):
    """All that a terminal remembers, with the operations on it that escape sequences stand for.

    Rows live in `grid`; pyte's `buffer`, `dirty` and `margins` are unused. Pairs such as `grids` are indexed
    by `alternate`.
    """

    pen: int
    """The current style and link; see `style`."""
    side_margins: tuple[int, int] | None
    """The first column that scrolls and the one after the last, unless all do."""

    def __init__(self, columns: int, lines: int, *, scrollback: int, listener: Listener | None) -> None:
        self.listener = listener or Listener()
        self.tokenizer = Tokenizer()
        self.history = History(scrollback, StyleTable())
        self.status_records: dict[str, ProgramStatus] = {}
        super().__init__(max(columns, 1), max(lines, 1))
        self.mode = set(_DEFAULT_MODES)  # pyte's constructor sets its own after calling reset.

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """Change the size, reflowing the main screen and the scrollback."""
        lines = self.lines if lines is None else max(lines, 1)
        columns = self.columns if columns is None else max(columns, 1)
        if (lines, columns) == (self.lines, self.columns):
            return
        new_columns = None if columns == self.columns else columns
        cursor = (self.cursor.x, self.cursor.y)
        for alternate, grid in enumerate(self.grids):
            saved = self.saved_cursors[alternate]
            remembered = (saved.x, saved.y) if saved else cursor
            points = [cursor if grid is self.grid else remembered, remembered]
            if alternate:
                points = resize_alternate(grid, lines, new_columns, points)
            else:
                points = resize_main(grid, self.history, lines, new_columns, points)
            if grid is self.grid:
                self.cursor.x, self.cursor.y = points[0]
            if saved:
                self.saved_cursors[alternate] = replace(saved, x=points[1][0], y=points[1][1])
        self.tabstops.update(x for x in range(8, columns, 8) if x >= self.columns)
        self.lines = lines
        self.columns = columns
        self.top = 0
        self.bottom = lines - 1
        self.side_margins = None

    # Modes and settings

    def reset(self) -> None:
        super().reset()
        self.history.clear()
        self.grids = (Grid(self.history.recent.styles), Grid(self.history.recent.styles))
        for grid in self.grids:
            grid.insert_blank(0, self.lines)
        self.grid = self.grids[0]
        self.alternate = False
        self.in_frame = False
        self.cursor_shape = 0
        self.mode = set(_DEFAULT_MODES)
        self.saved_modes: dict[int, bool] = {}
        self.saved_cursors: list[SavedCursor | None] = [None, None]
        self.kitty_stacks = [[0], [0]]
        self.modify_other_keys = 0
        self.input_modes = InputModes()
        self.title_stack: list[str] = []
        self.last_drawn = ""
        self.reset_drawing_state()
        if self.status_records:
            for record_id, status in apply_report(self.status_records, "state=clear"):
                self.listener.status(record_id, status)

    def reset_drawing_state(self) -> None:
        self.pen = 0
        self.side_margins = None
        self.top = 0
        self.bottom = self.lines - 1
        self.charsets = ("B", "B")
        self.charset = 0

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top = top or 1
        bottom = min(bottom or self.lines, self.lines)
        if top < bottom:
            self.top = top - 1
            self.bottom = bottom - 1
            self.cursor_position()

    def define_charset(self, code: str, mode: str) -> None:
        if code in CHARSETS:
            self.charsets = (code, self.charsets[1]) if mode == "(" else (self.charsets[0], code)

    def select_graphic_rendition(self, *attrs: int) -> None:
        keep, put = parse_sgr(";".join(map(str, attrs)))
        self.pen = self.pen & keep | put

    def bell(self, *args: Any) -> None:
        self.listener.bell()

    def write_process_input(self, data: str) -> None:
        self.listener.reply(data.encode())

    # The cursor. While a wrap is pending, x equals columns.

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self.cursor_to_column(column)
        self.cursor_to_line(line)

    def cursor_to_line(self, line: int | None = None) -> None:
        top, bottom = (self.top, self.bottom) if DECOM in self.mode else (0, self.lines - 1)
        self.cursor.y = min(top + (line or 1) - 1, bottom)
        self.ensure_hbounds()

    def cursor_up(self, count: int | None = None) -> None:
        self.cursor.y = max(self.cursor.y - (count or 1), self.top if self.cursor.y >= self.top else 0)
        self.ensure_hbounds()

    def cursor_down(self, count: int | None = None) -> None:
        limit = self.bottom if self.cursor.y <= self.bottom else self.lines - 1
        self.cursor.y = min(self.cursor.y + (count or 1), limit)
        self.ensure_hbounds()

    def tab(self, count: int = 1) -> None:
        for _ in range(count):
            if self.cursor.x >= self.columns - 1:
                break
            super().tab()
            self.ensure_hbounds()

    def back_tab(self, count: int = 1) -> None:
        self.ensure_hbounds()
        stops = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
        self.cursor.x = stops[-count] if count <= len(stops) else 0

    def save_cursor(self) -> None:
        self.saved_cursors[self.alternate] = SavedCursor(
            self.cursor.x,
            self.cursor.y,
            f"{self.pen & LOOKS:x}",
            DECOM in self.mode,
            self.charsets,
            self.charset,
        )

    def restore_cursor(self) -> None:
        saved = self.saved_cursors[self.alternate] or SavedCursor()
        self.cursor.x = saved.x
        self.cursor.y = saved.y
        self.pen = self.pen & ~LOOKS | int(saved.pen, 16)
        if saved.origin_mode:
            self.mode.add(DECOM)
        else:
            self.mode.discard(DECOM)
        self.charsets = saved.charsets
        self.charset = saved.charset

    # Drawing

    @property
    def direct_width(self) -> int:
        """How far text can be copied straight into a row: to its end, unless a mode changes the text."""
        return 0 if IRM in self.mode or self.charsets[self.charset] != "B" else self.columns

    def alignment_display(self) -> None:
        self.grid.clear(0, self.lines)
        self.grid.cells[:] = ["E" * self.columns] * self.lines
        self.side_margins = None
        self.top = 0
        self.bottom = self.lines - 1
        self.cursor_position()

    # Scrolling

    def index(self) -> None:
        self.ensure_hbounds()
        if self.cursor.y == self.bottom:
            self.scroll_up(1)
        elif self.cursor.y < self.lines - 1:
            self.cursor.y += 1

    def reverse_index(self) -> None:
        if self.cursor.y == self.top:
            self.scroll_down(1)
        else:
            self.cursor_up()

    def scroll_up(self, count: int) -> None:
        if self.side_margins:
            self._scroll_in_margins(self.top, count)
            return
        grid = self.grid
        top = self.top
        bottom = self.bottom
        keep = not top and not self.alternate
        blank = self._blank_inks()
        for _ in range(min(count, bottom + 1 - top)):
            gone = grid.cells.pop(top), grid.inks.pop(top), grid.wraps.pop(top)
            grid.cells.insert(bottom, "")
            grid.inks.insert(bottom, blank)
            grid.wraps.insert(bottom, False)
            if keep:
                self.history.push_row(*gone)

    def scroll_down(self, count: int) -> None:
        self._push_rows_down(self.top, count)

    def insert_lines(self, count: int | None = None) -> None:
        if self.side_margins:
            self._edit_lines_in_margins(-(count or 1))
        elif self.top <= self.cursor.y <= self.bottom:
            self._push_rows_down(self.cursor.y, count or 1)
            self.carriage_return()

    def delete_lines(self, count: int | None = None) -> None:
        y = self.cursor.y
        if self.side_margins:
            self._edit_lines_in_margins(count or 1)
        elif self.top <= y <= self.bottom:
            count = min(count or 1, self.bottom + 1 - y)
            self.grid.insert_blank(self.bottom + 1, count, self._blank_inks())
            self.grid.cut(y, y + count)
            self.carriage_return()

    def _push_rows_down(self, y: int, count: int) -> None:
        if self.side_margins:
            self._scroll_in_margins(y, -count)
            return
        count = min(count, self.bottom + 1 - y)
        self.grid.cut(self.bottom + 1 - count, self.bottom + 1)
        self.grid.insert_blank(y, count, self._blank_inks())

    # Erasing. Erased cells take the pen's background and nothing else.
    # As in tmux, a pending wrap stays, with the cursor beyond the last cell. grep ends each colour with EL,
    # which would otherwise take the last character of a full row.

    def insert_characters(self, count: int | None = None) -> None:
        self._shift_cells(Grid.open_gap, count)

    def delete_characters(self, count: int | None = None) -> None:
        self._shift_cells(Grid.close_gap, count)

    def _shift_cells(self, shift: _Shift, count: int | None) -> None:
        count = self._cells_from_cursor(count)
        if self.side_margins:
            self._edit_cells_in_margins(shift, count)
        elif count:
            shift(self.grid, self.cursor.y, self.cursor.x, count, self.columns, self._blank_ink())

    def erase_characters(self, count: int | None = None) -> None:
        count = self._cells_from_cursor(count)
        if self.cursor.x + count == self.columns:
            self.erase_in_line()
        else:
            self.grid.write(self.cursor.y, self.cursor.x, " " * count, self._blank_ink())

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        self._drop_impossible_wrap()
        if how == 1:
            self.grid.write(self.cursor.y, 0, " " * min(self.cursor.x + 1, self.columns), self._blank_ink())
        elif how in (0, 2):
            self.grid.erase_from(self.cursor.y, 0 if how else self.cursor.x, self.columns, self._blank_ink())

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 3:
            self.history.clear()
        elif how < 3:
            self.erase_in_line(how)
            start, stop = ((self.cursor.y + 1, self.lines), (0, self.cursor.y), (0, self.lines))[how]
            self.grid.clear(start, stop, self._blank_inks())

    def _cells_from_cursor(self, count: int | None) -> int:
        self._drop_impossible_wrap()
        return min(count or 1, self.columns - self.cursor.x)

    def _drop_impossible_wrap(self) -> None:
        if DECAWM not in self.mode:
            self.ensure_hbounds()

    def _blank_ink(self) -> str:
        return self.grid.styles.ink(self.pen & BACKGROUND) if self.pen & BACKGROUND else PLAIN

    def _blank_inks(self) -> str:
        return self._blank_ink() * self.columns if self.pen & BACKGROUND else ""

    # Left and right margins, with which an editor scrolls one of two windows that lie side by side.
    # They confine scrolling, inserting and deleting. The cursor and wrapping ignore them, so that the
    # interpreter need not know of them.

    def _scroll_in_margins(self, top: int, count: int) -> None:
        """Move what is between the margins, from row `top` on, up by `count`, or down if it is negative."""
        assert self.side_margins
        start, stop = self.side_margins
        rows = range(top, self.bottom + 1)
        parts = {y: self.grid.part(y, start, stop) for y in rows}
        blank = (" " * (stop - start), self._blank_ink() * (stop - start))
        for y in rows:
            self.grid.put_part(y, start, *parts.get(y + count, blank))

    def _edit_lines_in_margins(self, count: int) -> None:
        """Delete `count` lines at the cursor, or insert them if it is negative."""
        assert self.side_margins
        start, stop = self.side_margins
        cursor = self.cursor
        if self.top <= cursor.y <= self.bottom and start <= min(cursor.x, self.columns - 1) < stop:
            self._scroll_in_margins(cursor.y, count)
            cursor.x = start

    def _edit_cells_in_margins(self, shift: _Shift, count: int) -> None:
        """Insert or delete cells at the cursor, as if the row ended at the right margin."""
        assert self.side_margins
        start, stop = self.side_margins
        grid = self.grid
        cursor = self.cursor
        if start <= cursor.x < stop:
            cells, inks = grid.part(cursor.y, 0, stop)
            inside = Grid(grid.styles, [cells], [inks], [False])
            shift(inside, 0, cursor.x, min(count, stop - cursor.x), stop, self._blank_ink())
            grid.put_part(cursor.y, 0, *inside.part(0, 0, stop))
