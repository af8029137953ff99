"""The event bus, through which one part of the runtime tells the others of a change.

Events are delivered at once and in order. The UI's redraw, the feed to other hosts and every `until` hear all
of them, so what happens very often does not belong here.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from tauwatch.common.errors import Failure

log = logging.getLogger(__name__)
E = TypeVar("E")


class Bus:
    """Hands each event to every subscriber before the next event is handed to any."""

    def __init__(self) -> None:
        self._subscribers: list[tuple[type[Any], Callable[[Any], object]]] = []
        self._undelivered: deque[object] = deque()  # the first is being delivered
        self._checks: list[Callable[[object], None]] = []  # of those who wait in `until`

    def subscribe(
        self, kind: type[E], callback: Callable[[E], object], *, first: bool = False
    ) -> Callable[[], None]:
        """Call back with each event of that class, and return the function that unsubscribes.

        With `first`, it goes ahead of earlier subscribers.
        """
        entry = (kind, callback)
        self._subscribers.insert(0 if first else len(self._subscribers), entry)
        return lambda: self._subscribers.remove(entry)

    def publish(self, event: object) -> None:
        """Run the subscribers. An event that one of them publishes follows when all have had this one."""
        self._undelivered.append(event)
        if len(self._undelivered) > 1:
            for check in tuple(self._checks):  # the state may have passed by the time of the event's turn
                check(event)
            return
        try:
            while self._undelivered:
                self._deliver(self._undelivered[0])
                self._undelivered.popleft()
        finally:
            self._undelivered.clear()

    def _deliver(self, event: object) -> None:
        for kind, callback in tuple(self._subscribers):
            if isinstance(event, kind):
                try:
                    callback(event)
                except Exception:
                    log.exception("A subscriber to %s failed", type(event).__name__)

    async def until(self, condition: Callable[[], bool], timeout: float | None, what: str) -> None:
        """Return once `condition` has held. It is tried at every event, so a brief state is not missed."""
        if condition():
            return
        met = asyncio.Event()

        def check(_: object) -> None:
            try:
                if not met.is_set() and condition():
                    met.set()
            except Exception:  # which is no fault of the publisher's
                log.exception("The condition of a wait failed")

        unsubscribe = self.subscribe(object, check)
        self._checks.append(check)
        try:
            await asyncio.wait_for(met.wait(), timeout)
        except TimeoutError:
            raise Failure("timed_out", f"Timed out after {timeout:g}s waiting for {what}.") from None
        finally:
            unsubscribe()
            self._checks.remove(check)
