"""Draws a QR code with block characters, as large as a terminal has room for."""

from collections.abc import Callable
from typing import NamedTuple

# Black on white from the colour cube, which a theme does not change as it does the first sixteen.
_INK = "\x1b[38;5;16;48;5;231m"
_PLAIN = "\x1b[0m"


def _sextant(bits: int) -> str:
    """Unicode's run of sextants leaves out the four that it already had."""
    older = {0: " ", 0b010101: "▌", 0b101010: "▐", 0b111111: "█"}
    return older.get(bits) or chr(0x1FB00 + bits - sum(each < bits for each in older))


class _Blocks(NamedTuple):
    """Characters that show several modules each."""

    across: int
    down: int
    character: Callable[[int], str]  # for a bit for each dark module, in reading order
    margins: tuple[int, ...]  # in modules; the standard asks for 4, and scanners do with less


_HALVES = _Blocks(1, 2, " ▀▄█".__getitem__, (4, 2))
_SEXTANTS = _Blocks(2, 3, _sextant, (4, 2, 1))


class Picture(NamedTuple):
    rows: list[str]
    width: int
    has_sextants: bool  # which some fonts lack


class QrCode:
    def __init__(self, text: str) -> None:
        import segno

        matrix = segno.make_qr(text, error="L").matrix
        self._side = len(matrix)
        self._dark = {(x, y) for y, row in enumerate(matrix) for x, is_dark in enumerate(row) if is_dark}

    def _row(self, blocks: _Blocks, margin: int, top: int) -> str:
        places = [(x, y) for y in range(blocks.down) for x in range(blocks.across)]
        return "".join(
            blocks.character(sum(((left + x, top + y) in self._dark) << n for n, (x, y) in enumerate(places)))
            for left in range(-margin, self._side + margin, blocks.across)
        )

    def picture(self, columns: int, lines: int) -> Picture | None:
        """The easiest picture to scan among those that fit, if any does."""
        for blocks in (_HALVES, _SEXTANTS):
            for margin in blocks.margins:
                side = self._side + 2 * margin
                if side <= columns * blocks.across and side <= lines * blocks.down:
                    tops = range(-margin, self._side + margin, blocks.down)
                    rows = [self._row(blocks, margin, top) for top in tops]
                    return Picture([_INK + row + _PLAIN for row in rows], len(rows[0]), blocks is _SEXTANTS)
        return None
