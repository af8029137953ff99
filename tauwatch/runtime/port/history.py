"""What the session has spent and landed, since when a person has been away, and a way into its journal."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tauwatch.protocol.results.agents import UsageView
from tauwatch.protocol.results.git import FileDiff
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.supervision.presence import Absence
from tauwatch.runtime.worktrees import landing_log
from tauwatch.runtime.worktrees.landing_log import LandedWork

T = TypeVar("T")


class HistoryView:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._runtime = runtime
        self._caller = caller

    @property
    def absence(self) -> Absence:
        return self._runtime.presence.latest

    async def landed(self) -> list[LandedWork]:
        """What has landed since the absence began."""
        return await landing_log.landed_since(self._runtime.services.journal, self.absence.since)

    async def diff_of(self, work: LandedWork) -> list[FileDiff]:
        services = self._runtime.services
        git = Git.at(self._caller.directory(work.source), self._caller.environment, services.settings.current)
        return await services.workers.run(landing_log.diff, git, work)

    @property
    def usage(self) -> UsageView:
        return self._runtime.meter.total

    def now(self) -> float:
        return self._runtime.services.now()

    async def read_journal(self, read: Callable[[Path], T]) -> T:
        """Call `read` with the session's directory, in a thread."""
        return await asyncio.to_thread(read, self._runtime.services.directory)
