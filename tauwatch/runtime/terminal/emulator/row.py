"""One row of a screen or its scrollback, as viewers read it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tauwatch.runtime.terminal.emulator.cells import TAIL, crop, split_wide
from tauwatch.runtime.terminal.emulator.style import Style, parse_sgr
from tauwatch.runtime.terminal.emulator.style_table import PLAIN, StyleTable

SAME_INK = re.compile(r"(.)\1*+", re.DOTALL)


class Row(NamedTuple):
    """A row at one moment. Equal rows look the same, but rows that look the same need not be equal."""

    cells: str
    inks: str
    wrapped: bool
    """Whether the line continues on the next row."""
    styles: StyleTable

    def text(self, start: int, stop: int) -> str:
        return self.styles.spell(crop(self.cells, start, stop)) if start < stop else ""

    def runs(self, start: int, stop: int) -> list[tuple[str, Style]]:
        if start >= stop:
            return []
        cells = crop(self.cells, start, stop)
        return [
            (self.styles.spell(cells[run.start() : run.end()]), self.styles.style(run[1]))
            for run in SAME_INK.finditer(self.inks[start:stop].ljust(stop - start, PLAIN))
        ]

    def style_at(self, x: int) -> Style:
        return self.styles.style(self.inks[x : x + 1] or PLAIN)

    @property
    def length(self) -> int:
        """How many cells hold text. The blanks at the end of a wrapped row are inside its line."""
        return len(self.cells if self.wrapped else self.cells.rstrip(" "))

    def start_of(self, x: int) -> int:
        """The first cell of the character that covers cell `x`."""
        return x - (self.cells[x : x + 1] == TAIL)

    def end_of(self, x: int) -> int:
        """The cell after that character."""
        return x + 1 + (self.cells[x + 1 : x + 2] == TAIL)

    def characters(self) -> Iterator[tuple[int, str]]:
        for x, cell in enumerate(self.cells[: self.length]):
            if cell != TAIL:
                yield x, self.styles.clusters.get(cell, cell)

    def from_column(self, x: int) -> "Row":
        return self._replace(cells=split_wide(self.cells, x)[x:], inks=self.inks[x:])

    def restyled(self, start: int, stop: int, sgr: str) -> "Row":
        """A copy with some cells in the style that these SGR parameters give."""
        start = self.start_of(start)
        inks = self.inks.ljust(stop, PLAIN)
        ink = self.styles.ink(parse_sgr(sgr)[1])
        return self._replace(inks=inks[:start] + ink * (stop - start) + inks[max(start, stop) :])
