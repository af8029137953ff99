"""One pty and its screen, shared by the runtime and every client that looks at it."""

import asyncio
import contextlib
import logging
import math
import os
import termios
from collections.abc import Callable
from functools import partial
from typing import Protocol

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.pacing import Pacing
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Emulator, Palette, ProgramStatus
from tauwatch.runtime.terminal.keys import FOCUS_OUT, PASTE_END, PASTE_START, REPORT
from tauwatch.runtime.terminal.pty_writer import PtyWriter
from tauwatch.runtime.terminal.ring import Mark, Ring

log = logging.getLogger(__name__)

LAST_OUTPUT = 64 * 1024  # bytes that are kept once the program has ended
_MOST_UNREAD_KEYS = 16 * 1024 * 1024
_MOST_UNREAD_REPLIES = 64 * 1024
_SAVE_AGAIN_IN = 1.0
_CATCH_UP_READS = 64  # more than a pty holds, yet bounded against a program that floods


class PaneListener(Protocol):
    """Is told a pane's status reports, output and keys, in order to draw conclusions from them."""

    def status_reported(self, record_id: str, status: ProgramStatus | None) -> None: ...
    def output_read(self, data: bytes) -> None: ...
    def keys_typed(self, keys: bytes) -> None: ...


class OutputListener(Protocol):
    """Is told a pane's output and size, which is all that another emulator needs to show the same."""

    def output(self, data: bytes) -> None: ...
    def resized(self, columns: int, lines: int) -> None: ...
    def released(self) -> None: ...


class Pane(Display):
    """Reads a program's pty into a ring file and an emulator, and writes keys to it.

    It reads nothing until the loop's next turn, so its `listener` may be set just after it is made.
    """

    listener: PaneListener

    def __init__(
        self, fd: int, ring: Ring, emulator: Emulator, hung_up: Callable[[], None], pacing: Pacing
    ) -> None:
        super().__init__(emulator)
        self.colours = Palette()
        self.taps: list[OutputListener] = []
        self.keeps_focus = False  # its program is never told that nobody looks
        self.divert_keys: Callable[[bytes], object] | None = None  # where they go instead, for now
        self._is_hung_up = False
        self._is_replaying = False
        self._fd = fd
        self.ring = ring
        self._hung_up = hung_up
        self._pacing = pacing
        self._typed_at = -math.inf
        self._writer = PtyWriter(fd)
        self.last_output = b""
        self._saves_again: asyncio.TimerHandle | None = None
        self._held_keys: list[bytes] | None = None
        if not ring.has_checkpoint:
            self.save()
        self._listen()

    def replay(self, missed: bytes, backlog: bytes) -> None:
        """Take in what the ring has beyond the screen, then what the keeper read. No query is answered."""
        self._is_replaying = True
        rest = memoryview(backlog)
        self.emulator.feed(missed)
        while rest:
            if self.ring.checkpoint_due:
                self.save()
            self.emulator.feed(part := self.ring.append(rest))
            rest = rest[len(part) :]
        self._is_replaying = False
        if self.ring.checkpoint_due:
            self.save()
        self._show()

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
            self._hung_up()
            return 0
        self.emulator.feed(data)
        self._show()
        for tap in self.taps:
            tap.output(data)
        self.listener.output_read(data)
        if self.ring.checkpoint_due:
            self.save()
        return len(data)

    def _end_frame(self) -> None:
        super()._end_frame()
        self.listener.output_read(b"")

    def save(self) -> None:
        """Checkpoint the screen, and try again later if the disk refuses."""
        try:
            if self.is_open:
                self.ring.save(self.emulator)
        except OSError as error:
            if self._saves_again is None:
                log.warning("A screen could not be checkpointed: %s", error.strerror)
            else:
                self._saves_again.cancel()
            self._saves_again = self._loop.call_later(_SAVE_AGAIN_IN, self.save)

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
        if self.keeps_focus and keys == FOCUS_OUT:
            return
        if self._writer.unwritten + len(keys) > _MOST_UNREAD_KEYS:
            raise Failure("conflict", "The program has not read the last 16 MiB typed at it.")
        if self.divert_keys:
            self.divert_keys(REPORT.sub(b"", keys))
        elif self._held_keys is None:
            self._pass_on(keys)
        else:
            self._held_keys.append(keys)

    def _pass_on(self, keys: bytes) -> None:
        self._writer.write(keys, self._note_paste(keys) if b"\x1b[20" in keys else None)
        self._typed_at = self._pacing.typed_at = self._loop.time()
        self.listener.keys_typed(keys)

    def _note_paste(self, keys: bytes) -> Callable[[], None] | None:
        """Returns what to call once the pty has taken the keys."""
        if PASTE_START in keys:
            self.ring.mark(Mark.OPEN_PASTE, True)
        is_closed = keys.rfind(PASTE_END) > keys.rfind(PASTE_START)
        return partial(self.ring.mark, Mark.OPEN_PASTE, False) if is_closed else None

    async def typed_out(self) -> None:
        """Return once the pty has taken every key, also those that were held."""
        self.release_keys()
        if self._writer.unwritten:
            self._writer.write(b"", (taken := asyncio.Event()).set)
            await taken.wait()

    def hold_keys(self) -> None:
        """Keep back what a person types until `release_keys`."""
        self._held_keys = self._held_keys or []

    def release_keys(self) -> None:
        held = self._held_keys
        self._held_keys = None
        for keys in held or ():
            self._pass_on(keys)

    @property
    def has_draft(self) -> bool:
        """Whether a typed line is unfinished. After a crash, the screen alone could not tell."""
        return self.ring.has(Mark.DRAFT)

    @has_draft.setter
    def has_draft(self, value: bool) -> None:
        self.ring.mark(Mark.DRAFT, value)

    @property
    def writer(self) -> PtyWriter:
        return self._writer

    def _resize(self, columns: int, lines: int) -> None:
        if not self.is_open or (columns, lines) == (self.emulator.columns, self.emulator.lines):
            return
        self.emulator.resize(lines, columns)
        self.save()  # the ring alone cannot replay a resize
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self._fd, (lines, columns))
        for tap in self.taps:
            tap.resized(columns, lines)
        self._show_resized()

    def release(self) -> None:
        super().release()
        for tap in self.taps:
            tap.released()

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
    def in_editor_mode(self) -> bool:
        """Whether the terminal is set as readline, zle and fish set it, and not merely to read one key."""
        if not self.is_open or self.in_line_mode:
            return False
        flags: int = termios.tcgetattr(self._fd)[0]
        return flags & (termios.ICRNL | termios.INLCR) != termios.ICRNL

    @property
    def takes_newline_for_enter(self) -> bool:
        return (self.is_open and bool(termios.tcgetattr(self._fd)[0] & termios.ICRNL)) or self.in_line_mode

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
        if self._writer.unwritten < _MOST_UNREAD_REPLIES and not self._is_replaying:
            self._writer.reply(data)

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        self.listener.status_reported(record_id, status)

    def palette(self) -> Palette:
        return self.colours
