"""The table of what the one-character codes in rows stand for: styles, clusters and links."""

import sys

from tauwatch.runtime.terminal.emulator.cells import STAND_IN, STAND_INS, TAIL
from tauwatch.runtime.terminal.emulator.style import LINK_AT, LOOKS, Style, unpack

PLAIN = "\0"
"""The ink of the default style, in every style table."""

_ENTRY_BYTES = 200
_MOST_LINK_BYTES = 4 << 20
_SURROGATES = range(0xD800, 0xE000)


class StyleTable:
    """Gives each pen an *ink* (one character), each cluster a stand-in, and each link a number.

    Entries are never changed or removed, so a row that holds on to its style table keeps its meaning. To free
    memory, the rows still in use are adopted by a fresh style table.
    """

    __slots__ = ("_link_bytes", "_link_numbers", "_stand_ins", "clusters", "inks", "links", "pens", "weight")

    def __init__(self) -> None:
        self.inks = {0: PLAIN}
        self.pens = {PLAIN: 0}
        self.clusters: dict[str, str] = {}
        self.links = [""]
        self.weight = 0
        """Roughly how many bytes this style table has been asked to hold."""
        self._stand_ins: dict[str, str] = {}
        self._link_numbers = {"": 0}
        self._link_bytes = 0

    def ink(self, pen: int) -> str:
        if (ink := self.inks.get(pen)) is None:
            self.weight += _ENTRY_BYTES
            code = len(self.inks)
            if code >= _SURROGATES.start:  # These cannot be saved as UTF-8.
                code += len(_SURROGATES)
            if code > sys.maxunicode:
                return PLAIN
            ink = self.inks[pen] = chr(code)
            self.pens[ink] = pen
        return ink

    def stand_in(self, cluster: str) -> str:
        if (stand_in := self._stand_ins.get(cluster)) is None:
            self.weight += _ENTRY_BYTES
            if len(self.clusters) == len(STAND_INS):
                return "\ufffd"
            stand_in = self._stand_ins[cluster] = chr(STAND_INS[len(self.clusters)])
            self.clusters[stand_in] = cluster
        return stand_in

    def with_link(self, pen: int, link: str) -> int:
        """`pen` with another link, or with none if `link` is empty."""
        if (number := self._link_numbers.get(link)) is None:
            self.weight += _ENTRY_BYTES + len(link)
            if self._link_bytes > _MOST_LINK_BYTES:
                return pen & LOOKS
            self._link_bytes += _ENTRY_BYTES + len(link)
            number = self._link_numbers[link] = len(self.links)
            self.links.append(link)
        return pen & LOOKS | number << LINK_AT

    def link(self, pen: int) -> str:
        return self.links[pen >> LINK_AT]

    def style(self, ink: str) -> Style:
        pen = self.pens[ink]
        return unpack(pen & LOOKS, self.link(pen) or None)

    def spell(self, cells: str) -> str:
        """The real text of some cells."""
        if cells.isascii():
            return cells
        cells = cells.replace(TAIL, "")
        return STAND_IN.sub(lambda found: self.clusters[found[0]], cells) if self.clusters else cells

    def adopt_cells(self, rows: list[str], source: "StyleTable") -> list[str]:
        """Rows of cells written with `source`, rewritten with this style table."""
        if not source.clusters:
            return rows
        return [
            row
            if row.isascii()
            else STAND_IN.sub(lambda found: self.stand_in(source.clusters[found[0]]), row)
            for row in rows
        ]

    def adopt_inks(self, rows: list[str], source: "StyleTable") -> list[str]:
        """Rows of inks written with `source`, rewritten with this style table."""
        if not any(rows):
            return rows
        distinct = dict.fromkeys(rows)
        table = {}
        for ink in sorted(set("".join(distinct))):
            pen = source.pens[ink]
            table[ord(ink)] = self.ink(self.with_link(pen, source.link(pen)))
        rewritten = {row: row.translate(table) for row in distinct}
        return [rewritten[row] for row in rows]
