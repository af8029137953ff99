"""Events between the runtime's subjects, delivered at once and in order."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from tauwatch.protocol.errors import Failure

log = logging.getLogger(__name__)
E = TypeVar("E")


class Bus:
    def __init__(self) -> None:
        self._subscribers: list[tuple[type[Any], Callable[[Any], object]]] = []

    def subscribe(
        self, kind: type[E], callback: Callable[[E], object], *, first: bool = False
    ) -> Callable[[], None]:
        """Returns the function that unsubscribes. With `first`, it goes ahead of earlier subscribers."""
        entry = (kind, callback)
        self._subscribers.insert(0 if first else len(self._subscribers), entry)
        return lambda: self._subscribers.remove(entry)

    def publish(self, event: object) -> None:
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
            if not met.is_set() and condition():
                met.set()

        unsubscribe = self.subscribe(object, check)
        try:
            await asyncio.wait_for(met.wait(), timeout)
        except TimeoutError:
            raise Failure("timed_out", f"Timed out after {timeout:g}s waiting for {what}.") from None
        finally:
            unsubscribe()
