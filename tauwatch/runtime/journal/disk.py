"""Copes with a full disk: refuses changes meanwhile, and retries until the journal can be written."""

import asyncio
import shutil
from pathlib import Path

from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.tasks import Tasks
from tauwatch.runtime.journal.faults import no_room
from tauwatch.runtime.journal.journal import RETRY_EVERY, DiskChanged, Journal

_LEAST_FREE = 256 * 1024  # bytes; with less, a command could be cut off half stored


class Disk:
    """Checks for room before a change, and retries the journal's writes after a fault."""

    def __init__(self, directory: Path, journal: Journal, bus: Bus, tasks: Tasks) -> None:
        self._directory = directory
        self._journal = journal
        self._tasks = tasks
        bus.subscribe(DiskChanged, self._changed)

    def _changed(self, event: DiskChanged) -> None:
        if event.fault:
            self._tasks.start(self._keep_trying())

    async def _keep_trying(self) -> None:
        while self._journal.fault:
            await asyncio.sleep(RETRY_EVERY)  # no event says that space has been freed
            self._journal.retry()

    async def recheck(self) -> None:
        if self._journal.fault:
            self._journal.retry()
            await self._journal.settled()

    def check_room(self) -> None:
        if self._journal.fault:
            raise no_room(self._journal.fault, is_done=False)
        usage = shutil.disk_usage(self._directory)
        if usage.total and usage.free < _LEAST_FREE:
            raise no_room("the disk is full", is_done=False)
