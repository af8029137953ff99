"""A frozen copy of a terminal's screen and scrollback, read as text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator import Emulator, Row


class Point(NamedTuple):
    y: int  # negative in the scrollback
    x: int


class Span(NamedTuple):
    """A stretch of text, from the first cell of one character to that of another, inclusive."""

    start: Point
    end: Point


class TerminalText:
    """Finds lines, characters and matches in a copy of an emulator, across wrapped rows."""

    def __init__(self, live: Emulator) -> None:
        self._screen = screen = Emulator.restore(live.checkpoint())
        self.columns = screen.columns
        self.first = -screen.history_size
        self.last = screen.lines - 1
        self.cursor = Point(screen.cursor.y, min(screen.cursor.x, screen.columns - 1))

    def row(self, y: int) -> Row:
        return self._screen.row(y)

    def nearest(self, y: int, x: int) -> Point:
        y = min(max(y, self.first), self.last)
        return Point(y, self.row(y).start_of(min(max(x, 0), self.columns - 1)))

    def line(self, y: int) -> Span:
        """The line at row `y`, over all the rows that it wraps."""
        top = bottom = y
        while top > self.first and self.row(top - 1).wrapped:
            top -= 1
        while bottom < self.last and self.row(bottom).wrapped:
            bottom += 1
        return Span(Point(top, 0), self.nearest(bottom, self.row(bottom).length - 1))

    def characters(self, start: Point, backwards: bool = False) -> Iterator[tuple[Point, str]]:
        """Each character with its place, from `start` on, and a newline after each line."""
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
        """The text of the spans, a line each. Wrapped rows are joined, and trailing blanks are left out."""
        parts = []
        for start, end in spans:
            for y in range(start.y, end.y + 1):
                row = self.row(y)
                stop = min(row.end_of(end.x), row.length) if y == end.y else row.length
                parts.append(row.text(start.x if y == start.y else 0, stop))
                if y == end.y or not row.wrapped:
                    parts.append("\n")
        return "".join(parts)[:-1]

    def matches(self, pattern: re.Pattern[str], y: int) -> Iterator[Span]:
        """The matches of a literal pattern that start in row `y`. A line can be too long to read whole."""
        texts: list[str] = []
        for row in map(self.row, range(y, self.last + 1)):
            texts.append(row.text(0, row.length))
            if not row.wrapped or sum(map(len, texts[1:])) >= len(pattern.pattern):
                break

        def point(offset: int) -> Point:
            index = 0
            while offset >= len(texts[index]):
                offset -= len(texts[index])
                index += 1
            return self.nearest(y + index, cell_len(texts[index][: offset + 1]) - 1)

        for found in pattern.finditer("".join(texts)):
            if found.start() < len(texts[0]):
                yield Span(point(found.start()), point(found.end() - 1))

    def search(self, pattern: re.Pattern[str], start: Point, backwards: bool) -> Iterator[Point]:
        """Each match once, from the nearest beyond `start`, going round at the end."""

        def found(y: int) -> list[Point]:
            return sorted((span.start for span in self.matches(pattern, y)), reverse=backwards)

        here = found(start.y)
        beyond = [point for point in here if (point < start if backwards else point > start)]
        others = [*range(start.y + 1, self.last + 1), *range(self.first, start.y)]
        yield from beyond
        for y in reversed(others) if backwards else others:
            yield from found(y)
        yield from here[: len(here) - len(beyond)]
