"""A timer for the short time in which an empty prompt proves nothing, as the screen trails events."""

import asyncio
from collections.abc import Callable

SECONDS = 0.5


class Pause:
    """Is on for some `seconds` after `start`, and then calls `ended`.

    Starting it again only moves its end, so a key costs no timer.
    """

    def __init__(self, ended: Callable[[], object], seconds: float = SECONDS) -> None:
        self.is_on = False
        self._ended = ended
        self._seconds = seconds
        self._end = 0.0
        self._loop = asyncio.get_running_loop()

    def start(self) -> None:
        self._end = self._loop.time() + self._seconds
        if not self.is_on:
            self.is_on = True
            self._loop.call_at(self._end, self._check, self._end)

    def _check(self, end: float) -> None:
        if end < self._end:
            self._loop.call_at(self._end, self._check, self._end)
        else:
            self.is_on = False
            self._ended()
