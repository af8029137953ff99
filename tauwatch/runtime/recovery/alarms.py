"""Timers that go by the wall clock."""

import asyncio
from collections.abc import Callable

_LOOKS_EVERY = 5.0  # the loop's own clock stands still while a machine sleeps


class Alarms:
    """A set of wall-clock timers, at most one for each key."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def set(self, key: str, at: float, callback: Callable[[], object]) -> None:
        def look() -> None:
            if self._now() < at:
                self.set(key, at, callback)
            else:
                del self._timers[key]
                callback()

        self.clear(key)
        self._timers[key] = asyncio.get_running_loop().call_later(min(at - self._now(), _LOOKS_EVERY), look)

    def clear(self, key: str) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
