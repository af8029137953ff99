"""Writes cells to a real terminal, tracking its cursor and pen so as to send no needless sequence."""

import re
from unicodedata import category

from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator.cells import TAIL
from tauwatch.runtime.terminal.emulator.row import SAME_INK
from tauwatch.runtime.terminal.emulator.style import LOOKS, transition
from tauwatch.runtime.terminal.emulator.style_table import PLAIN, StyleTable

FLAG_HALVES = range(0x1F1E6, 0x1F200)
UNRULY = re.compile("[\U00040000-\U000dffff\U0001f1e6-\U0001f1ff]")
"""Clusters and flags, which a terminal may draw narrower or much wider than the cells that they have here."""
# Emoji too have different widths in different versions of Unicode.
_DISPUTED = re.compile(
    f"[\U0001f1e6-\U0001f1ff]{{1,2}}|[\U0001f000-\U0001ffff\U00040000-\U000dffff]{TAIL}?|[\u2000-\u2bff]{TAIL}"
)
_LONG_BLANK = re.compile(" {12,}")


class CellWriter:
    """Collects the output of one paint. Coordinates are the outer terminal's, from 0."""

    __slots__ = ("_at_edge", "_link", "_parts", "_pen", "_right", "cursor")

    def __init__(self, cursor: tuple[int, int] | None, right: int, at_edge: bool) -> None:
        self.cursor = cursor
        self._right = right
        self._at_edge = at_edge
        self._parts: list[str] = []
        self._pen = 0
        self._link = ""

    def finish(self) -> str:
        self._take_pen(0, "")
        return "".join(self._parts)

    def scroll(self, top: int, bottom: int, count: int) -> None:
        """Move whole rows up by `count`, or down if it is negative."""
        # Unlike SU and SD, deleting and inserting lines works everywhere and never feeds a scrollback.
        command = _sequence(count, "M") if count > 0 else _sequence(-count, "L")
        self._parts.append(f"\x1b[{top + 1};{bottom + 1}r\x1b[{top + 1}H{command}\x1b[r")
        self.cursor = None

    def erase(self, x: int, y: int, count: int, *, rest_is_blank: bool = False) -> None:
        self._move(x, y)
        self._take_pen(0, "")
        if count <= 2:
            self._put(x, y, " " * count, count)
        else:
            self._parts.append("\x1b[K" if rest_is_blank and self._at_edge else _sequence(count, "X"))

    def write(self, x: int, y: int, cells: str, inks: str, styles: StyleTable) -> None:
        for run in SAME_INK.finditer(inks):
            start, stop = run.span()
            pen = styles.pens[run[1]]
            if run[1] == PLAIN and stop - start >= 12:
                for blank in _LONG_BLANK.finditer(cells, start, stop):
                    self._write_run(x + start, y, cells[start : blank.start()], pen, styles)
                    self.erase(x + blank.start(), y, len(blank[0]))
                    start = blank.end()
            self._write_run(x + start, y, cells[start:stop], pen, styles)

    def _write_run(self, x: int, y: int, cells: str, pen: int, styles: StyleTable) -> None:
        if not cells:
            return
        self._take_pen(pen & LOOKS, styles.link(pen))
        start = 0
        if not cells.isascii():
            for found in _DISPUTED.finditer(cells):
                self._put(x + start, y, cells[start : found.start()].replace(TAIL, ""), found.start() - start)
                self._put_disputed(x + found.start(), y, styles.spell(found[0]), len(found[0]))
                start = found.end()
        self._put(x + start, y, cells[start:].replace(TAIL, ""), len(cells) - start)

    def _put_disputed(self, x: int, y: int, text: str, width: int) -> None:
        if len(text) > 1 and width > 1:  # Drawn narrower, it would leave the old right half showing.
            self._put(x, y, " " * width, width)
        room = self._right - x
        if room < widest(text):
            if not self._at_edge:
                text = text[0] if widest(text[0]) <= room else "\ufffd"
        elif self._at_edge and len(text) > 1 and room <= width + 1:
            # Without autowrap, a terminal cannot tell whether a mark that arrives in the last column is for
            # that cell or the one before. The cluster fits, so nothing wraps.
            text = f"\x1b[?7h{text}\x1b[?7l"
        self._put(x, y, text, width)
        self.cursor = None

    def _put(self, x: int, y: int, text: str, width: int) -> None:
        if text:
            self._move(x, y)
            self._parts.append(text)
            # Terminals disagree about where the cursor is after the last column.
            self.cursor = None if self._at_edge and x + width >= self._right else (x + width, y)

    def _take_pen(self, pen: int, link: str) -> None:
        if pen != self._pen:
            self._parts.append(transition(self._pen, pen))
            self._pen = pen
        if link != self._link:
            self._parts.append(f"\x1b]8;;{link}\x1b\\")
            self._link = link

    def _move(self, x: int, y: int) -> None:
        if self.cursor == (x, y):
            return
        old_x, old_y = self.cursor or (None, None)
        if old_x is not None and old_y == y:
            if x > old_x:
                move = _sequence(x - old_x, "C")
            else:
                move = "\r" if not x else "\b" * (old_x - x) if old_x - x < 4 else _sequence(old_x - x, "D")
        elif not x:
            move = "\r\n" if old_y == y - 1 else _sequence(y + 1, "H")
        else:
            move = f"\x1b[{y + 1};{x + 1}H"
        self._parts.append(move)
        self.cursor = (x, y)


def widest(cluster: str) -> int:
    """How many cells a terminal that knows nothing of clusters might give one."""
    # Rich gives one cell to half a flag, and none to a skin tone (Sk) or a spacing mark (Mc).
    widths = (
        2 if ord(part) in FLAG_HALVES else cell_len(part) or {"Sk": 2, "Mc": 1}.get(category(part), 0)
        for part in cluster
    )
    return max(cell_len(cluster), sum(widths))


def _sequence(number: int, final: str) -> str:
    return f"\x1b[{final}" if number == 1 else f"\x1b[{number}{final}"
