"""Draws a list of results as an aligned table, and a single one as a record, for a person to read."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

Row = Mapping[str, str]

_WRAPS_PAST = 24  # cells; ids and states stay whole
_GAP = 2


def _heading(name: str) -> Text:
    return Text(name.replace("_", " ").upper(), "dim")


def record(row: Row, label_width: int = 0) -> Table:
    """One field a line, without those that are empty."""
    table = Table.grid(padding=(0, _GAP))
    table.add_column(no_wrap=True, min_width=label_width)
    table.add_column(overflow="fold")
    for name, value in row.items():
        if value:
            table.add_row(_heading(name), Text(value))
    return table


class Listing:
    """A Rich renderable that shows rows as a table, without the columns that are empty.

    If it is too wide, the `spare` columns give way, the last first. With `one_line`, what is still too long
    is cut short. Otherwise it wraps, and if even that does not fit, each row is shown as a record.
    """

    def __init__(self, rows: Sequence[Row], spare: Sequence[str] = (), *, one_line: bool = False) -> None:
        self._is_one_line = one_line
        self._rows = rows
        self._spare = spare

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names = [name for name in self._rows[0] if any(row[name] for row in self._rows)]
        for name in reversed(self._spare):
            if name in names and not self._fits(names, options.max_width):
                names.remove(name)
        if self._is_one_line or self._fits(names, options.max_width):
            return [self._table(names, options.max_width)]
        return self._records(names)

    def _width(self, name: str) -> int:
        return max(len(name), *(cell_len(row[name]) for row in self._rows))

    def _fits(self, names: list[str], width: int) -> bool:
        return sum(min(self._width(name), _WRAPS_PAST) + _GAP for name in names) - _GAP <= width

    def _cut_to_fit(self, names: list[str], width: int) -> dict[str, int]:
        """The width of each column, with the widest made narrower until all fit."""
        widths = {name: self._width(name) for name in names}
        for _ in range(sum(widths.values()) + _GAP * (len(names) - 1) - width):
            widths[max(widths, key=widths.__getitem__)] -= 1
        return widths

    def _table(self, names: list[str], width: int) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim", padding=(0, 1))
        if self._is_one_line:
            for name, room in self._cut_to_fit(names, width).items():
                table.add_column(_heading(name), no_wrap=True, width=room)
        else:
            for name in names:
                table.add_column(_heading(name), no_wrap=self._width(name) <= _WRAPS_PAST, overflow="fold")
        for row in self._rows:
            table.add_row(*(Text(row[name]) for name in names))
        return table

    def _records(self, names: list[str]) -> Iterator[Table | str]:
        for number, row in enumerate(self._rows):
            if number:
                yield ""
            yield record(row, max(map(len, names)))
