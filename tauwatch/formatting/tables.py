"""Draws a list of results as an aligned table, for a terminal."""

from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from tauwatch.formatting.presenting import cell, columns, extra_columns

_WRAPS_PAST = 24  # cells; ids and states stay whole
_GAP = 2
_DEFAULTS = {"lifecycle": "live", "work": "unreported", "navigation": "active"}


def _heading(name: str) -> Text:
    return Text(name.replace("_", " ").upper(), "dim")


class Listing:
    """A Rich renderable that shows a list of results as a table.

    Empty columns are left out. If the table is still too wide, each entry is shown as a record instead.
    """

    def __init__(self, entries: list[Any]) -> None:
        self._rows = [
            {name: cell(value) for name, value in (columns(entry) | extra_columns(entry)).items()}
            for entry in entries
        ]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names = [name for name in self._rows[0] if any(row[name] != "-" for row in self._rows)]
        unusual = [name for name in names if any(row[name] != _DEFAULTS.get(name) for row in self._rows)]
        for shown in (names, unusual):
            if sum(min(self._width(name), _WRAPS_PAST) + _GAP for name in shown) - _GAP <= options.max_width:
                return [self._table(shown)]
        return self._records(unusual)

    def _width(self, name: str) -> int:
        return max(len(name), *(cell_len(row[name]) for row in self._rows))

    def _table(self, names: list[str]) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim", padding=(0, 1))
        for name in names:
            table.add_column(_heading(name), no_wrap=self._width(name) <= _WRAPS_PAST, overflow="fold")
        for row in self._rows:
            table.add_row(*(Text(row[name]) for name in names))
        return table

    def _records(self, names: list[str]) -> Iterator[Table | str]:
        for number, row in enumerate(self._rows):
            record = Table.grid(padding=(0, _GAP))
            record.add_column(no_wrap=True, min_width=max(map(len, names)))
            record.add_column(overflow="fold")
            for name in names:
                if row[name] != "-":
                    record.add_row(_heading(name), Text(row[name]))
            if number:
                yield ""
            yield record
