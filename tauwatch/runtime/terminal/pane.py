"""One pty and its screen, shared by the runtime and every client that looks at it."""

import asyncio
import contextlib
import logging
import math
import os
import termios
from typing import Protocol

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.terminal.emulator import Emulator, Listener, Palette, ProgramStatus
from tauwatch.runtime.terminal.pacing import Pacing
from tauwatch.runtime.terminal.pty_writer import PtyWriter
from tauwatch.runtime.terminal.ring import Ring

log = logging.getLogger(__name__)

FRAME_LIMIT = 0.5  # seconds that a program may hold the picture with mode 2026
LAST_OUTPUT = 64 * 1024  # bytes that are kept once the program has ended
_MOST_UNREAD_KEYS = 16 * 1024 * 1024
_MOST_UNREAD_REPLIES = 64 * 1024
_CATCH_UP_READS = 64  # more than a pty holds, yet bounded against a program that floods


class Viewer(Protocol):
    """A client's view of a pane."""

    def pane_changed(self) -> None: ...
    def pane_resized(self) -> None: ...
    def pane_rang(self) -> None: ...
    def pane_copied(self, selection: str, base64_data: str) -> None: ...


class Seat:
    """Stands for one client where a pane's size is decided, also after that client has gone."""

    is_attached = True


class Occupant(Protocol):
    """Whoever draws conclusions from what happens in a pane."""

    def status_reported(self, record_id: str, status: ProgramStatus | None) -> None: ...
    def output_read(self, data: bytes) -> None: ...
    def keys_typed(self, keys: bytes) -> None: ...
    def hung_up(self) -> None: ...


class Pane(Listener):
    def __init__(self, fd: int, ring: Ring, emulator: Emulator, occupant: Occupant, pacing: Pacing) -> None:
        self.emulator = emulator
        self.viewers: list[Viewer] = []
        self.sized_by: Seat | None = None  # the client that typed last
        self.colours = Palette()
        self.is_open, self._is_hung_up = True, False
        self._fd, self.ring, self._occupant = fd, ring, occupant
        self._pacing, self._typed_at = pacing, -math.inf
        self._writer = PtyWriter(fd)
        self.last_output = b""
        self._held_keys: list[bytes] | None = None
        self._loop = asyncio.get_running_loop()
        self._frame_timer: asyncio.TimerHandle | None = None
        self._frame_ended = asyncio.Event()
        emulator.listener = self
        self._save()
        self._listen()

    def _listen(self) -> None:
        if self.is_open and not self._is_hung_up:
            self._loop.add_reader(self._fd, self._readable)

    def _readable(self) -> None:
        count = self._read()
        if self.is_open and (turn := self._pacing.next_turn(self._loop.time(), count, self._typed_at)):
            self._loop.remove_reader(self._fd)
            self._loop.call_at(turn, self._listen)

    def _read(self) -> int:
        try:
            data = self.ring.read(self._fd)
        except BlockingIOError:
            return 0
        except OSError:
            data = b""
        if not data:
            self._is_hung_up = True
            self._loop.remove_reader(self._fd)
            self._writer.close()
            self._occupant.hung_up()
            return 0
        self.emulator.feed(data)
        self._show()
        self._occupant.output_read(data)
        if self.ring.checkpoint_due:
            self._save()
        return len(data)

    def _show(self) -> None:
        if self.emulator.in_frame:
            if self._frame_timer is None:
                self._frame_ended.clear()
                self._frame_timer = self._loop.call_later(FRAME_LIMIT, self._end_frame)
            return
        if self._frame_timer:
            self._frame_timer.cancel()
            self._frame_timer = None
            self._frame_ended.set()
        for viewer in self.viewers:
            viewer.pane_changed()

    def _end_frame(self) -> None:
        self.emulator.in_frame = False
        self._show()
        self._occupant.output_read(b"")

    def _save(self) -> None:
        try:
            self.ring.save(self.emulator)
        except OSError as error:
            log.warning("A screen could not be checkpointed: %s", error)

    def catch_up(self) -> None:
        """Take in whatever the program has already written."""
        for _ in range(_CATCH_UP_READS):
            if not (self.is_open and self._read()):
                break

    async def settled(self) -> None:
        """Return with the screen up to date and between frames."""
        self.catch_up()
        while self.emulator.in_frame and self.is_open:
            await self._frame_ended.wait()
            self.catch_up()

    def type(self, keys: bytes) -> None:
        """Pass on what a person typed."""
        if self._writer.unwritten + len(keys) > _MOST_UNREAD_KEYS:
            raise Failure("conflict", "The program has not read the last 16 MiB typed at it.")
        if self._held_keys is None:
            self._pass_on(keys)
        else:
            self._held_keys.append(keys)

    def _pass_on(self, keys: bytes) -> None:
        self._writer.write(keys)
        self._typed_at = self._pacing.typed_at = self._loop.time()
        self._occupant.keys_typed(keys)

    def hold_keys(self) -> None:
        self._held_keys = self._held_keys or []

    def release_keys(self) -> None:
        held, self._held_keys = self._held_keys, None
        for keys in held or ():
            self._pass_on(keys)

    @property
    def has_draft(self) -> bool:
        """Whether a typed line is unfinished. After a crash, the screen alone could not tell."""
        return self.ring.flag

    @has_draft.setter
    def has_draft(self, value: bool) -> None:
        self.ring.flag = value

    @property
    def writer(self) -> PtyWriter:
        return self._writer

    def fit(self, client: Seat, columns: int, lines: int) -> None:
        """Follow the view of the client that decides. Looking takes over only where nobody loses by it."""
        owner, fits = self.sized_by, (columns, lines) == (self.emulator.columns, self.emulator.lines)
        if owner is None or owner is client or (fits and not owner.is_attached):
            self.sized_by = client
            self._resize(columns, lines)

    def _resize(self, columns: int, lines: int) -> None:
        if not self.is_open or (columns, lines) == (self.emulator.columns, self.emulator.lines):
            return
        self.emulator.resize(lines, columns)
        self._save()  # the ring alone cannot replay a resize
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self._fd, (lines, columns))
        for viewer in self.viewers:
            viewer.pane_resized()
        self._show()

    def foreground(self) -> int | None:
        """The process group that the keys go to."""
        try:
            return os.tcgetpgrp(self._fd) if self.is_open else None
        except OSError:
            return None

    @property
    def in_line_mode(self) -> bool:
        """Whether the kernel, not the program, edits the line being typed."""
        return self.is_open and bool(termios.tcgetattr(self._fd)[3] & termios.ICANON)

    @property
    def takes_newline_for_enter(self) -> bool:
        return (self.is_open and bool(termios.tcgetattr(self._fd)[0] & termios.ICRNL)) or self.in_line_mode

    def text(self, scrollback: bool) -> str:
        emulator = self.emulator
        first = -emulator.history_size if scrollback else 0
        return "\n".join(emulator.text(y).rstrip() for y in range(first, emulator.lines))

    def close(self) -> None:
        """Let go of the pty. The last screen stays readable."""
        self.is_open = False
        self._loop.remove_reader(self._fd)
        self._writer.close()
        os.close(self._fd)
        self.last_output = self.ring.since(self.ring.offset - LAST_OUTPUT)
        self.ring.discard()
        self.emulator.in_frame = False
        self._show()

    # What the emulator reports.

    def reply(self, data: bytes) -> None:
        if self._writer.unwritten < _MOST_UNREAD_REPLIES:
            self._writer.write(data)

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        self._occupant.status_reported(record_id, status)

    def palette(self) -> Palette:
        return self.colours

    def bell(self) -> None:
        for viewer in self.viewers:
            viewer.pane_rang()

    def clipboard(self, selection: str, base64_data: str) -> None:
        for viewer in self.viewers:
            viewer.pane_copied(selection, base64_data)
