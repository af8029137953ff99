"""Keeps a screen across a crash: a ring file of recent output, and a checkpoint to replay it on."""

import mmap
import os
import struct
from enum import IntEnum
from pathlib import Path

from tauwatch.runtime.terminal.emulator import Emulator

CAPACITY = 1024 * 1024
LARGEST_READ = 65536
_KEPT = CAPACITY - LARGEST_READ
_ZEROS = memoryview(bytes(LARGEST_READ))
_OFFSET = struct.Struct("<Q")


class Mark(IntEnum):
    """A flag in the ring file, for something that the screen alone could not tell after a crash."""

    DRAFT = 1  # a person's line is unfinished
    MID_MESSAGE = 2  # a message has been begun, and its submit key has not gone
    CLEAR_AHEAD = 4
    OPEN_PASTE = 8  # the mark that ends it may not have gone
    UNTYPED = 16  # the intent to type a message is stored, and none of it has gone


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Ring:
    """One launch's recent output in a memory-mapped file, and the checkpoint beside it.

    The file is the count of bytes ever read, the latest of them, and a byte of marks. The room for the next
    read is kept zeroed, so that one which was never counted can still be found.
    """

    def __init__(self, stem: Path) -> None:
        self._path = Path(f"{stem}.ring")
        self._checkpoint = Path(f"{stem}.screen")
        with open(self._path, "a+b", opener=_private) as file:
            # Real blocks: on a full disk, touching a hole in a mapping would be a SIGBUS.
            file.write(bytes(_OFFSET.size + CAPACITY + 1 - file.tell()))
            file.flush()
            self._map = mmap.mmap(file.fileno(), 0)
        self._data = memoryview(self._map)[_OFFSET.size : -1]
        self._offset: int = _OFFSET.unpack_from(self._map)[0]
        self._saved_at = -CAPACITY
        start = self._offset % CAPACITY
        if self.has(Mark.CLEAR_AHEAD):
            self._count(len(bytes(self._data[start : start + LARGEST_READ]).rstrip(b"\0")))
        else:
            self._clear(start, LARGEST_READ)
            self.mark(Mark.CLEAR_AHEAD, True)

    def _clear(self, start: int, count: int) -> None:
        if (beyond := start + count - CAPACITY) > 0:
            self._data[:beyond] = _ZEROS[:beyond]
            count -= beyond
        self._data[start : start + count] = _ZEROS[:count]

    def _count(self, count: int) -> None:
        self._clear((self._offset + LARGEST_READ) % CAPACITY, count)
        self._offset += count
        _OFFSET.pack_into(self._map, 0, self._offset)

    def read(self, fd: int) -> bytes:
        """Read from a pty straight into the file, so that no byte exists only in this process."""
        start = self._offset % CAPACITY
        count = os.readv(fd, (self._data[start : start + LARGEST_READ],))
        self._count(count)
        start += _OFFSET.size
        return self._map[start : start + count]

    def append(self, data: memoryview) -> bytes:
        """Store as much as one read could, and return that part."""
        start = self._offset % CAPACITY
        part = bytes(data[: min(LARGEST_READ, CAPACITY - start)])
        self._data[start : start + len(part)] = part
        self._count(len(part))
        return part

    @property
    def offset(self) -> int:
        return self._offset

    def since(self, offset: int) -> bytes:
        """What was read from `offset` on, as far back as it is kept."""
        count = max(min(self._offset - offset, self._offset, _KEPT), 0)
        start = (self._offset - count) % CAPACITY
        head = bytes(self._data[start : start + count])
        return head + bytes(self._data[: count - len(head)])

    def has(self, mark: Mark) -> bool:
        return not self._map.closed and bool(self._map[-1] & mark)

    def mark(self, mark: int, is_on: bool) -> None:
        if not self._map.closed:
            self._map[-1] = self._map[-1] | mark if is_on else self._map[-1] & ~mark

    @property
    def has_checkpoint(self) -> bool:
        return self._saved_at >= 0

    @property
    def checkpoint_due(self) -> bool:
        """Whether another read could overwrite output that no checkpoint covers."""
        return self._offset - self._saved_at > _KEPT - LARGEST_READ

    def save(self, emulator: Emulator) -> None:
        self._saved_at = self._offset
        unfinished = Path(f"{self._checkpoint}.new")
        try:
            with open(unfinished, "wb", opener=_private) as file:
                file.write(_OFFSET.pack(self._offset) + emulator.checkpoint())
            unfinished.replace(self._checkpoint)
        finally:
            unfinished.unlink(missing_ok=True)

    def recover(self, until: int) -> tuple[Emulator, bytes] | None:
        """The screen as it was at that offset, and the output since. None if the files do not add up."""
        try:
            saved = self._checkpoint.read_bytes()
            offset: int = _OFFSET.unpack_from(saved)[0]
            emulator = Emulator.restore(saved[_OFFSET.size :])
        except (OSError, ValueError, struct.error):
            return None
        if not 0 <= self._offset - offset <= _KEPT:
            return None
        self._saved_at = offset
        output = self.since(offset)
        known = max(until - offset, 0)
        emulator.feed(output[:known])
        return emulator, output[known:]

    def discard(self) -> None:
        self._data.release()
        self._map.close()
        self._path.unlink(missing_ok=True)
        self._checkpoint.unlink(missing_ok=True)
