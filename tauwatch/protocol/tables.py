"""Lists as tables, for a person's eyes."""

from typing import Any

from rich.table import Table
from rich.text import Text

from tauwatch.protocol.presenting import cell, columns

_WRAPS_PAST = 24  # characters; ids and states stay whole


def as_table(entries: list[Any]) -> Table:
    """Columns in which nothing stands are left out."""
    rows = [{name: cell(value) for name, value in columns(entry).items()} for entry in entries]
    names = [name for name in rows[0] if any(row[name] != "-" for row in rows)]
    table = Table(box=None, pad_edge=False, header_style="dim", padding=(0, 1))
    for name in names:
        is_short = all(len(row[name]) <= _WRAPS_PAST for row in rows)
        table.add_column(Text(name.replace("_", " ").upper()), no_wrap=is_short, overflow="fold")
    for row in rows:
        table.add_row(*(Text(row[name]) for name in names))
    return table
