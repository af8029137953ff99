"""Background work that belongs to the session, whoever asked for it."""

import asyncio
import contextvars
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from tauwatch.protocol.errors import Failure

log = logging.getLogger(__name__)
T = TypeVar("T")


async def _never() -> Any:
    raise asyncio.CancelledError


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._is_over = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        if self._is_over:  # a timer has outlived the session
            work.close()
            work = _never()
        # A fresh context, or work started from a key press would keep that client's App alive.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, Failure):
            log.error("A task failed", exc_info=error)

    async def cancel_all(self) -> None:
        running, self._is_over = list(self._running), True
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
