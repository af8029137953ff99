"""Saves an emulator's whole state as bytes, and restores it: a version line, a checksum, and MessagePack."""

from __future__ import annotations

import zlib

import msgspec

from tauwatch.runtime.terminal.emulator.grid import Grid
from tauwatch.runtime.terminal.emulator.history import Block
from tauwatch.runtime.terminal.emulator.modes import refresh_input_modes
from tauwatch.runtime.terminal.emulator.screen import SavedCursor, TerminalScreen
from tauwatch.runtime.terminal.emulator.status import ProgramStatus
from tauwatch.runtime.terminal.emulator.tokenizer import Tokenizer

_VERSION = b"tauwatch emulator 1\n"


class _Settings(msgspec.Struct):
    """The attributes of an emulator that are saved as they are, under the same names."""

    alternate: bool
    in_frame: bool
    top: int
    bottom: int
    mode: set[int]
    saved_modes: dict[int, bool]
    saved_cursors: list[SavedCursor | None]
    tabstops: set[int]
    charsets: tuple[str, str]
    charset: int
    cursor_shape: int
    kitty_stacks: list[list[int]]
    modify_other_keys: int
    last_drawn: str
    title: str
    title_stack: list[str]
    status_records: dict[str, ProgramStatus]
    side_margins: tuple[int, int] | None = None  # an older release's checkpoint has none


class Checkpoint(msgspec.Struct):
    """An emulator's state as it is stored. Checkpoints outlast a release, so a new field needs a default."""

    columns: int
    lines: int
    scrollback: int
    settings: _Settings
    cursor: tuple[int, int, bool]
    pen: str
    link: str
    grids: tuple[bytes, bytes]
    recent: bytes
    blocks: list[Block]
    scrolled: int
    held: bytes

    @classmethod
    def capture(cls, screen: TerminalScreen) -> Checkpoint:
        return cls(
            columns=screen.columns,
            lines=screen.lines,
            scrollback=screen.history.limit,
            settings=_Settings(*(getattr(screen, name) for name in _Settings.__struct_fields__)),
            cursor=(screen.cursor.x, screen.cursor.y, screen.cursor.hidden),
            pen=f"{screen.pen:x}",
            link=screen.grid.styles.link(screen.pen),
            grids=(screen.grids[0].pack(), screen.grids[1].pack()),
            recent=screen.history.recent.pack(),
            blocks=screen.history.blocks,
            scrolled=screen.history.scrolled,
            held=bytes(screen.tokenizer.held),
        )

    def apply(self, screen: TerminalScreen) -> None:
        """Put this state into a new emulator of the right size."""
        for name in _Settings.__struct_fields__:
            setattr(screen, name, getattr(self.settings, name))
        for grid, packed in zip(screen.grids, self.grids, strict=True):
            grid.cut(0, len(grid))
            grid.insert(0, Grid.unpack(packed))
        screen.grid = screen.grids[screen.alternate]
        screen.cursor.x, screen.cursor.y, screen.cursor.hidden = self.cursor
        screen.pen = screen.grid.styles.with_link(int(self.pen, 16), self.link)
        for block in self.blocks:
            screen.history.add_block(block)
        screen.history.push(Grid.unpack(self.recent))
        screen.history.scrolled = self.scrolled
        screen.tokenizer = Tokenizer(self.held)
        refresh_input_modes(screen)

    def encode(self) -> bytes:
        body = msgspec.msgpack.encode(self)
        return _VERSION + zlib.crc32(body).to_bytes(4) + body

    @classmethod
    def decode(cls, data: bytes) -> Checkpoint:
        if not data.startswith(_VERSION):
            raise ValueError("not an emulator checkpoint of this version")
        checksum = data[len(_VERSION) : len(_VERSION) + 4]
        body = data[len(_VERSION) + 4 :]
        if checksum != zlib.crc32(body).to_bytes(4):
            raise ValueError("the emulator checkpoint is damaged")
        try:
            return msgspec.msgpack.decode(body, type=cls)
        except msgspec.DecodeError as error:
            raise ValueError(f"the emulator checkpoint is damaged: {error}") from error
