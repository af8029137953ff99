"""The scrollback: the newest rows as they left the screen, and older ones packed into blocks."""

import zlib
from bisect import bisect_right
from functools import lru_cache

import msgspec

from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.reflow import reflow
from tauwatch.runtime.terminal.emulator.row import Row
from tauwatch.runtime.terminal.emulator.style_table import StyleTable

BLOCK_ROWS = 128
# Compressing would halve the speed of a flood of plain lines, which are small enough as they are.
_UNCOMPRESSED_ROW_BYTES = 128
# A row full of distinct colours, links and clusters is far larger than a row of text.
_MOST_BYTES_PER_ROW = 2048


class Block(msgspec.Struct, frozen=True, array_like=True):
    """Packed rows of scrollback.

    They have a style table of their own, so that the screen's can forget the styles that they use.
    """

    rows: int
    width: int
    has_wraps: bool
    compressed: bool
    data: bytes

    @classmethod
    def seal(cls, rows: Grid) -> "Block":
        data = rows.pack()
        compressed = len(data) > _UNCOMPRESSED_ROW_BYTES * len(rows)
        width = max(max(map(len, rows.cells)), max(map(len, rows.inks)))
        return cls(
            len(rows), width, any(rows.wraps), compressed, zlib.compress(data, 1) if compressed else data
        )

    def open(self) -> Grid:
        return Grid.unpack(zlib.decompress(self.data) if self.compressed else self.data)


# Shared by all emulators, since only a few are being read at any time. The result must not be changed.
_opened = lru_cache(maxsize=16)(Block.open)


class History:
    """The last `limit` rows that left the top of the main screen."""

    def __init__(self, limit: int, styles: StyleTable) -> None:
        self.limit = limit
        self.recent = Grid(styles)
        self.blocks: list[Block] = []
        self.scrolled = 0
        self._starts: list[int] = []
        """The number of each block's first row, counted like `_end`."""
        self._end = 0
        self._bytes = 0

    def __len__(self) -> int:
        return min(self.limit, self._sealed_rows + len(self.recent))

    @property
    def _sealed_rows(self) -> int:
        return self._end - self._starts[0] if self.blocks else 0

    def row(self, y: int) -> Row:
        """A row, counted back from -1, which is the newest."""
        if -y <= len(self.recent):
            return self.recent.row(y)
        number = self._end + len(self.recent) + y
        index = bisect_right(self._starts, number) - 1
        return _opened(self.blocks[index]).row(number - self._starts[index])

    def push(self, rows: Grid) -> None:
        self.scrolled += len(rows)
        self.recent.insert(len(self.recent), rows)
        self._seal()

    def push_row(self, cells: str, inks: str, wrapped: bool) -> None:
        self.scrolled += 1
        self.recent.append(cells, inks, wrapped)
        if len(self.recent.cells) >= BLOCK_ROWS:
            self._seal()

    def pull(self, count: int) -> Grid:
        """Take back up to `count` of the newest rows."""
        count = min(count, len(self))
        while len(self.recent) < count:
            block = self.blocks.pop()
            self._end = self._starts.pop()
            self._bytes -= len(block.data)
            self.recent.insert(0, block.open())
        self.scrolled -= count
        return self.recent.cut(len(self.recent) - count, len(self.recent))

    def clear(self) -> None:
        self.recent = Grid(self.recent.styles)
        self.blocks = []
        self._starts = []
        self._bytes = 0

    def reflow(self, columns: int) -> None:
        blocks = self.blocks
        recent = self.recent
        self.clear()
        unfinished = Grid(recent.styles)
        for block in blocks:
            if not unfinished and not block.has_wraps and block.width <= columns:
                self.add_block(block)
                continue
            rows = block.open()
            rows.insert(0, unfinished)
            rows, _ = reflow(rows, columns)
            unfinished = rows.cut(len(rows) - rows.wraps[-1], len(rows))
            while rows:
                self.add_block(Block.seal(rows.cut(0, 2 * BLOCK_ROWS)))
        recent.insert(0, unfinished)
        self.recent, _ = reflow(recent, columns)
        self.scrolled = max(self.scrolled, len(self))

    def add_block(self, block: Block) -> None:
        self.blocks.append(block)
        self._starts.append(self._end)
        self._end += block.rows
        self._bytes += len(block.data)
        most_bytes = _MOST_BYTES_PER_ROW * max(self.limit, 8 * BLOCK_ROWS)
        while self.blocks and (
            self._sealed_rows - self.blocks[0].rows >= self.limit or self._bytes > most_bytes
        ):
            self._bytes -= len(self.blocks.pop(0).data)
            del self._starts[0]

    def _seal(self) -> None:
        while len(self.recent) >= BLOCK_ROWS:
            self.add_block(Block.seal(self.recent.cut(0, BLOCK_ROWS)))
