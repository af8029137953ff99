"""Keeps a screen across a crash: a ring file of recent output, and a checkpoint to replay it on."""

import mmap
import os
import struct
from pathlib import Path

from tauwatch.runtime.terminal.emulator import Emulator

CAPACITY = 1024 * 1024
LARGEST_READ = 65536
_OFFSET = struct.Struct("<Q")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Ring:
    """The file is the count of bytes ever read, the last `CAPACITY` of them, and a byte for `flag`."""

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
        self._saved_at: int = self._offset

    def read(self, fd: int, limit: int = LARGEST_READ) -> bytes:
        """Read from a pty straight into the file, so that no byte exists only in this process."""
        start = self._offset % CAPACITY
        count = os.readv(fd, (self._data[start : start + limit],))
        self._offset += count
        _OFFSET.pack_into(self._map, 0, self._offset)
        start += _OFFSET.size
        return self._map[start : start + count]

    @property
    def offset(self) -> int:
        return self._offset

    def since(self, offset: int) -> bytes:
        """What was read from `offset` on, as far back as it is kept."""
        count = max(min(self._offset - offset, self._offset, CAPACITY), 0)
        start = (self._offset - count) % CAPACITY
        head = bytes(self._data[start : start + count])
        return head + bytes(self._data[: count - len(head)])

    @property
    def flag(self) -> bool:
        return not self._map.closed and bool(self._map[-1])

    @flag.setter
    def flag(self, value: bool) -> None:
        if not self._map.closed:
            self._map[-1] = value

    @property
    def checkpoint_due(self) -> bool:
        """Whether another read could overwrite output that no checkpoint covers."""
        return self._offset - self._saved_at > CAPACITY - LARGEST_READ

    def save(self, emulator: Emulator) -> None:
        self._saved_at = self._offset
        unfinished = Path(f"{self._checkpoint}.new")
        with open(unfinished, "wb", opener=_private) as file:
            file.write(_OFFSET.pack(self._offset) + emulator.checkpoint())
        unfinished.replace(self._checkpoint)

    def recover(self) -> Emulator | None:
        """The screen as last seen, with no query answered again. None if the files do not add up."""
        try:
            saved = self._checkpoint.read_bytes()
            offset: int = _OFFSET.unpack_from(saved)[0]
            emulator = Emulator.restore(saved[_OFFSET.size :])
        except (OSError, ValueError, struct.error):
            return None
        if not 0 <= self._offset - offset <= CAPACITY:
            return None
        emulator.feed(self.since(offset))
        return emulator

    def discard(self) -> None:
        self._data.release()
        self._map.close()
        self._path.unlink(missing_ok=True)
        self._checkpoint.unlink(missing_ok=True)
