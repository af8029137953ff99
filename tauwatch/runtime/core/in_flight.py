"""Tracks the commands that are changing something, so that a stop or a restart lets them finish."""

import asyncio
import contextlib
from collections.abc import Iterator
from weakref import WeakSet

_FINISH_WITHIN = 5


class InFlight:
    def __init__(self) -> None:
        self._changes: WeakSet[asyncio.Future[object]] = WeakSet()

    def add(self, *changes: asyncio.Future[object]) -> None:
        self._changes.update(changes)

    @contextlib.contextmanager
    def change(self) -> Iterator[None]:
        """Count the block as a change, though no command waits for it."""
        self.add(done := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            done.set_result(None)

    async def finished(self) -> None:
        """Return once no change is half made or unanswered, or they have had their time."""
        if changes := list(self._changes):
            await asyncio.wait(changes, timeout=_FINISH_WITHIN)
