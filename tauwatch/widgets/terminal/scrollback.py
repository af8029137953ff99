"""One client's look back through a terminal's earlier output."""

import re
from enum import Enum, auto
from itertools import islice

from tauwatch.runtime.terminal.emulator import Emulator, Row
from tauwatch.widgets.terminal import motions
from tauwatch.widgets.terminal.text import Point, Span, TerminalText

# Underlined too, for a terminal without colours.
_SELECTED = "0;7"
_FOUND = "0;4;30;43"


class Unit(Enum):
    """What a selection grows by."""

    CHARACTER = auto()
    WORD = auto()
    LINE = auto()
    BLOCK = auto()


class Scrollback:
    """A place, a selection and a search in a frozen copy of a terminal.

    Output goes on behind it, and moves nothing here.
    """

    def __init__(self, live: Emulator, top: int, height: int) -> None:
        self.text = TerminalText(live)
        self.top = top
        self.height = height
        self.cursor = self.text.cursor
        self.anchor: Point | None = None
        self.unit = Unit.CHARACTER
        self._pattern: re.Pattern[str] | None = None

    @property
    def rows_below(self) -> int:
        return max(self.text.last + 1 - self.height - self.top, 0)

    def scroll(self, rows: int) -> None:
        self.top = max(min(self.top + rows, self.text.last + 1 - self.height), self.text.first)
        y = min(max(self.cursor.y, self.top), self.top + self.height - 1)
        self.cursor = self.text.nearest(y, self.cursor.x)

    def go_to(self, y: int, x: int) -> None:
        self.cursor = self.text.nearest(y, x)
        self.top = min(max(self.top, self.cursor.y + 1 - self.height), self.cursor.y)

    def select(self, unit: Unit) -> None:
        """Start a selection, change its unit, or drop it."""
        self.anchor = None if self.anchor and unit is self.unit else self.anchor or self.cursor
        self.unit = unit

    @property
    def selection(self) -> list[Span]:
        if self.anchor is None:
            return []
        text = self.text
        start, end = sorted((self.anchor, self.cursor))
        match self.unit:
            case Unit.CHARACTER:
                return [Span(start, end)]
            case Unit.WORD:
                return [Span(motions.word_at(text, start).start, motions.word_at(text, end).end)]
            case Unit.LINE:
                return [Span(text.line(start.y).start, text.line(end.y).end)]
            case Unit.BLOCK:
                left, right = sorted((start.x, end.x))
                return [Span(Point(y, left), Point(y, right)) for y in range(start.y, end.y + 1)]

    def look_for(self, words: str) -> None:
        """Set what to search for: literal text, in any case unless it has a capital."""
        flags = re.IGNORECASE if words == words.lower() else 0
        self._pattern = re.compile(re.escape(words), flags) if words else None

    def find(self, backwards: bool, count: int) -> bool:
        pattern = self._pattern
        points = list(islice(self.text.search(pattern, self.cursor, backwards), count)) if pattern else []
        if points:
            found = points[(count - 1) % len(points)]
            if not self.top <= found.y < self.top + self.height:
                self.scroll(found.y - self.height // 2 - self.top)
            self.go_to(*found)
        return bool(points)

    def rows(self) -> list[Row]:
        """What is in sight, with the matches and the selection marked."""
        text = self.text
        bottom = min(self.top + self.height - 1, self.text.last)
        rows = {y: text.row(y) for y in range(self.top, bottom + 1)}
        marks = [(span, _SELECTED) for span in self.selection]
        if self._pattern:
            reach = len(self._pattern.pattern) // max(text.columns // 2, 1) + 1  # rows that a match can wrap
            starts = range(max(self.top - reach, text.first), bottom + 1)
            marks[:0] = [(span, _FOUND) for y in starts for span in text.matches(self._pattern, y)]
        for (start, end), look in marks:
            for y in range(max(start.y, self.top), min(end.y, bottom) + 1):
                stop = rows[y].end_of(end.x) if y == end.y else max(rows[y].length, 1)
                rows[y] = rows[y].restyled(start.x if y == start.y else 0, stop, look)
        return list(rows.values())
