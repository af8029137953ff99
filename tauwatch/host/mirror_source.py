"""Shows one agent's terminal to another host, and types that host's keys into it."""

import contextlib

from tauwatch.common.errors import Failure
from tauwatch.host.connection import Connection
from tauwatch.host.greetings import decode_size
from tauwatch.protocol import framing
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.hosts.mirror import CONFIRMS_EVERY
from tauwatch.runtime.terminal.display import Seat
from tauwatch.runtime.terminal.keys import REPORT
from tauwatch.runtime.terminal.last_screen import LastScreen
from tauwatch.runtime.terminal.pane import Pane

_MAX_IN_FLIGHT = 128 * 1024  # bytes; ssh would queue megabytes, and a Ctrl-C would show late


class MirrorSource:
    """The sending end of a mirrored terminal: it taps one agent's pane for one connection.

    Output for a host that is behind is dropped, and it gets the whole screen once it has caught up.
    """

    def __init__(self, connection: Connection, agent: Agent) -> None:
        self._connection = connection
        self._agent = agent
        self._seat = Seat()
        self._pane: Pane | LastScreen | None = None
        self._shows: tuple[Pane | LastScreen | None, bool] | None = None
        self._size: tuple[int, int] | None = None
        self._in_flight = 0
        self._has_missed = False

    async def run(self, bus: Bus, early_frames: list[tuple[bytes, bytes]]) -> None:
        connection = self._connection
        connection.on_frame = self._on_frame
        try:
            self._follow()
            for frame in early_frames:
                self._on_frame(*frame)
            await bus.until(self._follow, None, "")
            connection.finish(None)
        finally:
            self._watch(None)
            self._seat.leave()

    def _follow(self) -> bool:
        """Switch to the agent's current pane, as each launch has its own.

        Returns whether there will be no more.
        """
        pane = self._agent.screen
        if (shows := (pane, bool(pane and pane.is_open))) != self._shows:
            self._shows = shows
            self._watch(pane)
            self._send_screen()
            if pane and self._size:
                pane.fit(self._seat, *self._size)
        return self._agent.record.deleted

    def _watch(self, pane: Pane | LastScreen | None) -> None:
        if self._pane:
            self._pane.taps.remove(self)
        if pane:
            pane.taps.append(self)
        self._pane = pane

    def _send(self, kind: bytes, payload: bytes) -> None:
        self._has_missed |= self._in_flight > _MAX_IN_FLIGHT
        if not self._has_missed:
            self._in_flight += len(payload)
            self._connection.send(framing.frame(kind, payload))

    def _send_screen(self) -> None:
        pane = self._pane
        self._send(framing.MIRROR, bytes([pane.is_open]) + pane.emulator.checkpoint() if pane else b"")

    def _acknowledge(self, count: int) -> None:
        self._in_flight -= count
        if self._has_missed and self._in_flight < CONFIRMS_EVERY:
            self._has_missed = False
            self._send_screen()

    def _on_frame(self, kind: bytes, payload: bytes) -> None:
        if kind == framing.TAKEN and payload[:18].isdigit():
            self._acknowledge(int(payload[:18]))
            return
        if kind == framing.RESIZE:
            self._size = decode_size(payload)
        if not (pane := self._pane):
            return
        if kind == framing.TERMINAL and pane.sized_by is not self._seat and not REPORT.fullmatch(payload):
            pane.sized_by = None
        if self._size:
            pane.fit(self._seat, *self._size)
        if kind == framing.TERMINAL:
            with contextlib.suppress(Failure):  # a terminal drops what its program never reads
                pane.type(payload)

    # What the pane reports.

    def output(self, data: bytes) -> None:
        self._send(framing.TERMINAL, data)

    def resized(self, columns: int, lines: int) -> None:
        self._send(framing.RESIZE, b"[%d,%d]" % (columns, lines))

    def released(self) -> None:
        if self._pane and self._size:
            self._pane.fit(self._seat, *self._size)
