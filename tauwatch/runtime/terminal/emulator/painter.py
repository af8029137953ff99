"""Keeps a rectangle of a real terminal equal to an emulator."""

import re
from collections import Counter
from itertools import compress, count, repeat
from operator import ne, or_

from tauwatch.runtime.terminal.emulator.cell_writer import FLAG_HALVES, UNRULY, CellWriter, widest
from tauwatch.runtime.terminal.emulator.cells import TAIL, crop
from tauwatch.runtime.terminal.emulator.emulator import Emulator
from tauwatch.runtime.terminal.emulator.row import Row
from tauwatch.runtime.terminal.emulator.style_table import PLAIN, StyleTable

_Line = tuple[str, str, StyleTable]
"""A row's cells and inks, and what they stand for."""

_BLANK: _Line = ("", "", StyleTable())
# Over a few unchanged cells, writing them again is no dearer than moving the cursor.
_CHANGED_SPAN = re.compile(rb"\x01++(?:\x00{1,4}\x01++)*+")
_SCROLL_BYTES = 30
_TYPED_CELLS = 4


class Painter:
    """Remembers what one viewer's rectangle shows, and writes only what differs from the emulator.

    The outer terminal must have autowrap off, and its pen at the default whenever `paint` is called.
    """

    def __init__(
        self,
        emulator: Emulator,
        left: int,
        top: int,
        width: int,
        height: int,
        *,
        touches_right_edge: bool,
        full_width: bool,
    ) -> None:
        self.emulator = emulator
        self.left = left
        self.top = top
        self.width = max(width, 0)
        self.height = max(height, 0)
        self.touches_right_edge = touches_right_edge
        self.full_width = full_width
        self.first_row = 0
        """The emulator's row at the top of the rectangle."""
        self._shown: list[_Line | None] = [None] * self.height

    def paint(
        self, cursor: tuple[int, int] | None, rows: list[Row] | None = None
    ) -> tuple[str, tuple[int, int] | None]:
        """The text that brings the rectangle up to date, and where it leaves the outer cursor.

        `cursor` is where the outer cursor is now. Either position is None when it is not known.
        `rows` are shown instead of the emulator's.
        """
        wanted = self._wanted() if rows is None else [(row.cells, row.inks, row.styles) for row in rows]
        wanted += [_BLANK] * (self.height - len(wanted))
        changed = list(compress(count(), map(ne, self._shown, wanted)))
        if not changed:
            return "", cursor
        if len(changed) == 1 and cursor and (typed := self._typed_at(cursor, changed[0], wanted[changed[0]])):
            self._shown[changed[0]] = wanted[changed[0]]
            return typed, (cursor[0] + len(typed), cursor[1])
        writer = CellWriter(cursor, self.left + self.width, self.touches_right_edge)
        if self.full_width and len(changed) > 2 and self._scroll(writer, wanted, changed):
            changed = list(compress(count(), map(ne, self._shown, wanted)))
        for y in changed:
            self._paint_row(writer, self.top + y, self._shown[y], wanted[y])
            self._shown[y] = wanted[y]
        return writer.finish(), writer.cursor

    def forget(self) -> None:
        """Something else has drawn over the rectangle."""
        self._shown = [None] * self.height

    def _wanted(self) -> list[_Line]:
        grid = self.emulator.grid
        first = self.first_row
        stop = first + self.height
        return list(zip(grid.cells[first:stop], grid.inks[first:stop], repeat(grid.styles)))

    def _typed_at(self, cursor: tuple[int, int], y: int, new: _Line) -> str:
        """What a row has gained, if that is only a little plain text at its end and at the outer cursor."""
        old = self._shown[y]
        cells, inks, styles = new
        if old is None or old[1] != inks or old[2] is not styles:
            return ""
        end = len(old[0])
        fits = len(inks) <= end < len(cells) <= min(end + _TYPED_CELLS, self.width - 1)
        is_typed = fits and cursor == (self.left + end, self.top + y) and cells.startswith(old[0])
        added = cells[end:].rstrip(" ")
        return added if is_typed and added.isascii() and not UNRULY.search(cells) else ""

    def _scroll(self, writer: CellWriter, wanted: list[_Line], changed: list[int]) -> bool:
        """Have the terminal move rows that it already shows elsewhere, if that saves bytes."""
        shown = self._shown
        sources: dict[_Line | None, list[int]] = {}
        for y in changed:
            sources.setdefault(shown[y], []).append(y)
        votes: Counter[int] = Counter()
        for y in changed:
            if weight := _cost(wanted[y]):
                for source in sources.get(wanted[y], ())[:8]:
                    votes[source - y] += weight
        if not votes:
            return False
        distance = max(votes, key=lambda distance: (votes[distance], -abs(distance)))
        moved = [y for y in changed if 0 <= y + distance < self.height and shown[y + distance] == wanted[y]]
        top = moved[0] + min(distance, 0)
        bottom = moved[-1] + max(distance, 0)
        region = shown[top : bottom + 1]
        gap = [_BLANK] * abs(distance)
        after = [*region[distance:], *gap] if distance > 0 else [*gap, *region[:distance]]
        saving = sum(
            _cost(line) * ((before != line) - (now != line))
            for before, now, line in zip(region, after, wanted[top : bottom + 1], strict=True)
        )
        if saving <= _SCROLL_BYTES:
            return False
        writer.scroll(self.top + top, self.top + bottom, distance)
        shown[top : bottom + 1] = after
        return True

    def _paint_row(self, writer: CellWriter, y: int, old: _Line | None, new: _Line) -> None:
        cells, inks, styles = new
        if old is not None and old[2] is not styles and (old[1].strip(PLAIN) or UNRULY.search(old[0])):
            old = None  # Its codes mean something else now.
        width = self.width
        if old is not None:
            width = min(width, max(len(cells), len(inks), len(old[0]), len(old[1])))
        cells = crop(cells, 0, width)
        inks = inks[:width].ljust(width, PLAIN)
        used = max(len(cells.rstrip(" ")), len(inks.rstrip(PLAIN)))
        if old is None:
            spans = [(0, width)]
        else:
            spans = _changed_spans(crop(old[0], 0, width), old[1][:width].ljust(width, PLAIN), cells, inks)
        done = 0
        for start, stop in spans:
            if not cells.isascii():
                start, stop = _widen(cells, max(start, done), stop, styles, self.width)
            if stop <= done:
                continue
            start = max(start, done)
            done = stop
            if start < used:
                end = min(stop, used)
                writer.write(self.left + start, y, cells[start:end], inks[start:end], styles)
            if stop > used:
                start = max(start, used)
                writer.erase(self.left + start, y, max(stop, spans[-1][1]) - start, rest_is_blank=True)
                break


def _changed_spans(old_cells: str, old_inks: str, cells: str, inks: str) -> list[tuple[int, int]]:
    differs = map(ne, old_cells, cells)
    if old_inks != inks:
        differs = map(or_, differs, map(ne, old_inks, inks))
    return [span.span() for span in _CHANGED_SPAN.finditer(bytes(differs))]


def _widen(cells: str, start: int, stop: int, styles: StyleTable, width: int) -> tuple[int, int]:
    """Grow a span to whole characters and flags, and over the cells that its clusters might spill into."""
    if start >= stop:
        return start, stop
    if cells[start] == TAIL:
        start -= 1
    while start and ord(cells[start - 1]) in FLAG_HALVES and ord(cells[start]) in FLAG_HALVES:
        start -= 1
    for found in UNRULY.finditer(cells, start):
        if found.start() >= stop:
            break
        cluster = styles.clusters.get(found[0])
        # The second half of a flag may itself have been pushed one cell to the right.
        stop = max(stop, found.start() + (widest(cluster) if cluster else 3))
    return start, min(stop + (cells[stop : stop + 1] == TAIL), width)


def _cost(line: _Line) -> int:
    """Roughly the bytes that it takes to draw a row."""
    return max(len(line[0].strip(" ")), len(line[1].strip(PLAIN)))
