"""The queue of landings for each base. One lands only if the check passes on what the base would become."""

import asyncio
import contextlib
import fcntl
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands.worktrees import WorktreeLand
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.git import CheckResult, Landing
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees import landing, landing_log
from tauwatch.runtime.worktrees.approvals import Approvals
from tauwatch.runtime.worktrees.checks import Checks, Job
from tauwatch.runtime.worktrees.project import project_to_check
from tauwatch.runtime.worktrees.writer import Writer

_MOST_TRIES = 5  # while someone else keeps moving the base
_LOCK_POLL = 0.1


class Landings:
    def __init__(self, services: Services, writer: Writer, approvals: Approvals) -> None:
        self._services = services
        self._writer = writer
        self._approvals = approvals
        self._checks = Checks(services, writer)
        self._queues: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextlib.asynccontextmanager
    async def turn(self, job: Job, into: str | None = None) -> AsyncIterator[None]:
        """Wait behind the earlier landings on the same base, those of other sessions too.

        This is not the repository's lock, so commits and new worktrees need not wait for a check.
        """
        marker = job.worktree.marker
        name = digest(job.worktree.main, into or (marker and marker.base))
        folder = Path(paths.state_directory(), "landings")
        folder.mkdir(0o700, exist_ok=True)
        job.report(Stage.QUEUED, "")
        async with self._queues[name]:
            with open(folder / name, "w") as lock:
                while not _try_lock(lock.fileno()):
                    await asyncio.sleep(_LOCK_POLL)
                yield

    async def check_command(self, job: Job, given: str | None, into: str | None = None) -> str:
        """The check that applies, which is empty if none does. Raises `Unapproved`."""
        if given is not None:
            return given.strip()
        base = into or (job.worktree.marker.base if job.worktree.marker else None)
        return self._approvals.command(
            await self._services.workers.run(project_to_check, job.git, base), "check"
        )

    async def land(self, job: Job, command: WorktreeLand, check: str) -> Landing:
        """Land the worktree's branch. With a `check`, the caller holds a `turn`."""
        for _ in range(_MOST_TRIES):
            if landed := await self._try(job, command, check):
                return landed
        raise Failure("conflict", "The base kept moving meanwhile, so nothing has landed.", "Try again.")

    async def _try(self, job: Job, command: WorktreeLand, check: str) -> Landing | None:
        if not check:
            job.report(Stage.LANDING, "")
            return self._note(job, await self._writer.run(job.git, landing.land, job.worktree, command), None)
        job.report(Stage.MERGING, "")
        candidate = await self._writer.run(job.git, landing.prepare, job.worktree, command, False)
        result = await self._passed(job, candidate, check)
        job.report(Stage.LANDING, "")
        return self._note(
            job, await self._writer.run(job.git, landing.conclude, job.worktree, candidate), result
        )

    def _note(self, job: Job, taken: landing.Candidate | None, check: CheckResult | None) -> Landing | None:
        """Record the landing, if the base has moved to that candidate."""
        if taken is None:
            return None
        landed = replace(taken.plan, commit=taken.result, check=check)
        landing_log.record(
            self._services.journal, job.agent_id, landed, printable(job.worktree.source), taken.base
        )
        return landed

    async def rehearse(self, job: Job, check: str) -> CheckResult:
        """Check the worktree's files as they are, merged with the base, and land nothing."""
        job.report(Stage.MERGING, "")
        command = WorktreeLand(by="squash", no_verify=True)
        candidate = await self._writer.run(job.git, landing.prepare, job.worktree, command, True)
        return await self._passed(job, candidate, check)

    async def _passed(self, job: Job, candidate: landing.Candidate, check: str) -> CheckResult:
        result = await self._checks.run(job, candidate, check)
        if not result.passed:
            plan = candidate.plan
            message = f"`{check}` fails on {plan.branch} merged with {plan.base}, so nothing has landed."
            raise Failure(
                "check_failed",
                f"{message} {result.fault}\n{result.output}".strip(),
                result=replace(plan, check=result),
            )
        return result


def _try_lock(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
