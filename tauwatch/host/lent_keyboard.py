"""A client's terminal, read by the session itself: relaying a key would cost a fifth of its echo."""

import asyncio
import contextlib
import os
import socket
from collections.abc import Callable

from tauwatch.protocol import framing


def receive(connection: asyncio.Transport) -> int | None:
    """The terminal that a new connection starts with, if it does. The transport would drop it."""
    with contextlib.suppress(OSError), connection.get_extra_info("socket").dup() as twin:
        if twin.recv(1, socket.MSG_PEEK) == framing.LENT:
            for fd in socket.recv_fds(twin, 1, 1)[1]:
                os.set_inheritable(fd, False)
                return fd
    return None


class LentKeyboard:
    def __init__(
        self,
        fd: int,
        connection: asyncio.Transport,
        typed: Callable[[bytes], None],
        hung_up: Callable[[], None],
    ) -> None:
        os.set_blocking(fd, False)
        self._fd, self._connection, self._typed, self._hung_up = fd, connection, typed, hung_up
        self._loop = asyncio.get_running_loop()

    def listen(self) -> None:
        if not self._connection.is_closing():
            self._loop.add_reader(self._fd, self._read)

    def ignore(self) -> None:
        if self._fd >= 0:
            self._loop.remove_reader(self._fd)

    def close(self) -> None:
        self.ignore()
        os.close(self._fd)
        self._fd = -1

    def _read(self) -> None:
        if self._connection.is_closing():
            return self.ignore()  # what is typed from now on is for the person's shell
        try:
            keys = os.read(self._fd, 65536)
        except BlockingIOError:
            return None
        except OSError:
            keys = b""
        return self._typed(keys) if keys else self._hung_up()
