"""Runs a check on the tree that a landing would make."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping
from typing import IO, NamedTuple

from msgspec.structs import asdict, replace

from tauwatch.common.durations import parse_duration
from tauwatch.common.texts import one_line, some_of
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.git import CheckResult
from tauwatch.runtime.agents.environment import in_session
from tauwatch.runtime.agents.ports import ports_for
from tauwatch.runtime.core import child_process
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.core.process_tree import end_tree
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees import check_folder
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.landing import Candidate
from tauwatch.runtime.worktrees.writer import Writer

_LOOK_EVERY = 1.0


class Job(NamedTuple):
    """One worktree whose work is being dealt with, and for whom."""

    git: Git  # in the source checkout
    worktree: Worktree
    agent_id: str  # '' if no agent is in it
    environment: Mapping[str, str]  # for the project's commands
    report: Callable[[Stage, str], object] = lambda stage, last_line_of_check: None


async def _report_output(job: Job, output: IO[bytes]) -> None:
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        job.report(Stage.CHECKING, one_line(child_process.tail(output).rpartition("\n")[2]))


class Checks:
    def __init__(self, services: Services, writer: Writer) -> None:
        self._services = services
        self._writer = writer

    async def run(self, job: Job, candidate: Candidate, command: str) -> CheckResult:
        """Check the candidate, record the result, and leave no process or folder behind."""
        token = (
            f"check {digest(job.worktree.path)}"  # the same after a crash, which may have left one running
        )
        job.report(Stage.CHECKING, "")
        await asyncio.to_thread(end_tree, None, token)
        try:
            await self._writer.run(job.git, check_folder.add_check_folder, job.worktree, candidate.result)
            lacking = await self._services.workers.run_long(
                check_folder.fill_check_folder, job.git, job.worktree
            )
            result = await self._execute(job, candidate, command, token)
            if lacking and not result.passed:
                hint = f"It ran without {some_of(lacking)}, which Git ignores and no set-up has made."
                result = replace(result, fault=f"{result.fault} {hint}")
        finally:
            await asyncio.to_thread(end_tree, None, token)
            # Most of it goes outside the repository's lock, since it may be large.
            await asyncio.to_thread(check_folder.delete_files, check_folder.check_folder(job.worktree))
            await self._writer.run(job.git, check_folder.remove_check_folder, job.worktree)
        facts = {"branch": candidate.plan.branch, "base": candidate.plan.base, "commit": candidate.result}
        await self._services.journal.record(job.agent_id, "check_ran", facts | asdict(result))
        return result

    async def _execute(self, job: Job, candidate: Candidate, command: str, token: str) -> CheckResult:
        folder = check_folder.check_folder(job.worktree)
        timeout = parse_duration(str(self._services.settings.current.git.check_timeout))
        variables = in_session(job.environment, token, self._services) | {"PWD": folder}
        variables |= await asyncio.to_thread(ports_for, folder)  # the agent may have a server on its own
        with tempfile.TemporaryFile("a+b") as output:  # appending, since it is read while the check writes
            reporting = self._services.tasks.start(_report_output(job, output))
            try:
                argv = ["/bin/sh", "-c", command]
                ended = await child_process.run(
                    argv, timeout, cwd=folder, env=variables, stdout=output, stderr=output
                )
            finally:
                reporting.cancel()
            said = child_process.tail(output)
        fault = None
        if ended is None or ended.status:
            fault = child_process.how_it_failed(ended.status if ended else None, timeout)
        elif changed := await self._services.workers.run(
            check_folder.changed_by_check, job.git, job.worktree, candidate.result
        ):
            fault = f"It changed {some_of(changed)}, so what passed is not what would land."
        return CheckResult(command, candidate.tree, fault is None, fault, said)
