"""Reads and writes a client's terminal directly, through a descriptor that the client lends.

Relaying the bytes over the socket would add a third to the time that an echo takes.
"""

import asyncio
import contextlib
import os
import socket
import termios
from collections.abc import Callable
from typing import Protocol

from tauwatch.common import full_screen
from tauwatch.protocol import framing
from tauwatch.runtime.terminal.pty_writer import PtyWriter

UNREAD_LIMIT = 64 * 1024


def receive(transport: asyncio.Transport) -> int | None:
    """The terminal that a new connection starts with, if it does. The transport would drop it."""
    with contextlib.suppress(OSError), transport.get_extra_info("socket").dup() as twin:
        if twin.recv(1, socket.MSG_PEEK) == framing.LENT:
            for fd in socket.recv_fds(twin, 1, 1)[1]:
                os.set_inheritable(fd, False)
                return fd
    return None


class Lender(Protocol):
    """The connection that a terminal came with."""

    on_frame: Callable[[bytes, bytes], None]

    def pause_writing(self) -> None: ...

    def resume_writing(self) -> None: ...

    def finish(self, result: object) -> None: ...


class LentTerminal:
    """A client's terminal, in the session's hands.

    It tells the connection of keys and stalls as if they had come over its socket.
    """

    def __init__(self, fd: int, connection: Lender) -> None:
        os.set_blocking(fd, False)
        self._fd = fd
        self._connection = connection
        self._writer = PtyWriter(fd)
        self._loop = asyncio.get_running_loop()
        self._is_open = True
        self._is_listening = False

    def show(self, data: bytes) -> None:
        if self._is_listening and self._is_taken():
            self._leave()
            return
        was_stalled = self._writer.unwritten > UNREAD_LIMIT
        self._writer.write(data)
        if self._writer.unwritten > UNREAD_LIMIT and not was_stalled:
            self._connection.pause_writing()
            self._writer.write(b"", lambda: self._loop.call_soon(self._connection.resume_writing))

    def listen(self) -> None:
        if self._is_open:
            self._is_listening = True
            self._loop.add_reader(self._fd, self._read)

    def hand_back(self, then: Callable[[], None]) -> None:
        """Stop reading until `listen`, and call `then` once everything has been shown."""
        if self._is_open:
            self._is_listening = False
            self._loop.remove_reader(self._fd)
            self._writer.write(b"", then)

    def restore(self) -> None:
        """Undo the modes for a client that cannot, because it was killed or stopped, and close."""
        if self._is_listening:
            self._writer.write(full_screen.LEAVE)
        self.close()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._is_listening = False
            self._loop.remove_reader(self._fd)
            self._writer.close()
            os.close(self._fd)

    def _is_taken(self) -> bool:
        """Whether a shell has taken the terminal back.

        The client keeps signal keys off. A shell turns them on when the client is stopped.
        """
        try:
            return bool(termios.tcgetattr(self._fd)[3] & termios.ISIG)
        except termios.error:
            return True  # it has hung up

    def _leave(self) -> None:
        self.restore()
        self._connection.finish("[detached; the agents keep running]")

    def _read(self) -> None:
        try:
            keys = b"" if self._is_taken() else os.read(self._fd, 65536)
        except BlockingIOError:
            return
        except OSError:
            keys = b""
        if keys:
            self._connection.on_frame(framing.TERMINAL, keys)
        else:
            self._leave()
