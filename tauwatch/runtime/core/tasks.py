"""Background work that belongs to the session, whoever asked for it."""

import asyncio
import contextvars
import logging
import traceback
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.bus import Bus

log = logging.getLogger(__name__)
T = TypeVar("T")
_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 60.0
_SHOWN_AFTER = 3  # failures in a row
_STEADY_AFTER = 10.0  # seconds without one, which end the row


async def _never() -> Any:
    raise asyncio.CancelledError


def _log_fault(error: BaseException) -> None:
    if isinstance(error, Failure):  # without its message, which may quote a prompt
        place = traceback.extract_tb(error.__traceback__)[-1]
        log.warning("A task failed with %s at %s:%s", error.code, place.filename, place.lineno)
    else:
        log.error("A task failed", exc_info=error)


class TaskTrouble(Struct, frozen=True):
    """Lasting work keeps failing, or, with no error, works again."""

    what: str
    error: Exception | None


class Tasks:
    """Starts the session's asyncio tasks, logs their faults, and cancels them when it stops."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._running: set[asyncio.Task[Any]] = set()
        self._is_over = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work that nobody waits for. Whatever it raises is logged."""
        return self._start(work, unlogged=())

    def start_for_caller(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work that its caller awaits. A `Failure` is then an answer, and is not logged."""
        return self._start(work, unlogged=(Failure,))

    def keep_going(self, what: str, work: Callable[[], Coroutine[Any, Any, None]]) -> asyncio.Task[None]:
        """Start lasting work, and start it again whenever it fails. `what` names it to the user."""
        return self.start(self._repeat(what, work))

    async def _repeat(self, what: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        failures = 0
        pause = _FIRST_PAUSE

        def recovered() -> None:
            nonlocal failures, pause
            if failures >= _SHOWN_AFTER and not self._is_over:
                self._bus.publish(TaskTrouble(what, None))
            failures = 0
            pause = _FIRST_PAUSE

        try:
            while True:
                steady = asyncio.get_running_loop().call_later(_STEADY_AFTER, recovered)
                try:
                    return await work()
                except Exception as error:
                    _log_fault(error)
                    failures += 1
                    if failures == _SHOWN_AFTER:
                        self._bus.publish(TaskTrouble(what, error))
                finally:
                    steady.cancel()
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
        finally:
            recovered()

    def _start(self, work: Coroutine[Any, Any, T], unlogged: tuple[type[Exception], ...]) -> asyncio.Task[T]:
        if self._is_over:  # a timer has outlived the session
            work.close()
            work = _never()
        # A fresh context, or work started from a key press would keep that client's App alive.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._running.add(task)
        task.add_done_callback(partial(self._finished, unlogged))
        return task

    def _finished(self, unlogged: tuple[type[Exception], ...], task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, unlogged):
            _log_fault(error)

    async def cancel_all(self) -> None:
        running = list(self._running)
        self._is_over = True
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
