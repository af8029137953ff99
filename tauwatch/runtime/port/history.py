"""What the session has spent, and a way into its journal."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tauwatch.protocol.results.agents import UsageView
from tauwatch.runtime.runtime import Runtime

T = TypeVar("T")


class HistoryView:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @property
    def usage(self) -> UsageView:
        return self._runtime.meter.total

    def now(self) -> float:
        return self._runtime.services.now()

    async def read_journal(self, read: Callable[[Path], T]) -> T:
        """Call `read` with the session's directory, in a thread."""
        return await asyncio.to_thread(read, self._runtime.services.directory)
