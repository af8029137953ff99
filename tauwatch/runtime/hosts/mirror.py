"""A terminal on another host. Its checkpoint and then its output go through an emulator here."""

import contextlib

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.protocol import framing
from tauwatch.runtime.hosts.link import Channel, SshLink
from tauwatch.runtime.hosts.peer import HostChanged, Peer
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Emulator

CONFIRMS_EVERY = 16 * 1024  # bytes
_LINGERS = 10.0  # seconds with no viewer
_MOST_KEYS = 1024 * 1024  # in one frame


class Mirror(Display):
    """A local copy of a remote agent's terminal, which sends keys back to it.

    The host answers the program's queries. While it is down, keys are dropped.
    """

    def __init__(self, peer: Peer, agent_id: str, services: Services) -> None:
        super().__init__(Emulator(80, 24))
        self._peer = peer
        self._agent_id = agent_id
        self._bus = services.bus
        self._channel: Channel | None = None
        self._size: tuple[int, int] | None = None
        self._task = services.tasks.start(self._follow(peer.link, self._open()))
        self._loop.call_later(_LINGERS, self._check_viewers)

    @property
    def is_wanted(self) -> bool:
        return not (self._task.done() or self._task.cancelling() or self._peer.is_removed)

    def _check_viewers(self) -> None:
        if (self.viewers or self.holders) and self.is_wanted:
            self._loop.call_later(_LINGERS, self._check_viewers)
        else:
            self._task.cancel()

    def _open(self) -> Channel | None:
        self._channel = link.open(framing.MIRROR, agent=self._agent_id) if (link := self._peer.link) else None
        if self._size:
            self._resize(*self._size)
        return self._channel

    async def _follow(self, link: SshLink | None, channel: Channel | None) -> None:
        while True:
            if channel:
                unconfirmed = 0
                with channel, contextlib.suppress(Failure):  # its agent or its session has gone
                    async for kind, payload in channel:
                        self._take(kind, payload)
                        if (unconfirmed := unconfirmed + len(payload)) >= CONFIRMS_EVERY:
                            channel.send(framing.json_frame(framing.TAKEN, unconfirmed))
                            unconfirmed = 0
            self._channel = None
            link = await self._peer.link_after(link, None)
            channel = self._open()

    def _take(self, kind: bytes, payload: bytes) -> None:
        if kind == framing.TERMINAL:
            self.emulator.feed(payload)
            self._show()
        elif kind == framing.RESIZE:
            columns, lines = msgspec.json.decode(payload, type=tuple[int, int])
            self.emulator.resize(lines, columns)
            self._show_resized()
        elif kind == framing.MIRROR:
            self.is_open = payload[:1] == b"\1"
            self._replace(payload[1:])
        else:
            framing.unpack(payload)

    def _replace(self, checkpoint: bytes) -> None:
        try:
            self.emulator = Emulator.restore(checkpoint) if checkpoint else Emulator(80, 24)
        except ValueError:
            self.emulator = Emulator(80, 24)
            self.is_open = False
            self.emulator.feed(
                b"That host runs another version of tauwatch. Use --host to see this terminal."
            )
        self.emulator.listener = self
        self._tell_viewers(lambda viewer: viewer.pane_replaced())
        self._show()
        self._bus.publish(HostChanged())

    def type(self, keys: bytes) -> None:
        for start in range(0, len(keys), _MOST_KEYS):
            if self._channel:
                self._channel.send(framing.frame(framing.TERMINAL, keys[start : start + _MOST_KEYS]))

    def _resize(self, columns: int, lines: int) -> None:
        self._size = columns, lines
        if self._channel:
            self._channel.send(framing.json_frame(framing.RESIZE, self._size))
