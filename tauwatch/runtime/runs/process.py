"""A run's process, from its start or its adoption until none of it is left."""

import asyncio
import contextlib
import json
from pathlib import Path

import msgspec
from msgspec import Struct

from tauwatch.protocol.results.runs import RunState
from tauwatch.runtime.core.child_process import tail
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Cause
from tauwatch.runtime.providers.headless import TurnOver
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM
from tauwatch.runtime.runs.exchange import Exchange, brief
from tauwatch.runtime.runs.run import Run
from tauwatch.runtime.runs.usage import RunUsage
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.meter import Meter

LOST = "It was cut off, as by a reboot, and how it ended is not known."
_COUNTS_EVERY = 2  # seconds
_TIME_TO_LEAVE = 10  # seconds, after the run has ended


class Briefing(Struct, frozen=True):
    """What is needed to follow a run's agent CLI.

    Stored in the run's folder, for a session that adopts it: a new field needs a default.
    """

    prompt: str
    instructions: str
    model: str | None
    records: str  # where its model calls are recorded
    is_confined: bool = False


def _why_it_ended(over: TurnOver) -> str:
    if not over.error:
        return "Its turn ended without `finish`."
    words = brief(over.error)
    is_limit = classify(words).cause is Cause.LIMIT
    return f"Its turn failed{' at a usage limit' * is_limit}: {words}"


class RunProcess:
    """Follows a run's program and its tokens, and ends the run when the program fails, or its time is up."""

    def __init__(self, run: Run, briefing: Briefing, services: Services, inbox: Inbox, meter: Meter) -> None:
        self._run = run
        self._services = services
        self._provider = PROVIDERS[run.view.provider]
        self._is_confined = briefing.is_confined
        self._usage = RunUsage(run, Path(briefing.records), meter)
        self._exchange = None
        if protocol := self._provider.headless:
            headless = protocol(
                briefing.prompt,
                run.view.workspace,
                briefing.instructions,
                briefing.model,
                briefing.is_confined,
            )
            self._exchange = Exchange(run, headless, services, inbox)

    @classmethod
    async def adopt(cls, run: Run, services: Services, inbox: Inbox, meter: Meter) -> "RunProcess | None":
        """Record what the run has done while no session ran. None if its files do not allow that."""
        try:
            briefing = msgspec.convert(json.loads(run.folder.briefing.read_bytes()), Briefing)
            process = cls(run, briefing, services, inbox, meter)
            if process._exchange:
                await process._exchange.read_on()
        except (OSError, *UNKNOWN_FORM):
            return None
        return process

    async def supervise(self) -> None:
        """Return once the run has ended, its processes are gone, and its tokens are counted."""
        watching = self._services.tasks.start(self._watch())
        try:
            if self._exchange:
                await self._count_until(watching, self._exchange)
        finally:
            await watching

    async def _count_until(self, watching: asyncio.Task[None], exchange: Exchange) -> None:
        is_last = False
        while not is_last:
            await asyncio.wait([watching], timeout=_COUNTS_EVERY)
            is_last = watching.done()
            await self._usage.count(exchange.headless.conversation)
        has_answered = self._run.view.state is RunState.COMPLETED or exchange.over == TurnOver()
        self._usage.note_gaps(has_answered)

    async def _watch(self) -> None:
        run = self._run
        tasks = self._services.tasks
        cause = "tauwatch hit a bug."
        left = max(run.record.deadline - self._services.now(), 0)
        work = tasks.start_for_caller(self._work())
        ended = tasks.start(self._services.bus.until(lambda: not run.is_running, None, ""))
        try:
            await asyncio.wait([work, ended], timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if run.view.state is RunState.COMPLETED:
                await asyncio.wait([work], timeout=_TIME_TO_LEAVE)
            if not work.done():
                cause = f"It timed out after {run.record.timeout:g}s."
            elif not work.exception():
                cause = work.result()
            await run.stop(RunState.FAILED, cause)
            if not self._is_confined:  # or what it has left there could be copied to where it may not write
                self._provider.after_run(run.folder.private)
        finally:
            work.cancel()
            ended.cancel()

    async def _work(self) -> str:
        """Follow the program, and return why the run has failed, should it not have ended by then."""
        run = self._run
        async with contextlib.aclosing(run.process.changes()) as changes:
            async for _ in changes:
                if self._exchange:
                    await self._exchange.read_on()
                    if over := self._exchange.over:
                        return _why_it_ended(over)
        if (result := run.process.result()) is None:
            return LOST
        if result.status is None:
            return f"Its program could not be started: {brief(result.errors)}."
        with open(run.folder.log, "rb") as output:
            return f"It exited with status {result.status} without `finish`.\n{tail(output)}".strip()
