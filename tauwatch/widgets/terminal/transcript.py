"""A terminal's screen and scrollback, frozen, and read as text."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator import Emulator, Row


class Point(NamedTuple):
    y: int  # negative in the scrollback
    x: int


class Span(NamedTuple):
    """From the first cell of one character to that of another, inclusive."""

    start: Point
    end: Point


class Transcript:
    def __init__(self, live: Emulator) -> None:
        self._screen = screen = Emulator.restore(live.checkpoint())
        self.columns, self.first, self.last = screen.columns, -screen.history_size, screen.lines - 1
        self.cursor = Point(screen.cursor.y, min(screen.cursor.x, screen.columns - 1))

    def row(self, y: int) -> Row:
        return self._screen.row(y)

    def nearest(self, y: int, x: int) -> Point:
        y = min(max(y, self.first), self.last)
        return Point(y, self.row(y).start_of(min(max(x, 0), self.columns - 1)))

    def line_rows(self, y: int) -> range:
        """The rows over which the line at row `y` is wrapped."""
        top = bottom = y
        while top > self.first and self.row(top - 1).wrapped:
            top -= 1
        while bottom < self.last and self.row(bottom).wrapped:
            bottom += 1
        return range(top, bottom + 1)

    def line(self, y: int) -> Span:
        rows = self.line_rows(y)
        return Span(Point(rows[0], 0), self.nearest(rows[-1], self.row(rows[-1]).length - 1))

    def characters(self, start: Point, backwards: bool = False) -> Iterator[tuple[Point, str]]:
        """From `start` on, with a newline after each line."""
        for y in range(start.y, self.first - 1, -1) if backwards else range(start.y, self.last + 1):
            row = self.row(y)
            cells = [(Point(y, x), character) for x, character in row.characters()]
            if not row.wrapped:
                cells.append((Point(y, max(row.length, start.x if y == start.y else 0)), "\n"))
            if backwards:
                yield from (cell for cell in reversed(cells) if cell[0] <= start)
            else:
                yield from (cell for cell in cells if cell[0] >= start)

    def text(self, spans: list[Span]) -> str:
        """A line each. Wrapped rows are joined, and blanks at the end of a line are left out."""
        parts = []
        for start, end in spans:
            for y in range(start.y, end.y + 1):
                row = self.row(y)
                stop = min(row.end_of(end.x), row.length) if y == end.y else row.length
                parts.append(row.text(start.x if y == start.y else 0, stop))
                if y == end.y or not row.wrapped:
                    parts.append("\n")
        return "".join(parts)[:-1]

    def matches(self, pattern: re.Pattern[str], rows: range) -> Iterator[Span]:
        """In the line that is wrapped over `rows`."""
        texts = [row.text(0, row.length) for row in map(self.row, rows)]
        index = passed = 0

        def point(offset: int) -> Point:
            nonlocal index, passed
            while offset >= passed + len(texts[index]):
                index, passed = index + 1, passed + len(texts[index])
            return self.nearest(rows[index], cell_len(texts[index][: offset - passed + 1]) - 1)

        for found in pattern.finditer("".join(texts)):
            yield Span(point(found.start()), point(found.end() - 1))

    def lines(self, y: int, stop: int) -> Iterator[range]:
        """The rows of each line from that at row `y` to that at row `stop`, up or down."""
        while True:
            yield (rows := self.line_rows(y))
            if stop in rows:
                return
            y = rows.stop if stop > y else rows.start - 1

    def search(self, pattern: re.Pattern[str], start: Point, backwards: bool) -> Point | None:
        """The next match beyond `start`, going round at the end."""
        near, far = (self.last, self.first) if backwards else (self.first, self.last)

        def found(y: int, stop: int) -> Iterator[Point]:
            for rows in self.lines(y, stop):
                yield from sorted((span.start for span in self.matches(pattern, rows)), reverse=backwards)

        beyond = (point for point in found(start.y, far) if (point < start if backwards else point > start))
        return next(chain(beyond, found(near, start.y)), None)
