"""One client's connection to the session's socket: frames in, frames out, and a terminal that it lends."""

import asyncio
from collections.abc import Callable
from typing import cast

import msgspec

from tauwatch.common import sockets
from tauwatch.common.errors import Failure
from tauwatch.host import lent_terminal
from tauwatch.protocol import framing

# Shared, since each read is copied out at once. asyncio would allocate this much for every key.
_RECEIVED = memoryview(bytearray(256 * 1024))


class Connection(asyncio.BufferedProtocol):
    """The asyncio protocol for one connection to the session's socket.

    Once the first frame has said what it is for, whoever takes it over replaces `on_frame` and `on_stall`.
    """

    def __init__(self, on_first_frame: Callable[["Connection", bytes, bytes], None]) -> None:
        self.reader = framing.FrameReader()
        self.work: asyncio.Task[None] | None = None  # it is cancelled when the client goes
        self.early_frames: list[tuple[bytes, bytes]] = []  # those that came before anyone took over
        self.terminal: lent_terminal.LentTerminal | None = None
        self.on_frame: Callable[[bytes, bytes], None] = self._first_frame
        self.on_stall: Callable[[bool], None] = lambda stalled: None
        self.on_lost: Callable[[], object] = lambda: None
        self._on_first_frame = on_first_frame
        self._is_new = True

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.pid = sockets.peer_pid(transport.get_extra_info("socket"))
        if not sockets.is_own_user(transport.get_extra_info("socket")):
            self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.on_lost()
        if self.terminal:
            self.terminal.restore()
        if self.work:
            self.work.cancel()

    def pause_writing(self) -> None:
        self.on_stall(True)

    def resume_writing(self) -> None:
        self.on_stall(False)

    def get_buffer(self, sizehint: int) -> memoryview:
        if self._is_new and (fd := lent_terminal.receive(self.transport)) is not None:
            self.terminal = lent_terminal.LentTerminal(fd, self)
        self._is_new = False
        return _RECEIVED

    def buffer_updated(self, nbytes: int) -> None:
        try:
            for kind, payload in self.reader.feed(_RECEIVED[:nbytes]):
                self.on_frame(kind, payload)
        except Failure as failure:
            self.finish(None, failure)

    def send(self, frame: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(frame)

    def show(self, data: bytes) -> None:
        """Write to an attached client's terminal."""
        if self.terminal:
            self.terminal.show(data)
        else:
            self.send(framing.frame(framing.TERMINAL, data))

    def finish(self, result: object, failure: Failure | None = None) -> None:
        response = framing.response_frame(msgspec.to_builtins(result), failure)
        if self.terminal:
            self.terminal.close()  # what is typed from now on is for the person's shell
        self.send(response)
        self.transport.close()

    def _first_frame(self, kind: bytes, payload: bytes) -> None:
        self.on_frame = lambda kind, payload: self.early_frames.append((kind, payload))
        self._on_first_frame(self, kind, payload)
