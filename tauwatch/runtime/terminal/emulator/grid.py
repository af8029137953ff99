"""A list of rows and the edits that can be made to it. It knows no cursor, margins or modes."""

from dataclasses import dataclass, field

import msgspec

from tauwatch.runtime.terminal.emulator.cells import TAIL, split_wide
from tauwatch.runtime.terminal.emulator.row import Row
from tauwatch.runtime.terminal.emulator.style_table import PLAIN, StyleTable


class _Packed(msgspec.Struct, array_like=True):
    cells: list[str]
    inks: list[str]
    wraps: list[bool]
    pens: list[str]
    """In hexadecimal, because MessagePack's integers stop at 64 bits."""
    links: list[str]
    clusters: list[str]


@dataclass(slots=True)
class Grid:
    """Rows as parallel lists: their cells, their inks (a style code for each cell), and whether they wrap.

    A row's cells and its inks may each stop short of the right edge; the rest is blank and plain. The cells
    of a wrapped row are exactly its share of the line, so lines can be rejoined without knowing the width.
    """

    styles: StyleTable
    cells: list[str] = field(default_factory=list)
    inks: list[str] = field(default_factory=list)
    wraps: list[bool] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.cells)

    def row(self, y: int) -> Row:
        return Row(self.cells[y], self.inks[y], self.wraps[y], self.styles)

    def append(self, cells: str, inks: str, wrapped: bool) -> None:
        self.cells.append(cells)
        self.inks.append(inks)
        self.wraps.append(wrapped)

    def insert(self, y: int, rows: "Grid") -> None:
        rows.adopt(self.styles)
        self.cells[y:y] = rows.cells
        self.inks[y:y] = rows.inks
        self.wraps[y:y] = rows.wraps

    def insert_blank(self, y: int, count: int, inks: str = "") -> None:
        self.cells[y:y] = [""] * count
        self.inks[y:y] = [inks] * count
        self.wraps[y:y] = [False] * count

    def cut(self, start: int, stop: int) -> "Grid":
        """Remove some rows and return them."""
        rows = Grid(self.styles, self.cells[start:stop], self.inks[start:stop], self.wraps[start:stop])
        del self.cells[start:stop], self.inks[start:stop], self.wraps[start:stop]
        return rows

    def clear(self, start: int, stop: int, inks: str = "") -> None:
        count = stop - start
        self.cells[start:stop] = [""] * count
        self.inks[start:stop] = [inks] * count
        self.wraps[start:stop] = [False] * count

    def write(self, y: int, x: int, cells: str, ink: str) -> None:
        end = x + len(cells)
        old = self.cells[y]
        inks = self.inks[y]
        if TAIL in old:
            old = split_wide(split_wide(old, x), end)
        self.cells[y] = old[:x].ljust(x) + cells + old[end:]
        if ink != PLAIN or x < len(inks):
            self.inks[y] = inks[:x].ljust(x, PLAIN) + ink * len(cells) + inks[end:]

    def part(self, y: int, start: int, stop: int) -> tuple[str, str]:
        """The cells and inks of some columns, at their full width. Half a wide character is a space."""
        cells = split_wide(split_wide(self.cells[y], start), stop)
        return cells[start:stop].ljust(stop - start), self.inks[y][start:stop].ljust(stop - start, PLAIN)

    def put_part(self, y: int, x: int, cells: str, inks: str) -> None:
        self.write(y, x, cells, PLAIN)
        old = self.inks[y]
        self.inks[y] = old[:x].ljust(x, PLAIN) + inks + old[x + len(inks) :]

    def erase_from(self, y: int, x: int, columns: int, ink: str = PLAIN) -> None:
        """Blank a row from `x` to its end."""
        self.cells[y] = split_wide(self.cells[y], x)[:x]
        inks = self.inks[y][:x]
        self.inks[y] = inks if ink == PLAIN else inks.ljust(x, PLAIN) + ink * (columns - x)
        self.wraps[y] = False

    def open_gap(self, y: int, x: int, count: int, columns: int, ink: str) -> None:
        """Insert blanks at `x`, pushing cells off the right edge."""
        kept = columns - count
        cells = split_wide(split_wide(self.cells[y], x), kept)
        inks = self.inks[y]
        self.cells[y] = cells[:x] + " " * count + cells[x:kept]
        self.inks[y] = inks[:x].ljust(x, PLAIN) + ink * count + inks[x:kept]

    def close_gap(self, y: int, x: int, count: int, columns: int, ink: str) -> None:
        """Delete cells at `x`, pulling blanks in from the right edge."""
        cells = split_wide(split_wide(self.cells[y], x), x + count)
        inks = self.inks[y]
        self.cells[y] = cells[:x] + cells[x + count :]
        self.inks[y] = inks[:x] + inks[x + count :]
        self.erase_from(y, columns - count, columns, ink)

    def adopt(self, styles: StyleTable) -> None:
        """Rewrite these rows with another style table."""
        if styles is not self.styles:
            self.cells = styles.adopt_cells(self.cells, self.styles)
            self.inks = styles.adopt_inks(self.inks, self.styles)
            self.styles = styles

    def pack(self) -> bytes:
        """These rows, with as much of the style table as they use."""
        styles = StyleTable()
        cells = styles.adopt_cells(self.cells, self.styles)
        inks = styles.adopt_inks(self.inks, self.styles)
        pens = [f"{pen:x}" for pen in styles.inks]
        clusters = list(styles.clusters.values())
        return msgspec.msgpack.encode(_Packed(cells, inks, self.wraps, pens, styles.links, clusters))

    @classmethod
    def unpack(cls, data: bytes) -> "Grid":
        packed = msgspec.msgpack.decode(data, type=_Packed)
        styles = StyleTable()
        for link in packed.links:
            styles.with_link(0, link)
        for pen in packed.pens:
            styles.ink(int(pen, 16))
        for cluster in packed.clusters:
            styles.stand_in(cluster)
        return cls(styles, packed.cells, packed.inks, packed.wraps)
