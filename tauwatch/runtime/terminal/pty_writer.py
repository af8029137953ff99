"""Writes to a pty without ever blocking the loop, and says when the pty has taken each write."""

import asyncio
import os
from collections import deque
from collections.abc import Callable

_REMEMBERED = 4096  # bytes


class PtyWriter:
    """A queue of writes to one pty.

    Writes never interleave: keys typed during a delivery follow its last byte.
    """

    def __init__(self, fd: int) -> None:
        self._fd: int | None = fd
        self._loop = asyncio.get_running_loop()
        self._queue: deque[tuple[memoryview, Callable[[], object] | None]] = deque()
        self._watching = False
        self.unwritten = 0
        self.taps: list[Callable[[bytes], object]] = []  # each is told of every write but a reply
        self.last_typed = b""

    def write(self, data: bytes, taken: Callable[[], object] | None = None) -> None:
        self.last_typed = (self.last_typed + data[-_REMEMBERED:])[-_REMEMBERED:]
        for tap in self.taps:
            tap(data)
        self.reply(data, taken)

    def reply(self, data: bytes, taken: Callable[[], object] | None = None) -> None:
        """Write what nobody has typed, such as the answer to a program's query."""
        if self._fd is None:
            return
        self._queue.append((memoryview(data), taken))
        self.unwritten += len(data)
        if not self._watching:
            self._flush()

    def _flush(self) -> None:
        while self._queue and self._fd is not None:
            data, taken = self._queue[0]
            try:
                count = os.write(self._fd, data)
            except BlockingIOError:
                count = 0
            except OSError:
                return self.close()
            self.unwritten -= count
            if count < len(data):
                self._queue[0] = (data[count:], taken)
                return self._watch(True)
            self._queue.popleft()
            if taken:
                taken()
        return self._watch(False)

    def _watch(self, wanted: bool) -> None:
        if wanted == self._watching or self._fd is None:
            return
        self._watching = wanted
        if wanted:
            self._loop.add_writer(self._fd, self._flush)
        else:
            self._loop.remove_writer(self._fd)

    def close(self) -> None:
        self._watch(False)
        self._fd = None
        self._queue.clear()
        self.unwritten = 0
