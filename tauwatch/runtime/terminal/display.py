"""The base of every terminal that clients look at and type into, here or on another host."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from operator import methodcaller
from typing import Protocol
from weakref import WeakSet

from tauwatch.runtime.terminal.emulator import Emulator, Listener

log = logging.getLogger(__name__)

FRAME_LIMIT = 0.5  # seconds that a program may hold the picture with mode 2026
_CHANGED = methodcaller("pane_changed")


class Viewer(Protocol):
    """A client's view of a screen."""

    def pane_changed(self) -> None: ...
    def pane_resized(self) -> None: ...
    def pane_released(self) -> None:
        """The client that decided its size has gone."""

    def pane_replaced(self) -> None: ...
    def pane_rang(self) -> None: ...
    def pane_copied(self, selection: str, base64_data: str) -> None: ...
    def give_up(self) -> None:
        """One of the calls above raised an exception."""


class Seat:
    """Identifies one client, so that a screen can take its size from the client that typed last."""

    def __init__(self) -> None:
        self.is_attached = True
        self.sized: WeakSet[Display] = WeakSet()

    def leave(self) -> None:
        """Hand each screen whose size it decides to a client that still shows it."""
        self.is_attached = False
        for display in list(self.sized):
            if display.sized_by is self:
                display.release()


class Display(Listener, ABC):
    """An emulated screen with its viewers, which it tells of each change."""

    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        emulator.listener = self
        self.viewers: list[Viewer] = []
        self.holders: set[object] = set()  # whatever else needs it to stay up to date
        self.sized_by: Seat | None = None  # the client that typed last
        self.is_open = True
        self._loop = asyncio.get_running_loop()
        self._frame_timer: asyncio.TimerHandle | None = None
        self._frame_ended = asyncio.Event()

    @abstractmethod
    def type(self, keys: bytes) -> None:
        """Pass on what a person typed."""

    @abstractmethod
    def _resize(self, columns: int, lines: int) -> None: ...

    def fit(self, client: Seat, columns: int, lines: int) -> None:
        """Resize to a client's view, unless another client decides the size.

        Looking takes over only if none does.
        """
        if client.is_attached and self.sized_by in (None, client):
            self.sized_by = client
            client.sized.add(self)
            self._resize(columns, lines)

    def text(self, scrollback: bool) -> str:
        emulator = self.emulator
        first = -emulator.history_size if scrollback else 0
        return "\n".join(emulator.text(y).rstrip() for y in range(first, emulator.lines))

    def release(self) -> None:
        """Let another client decide the size."""
        self.sized_by = None
        self._tell_viewers(methodcaller("pane_released"))

    def _tell_viewers(self, call: Callable[[Viewer], object]) -> None:
        for viewer in self.viewers:
            try:
                call(viewer)
            except Exception:
                log.exception("A client's view failed")
                self.viewers = [each for each in self.viewers if each is not viewer]
                self._loop.call_soon(viewer.give_up)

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
        if self.viewers:
            self._tell_viewers(_CHANGED)

    def _show_resized(self) -> None:
        self._tell_viewers(methodcaller("pane_resized"))
        self._show()

    def _end_frame(self) -> None:
        self.emulator.in_frame = False
        self._show()

    # What the emulator reports.

    def bell(self) -> None:
        self._tell_viewers(methodcaller("pane_rang"))

    def clipboard(self, selection: str, base64_data: str) -> None:
        self._tell_viewers(methodcaller("pane_copied", selection, base64_data))
