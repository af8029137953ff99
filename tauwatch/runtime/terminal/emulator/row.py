"""One row, as viewers see it."""

import re
from typing import NamedTuple

from tauwatch.runtime.terminal.emulator.cells import crop
from tauwatch.runtime.terminal.emulator.legend import PLAIN, Legend
from tauwatch.runtime.terminal.emulator.style import Style

SAME_INK = re.compile(r"(.)\1*+", re.DOTALL)


class Row(NamedTuple):
    """A row at one moment. Equal rows look the same, but rows that look the same need not be equal."""

    cells: str
    inks: str
    wrapped: bool
    """Whether the line continues on the next row."""
    legend: Legend

    def text(self, start: int, stop: int) -> str:
        return self.legend.spell(crop(self.cells, start, stop)) if start < stop else ""

    def runs(self, start: int, stop: int) -> list[tuple[str, Style]]:
        if start >= stop:
            return []
        cells = crop(self.cells, start, stop)
        return [
            (self.legend.spell(cells[run.start() : run.end()]), self.legend.style(run[1]))
            for run in SAME_INK.finditer(self.inks[start:stop].ljust(stop - start, PLAIN))
        ]

    def style_at(self, x: int) -> Style:
        return self.legend.style(self.inks[x : x + 1] or PLAIN)
