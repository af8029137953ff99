"""How text maps to cells.

A row is a string with exactly one character per cell, so that a column is an index. A wide character is
followed by TAIL, and a cluster of several code points is replaced by a stand-in (see `StyleTable`). Both come
from code points that Unicode leaves unassigned, and those are replaced when a program prints them.
"""

import re

from rich.cells import get_character_cell_size

TAIL = "\uffff"
"""The right half of a wide character."""
WIDE = re.compile(f".{TAIL}")
MARK = "\ufffe"
"""In the result of `to_cells`, comes before a character that belongs to the previous cell."""
JOINER = "\u200d"
STAND_INS = range(0x40000, 0xE0000)
STAND_IN = re.compile("[\U00040000-\U000dffff]")

_NOT_OBVIOUSLY_NARROW = re.compile("[^\x00-\x7e\xa0-\u02ff\u2010-\u2027\u2500-\u25fc\u2800-\u28ff]")


class _Spellings(dict[int, str]):
    """A table for `str.translate` that learns each character's width from Rich when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if code < 0x20 or character == JOINER:
            spelling = character
        elif 0x7F <= code < 0xA0 or code in (0x2028, 0x2029):
            spelling = "\0"
        elif character in (TAIL, MARK) or code in STAND_INS:
            spelling = "\ufffd"
        else:
            spelling = (MARK + character, character, character + TAIL)[get_character_cell_size(character)]
        if len(self) >= 16_384:
            self.clear()
        self[code] = spelling
        return spelling


_SPELLINGS = _Spellings()


def to_cells(text: str) -> str:
    """Text with TAIL after each wide character and MARK before each that has no width. C0 controls stay."""
    return text.translate(_SPELLINGS) if _NOT_OBVIOUSLY_NARROW.search(text) else text


def split_wide(cells: str, x: int) -> str:
    """Make column `x` a boundary: a wide character that lies across it becomes two spaces."""
    return f"{cells[: x - 1]}  {cells[x + 1 :]}" if cells[x : x + 1] == TAIL else cells


def crop(cells: str, start: int, stop: int) -> str:
    """Exactly the cells from `start` to `stop`."""
    if TAIL in cells:
        cells = split_wide(split_wide(cells, start), stop)
    return cells[start:stop].ljust(stop - start)
