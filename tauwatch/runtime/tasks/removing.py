"""The steps that remove an agent with its reviewers and its worktree, after a landing or instead of one."""

import asyncio
import contextlib
import os
from collections.abc import Callable

from tauwatch.common.errors import Failure
from tauwatch.common.texts import some_of
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.tasks import Discarded, Goal
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.core.process_tree import end_tree
from tauwatch.runtime.services import Services
from tauwatch.runtime.tasks.endings import Endings, not_in_a_worktree
from tauwatch.runtime.tasks.reviews import is_reviewer
from tauwatch.runtime.usage.capture import Capture
from tauwatch.runtime.worktrees import discarding, removal
from tauwatch.runtime.worktrees.checks import Job
from tauwatch.runtime.worktrees.worktrees import Worktrees


class Removing:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        capture: Capture,
        worktrees: Worktrees,
        endings: Endings,
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._capture = capture
        self._worktrees = worktrees
        self._endings = endings
        endings.steps[Goal.DISCARD] = self._discard

    def leaving(self, agent: Agent, job: Job) -> list[Agent]:
        """The worktree's reviewers, and last the agent. Raises a `Failure` if anyone else uses it."""
        others = [each for each in self._worktrees.agents_in(job.worktree) if each is not agent]
        if names := [
            f"@{each.name}"
            for each in others
            if not (is_reviewer(each) and job.worktree.holds(each.record.cwd))
        ]:
            message = f"@{agent.name}'s worktree is also used by {some_of(names)}."
            raise Failure("conflict", message, "Delete that agent first, or move it out.")
        return [*others, agent]

    async def check_can_go(self, agent: Agent, job: Job) -> None:
        """Refuse now all that would stop the removal later, apart from changes that a commit can keep."""
        if job.worktree.marker is None:
            raise not_in_a_worktree(agent)
        self.leaving(agent, job)
        await self._worktrees.check_left_alone(job.worktree)
        await self._services.workers.run_long(removal.check_git_can_keep_all, job.git, job.worktree)
        await self._worktrees.teardown_command(job.git, job.worktree)

    async def _discard(self, agent: Agent, ending: Ending, job: Job) -> Discarded:
        if not ending.removing:
            await self.check_can_go(agent, job)
        await self.remove(agent, job, lambda: None)
        assert agent.record.ending
        ref = agent.record.ending.kept_in
        return Discarded(agent.name, ref, f"git branch {agent.record.ending.branch} {ref}")

    async def remove(self, agent: Agent, job: Job, check_may_stop: Callable[[], None]) -> None:
        """If this fails, the worktree has all its files, and the agents can be resumed."""
        worktree = job.worktree
        job.report(Stage.REMOVING, "")
        async with self._worktrees.changing, contextlib.AsyncExitStack() as held:
            leaving = self.leaving(agent, job)
            for each in leaving:
                await held.enter_async_context(each.changing)
            if worktree.marker:  # or it has gone already
                await self._check_nothing_new(agent, job)
                check_may_stop()
                await asyncio.gather(*map(self._stop, leaving))
                await self._remove_worktree(agent, job, worktree.marker.branch)
            ending = agent.record.ending
            assert ending
            if kept := ending.kept_in or ending.landed_tip:
                await self._worktrees.writer.run(job.git, discarding.delete_branch, ending.branch, kept)
            await self._capture.finish(leaving)
            for each in leaving:
                await self._launcher.erase(each)
            for each in leaving:
                if not each.record.deleted:
                    self._roster.remove(each)

    async def _check_nothing_new(self, agent: Agent, job: Job) -> None:
        """Refuse if there is work that the landing did not take."""
        if (tip := agent.record.ending and agent.record.ending.landed_tip) and os.path.isdir(
            job.worktree.path
        ):
            await self._services.workers.run_long(removal.check_is_still_at, job.git, job.worktree, tip)

    async def _stop(self, agent: Agent) -> None:
        await self._launcher.stop(agent)
        await asyncio.to_thread(end_tree, None, agent.secrets.token)  # its servers, which may write there

    async def _remove_worktree(self, agent: Agent, job: Job, branch: str) -> None:
        ending = agent.record.ending
        assert ending
        worktree = job.worktree
        kept_in = None
        if ending.goal is Goal.DISCARD:
            kept_in = await self._worktrees.writer.run(job.git, discarding.keep, worktree)
        await self._endings.note(
            agent, removing=worktree.path, source=worktree.source, branch=branch, kept_in=kept_in
        )
        try:
            await self._worktrees.remove(job.git, worktree, job.environment)
        except Failure:
            if kept_in and os.path.isdir(worktree.path):
                await self._worktrees.writer.run(job.git, discarding.uncommit, worktree, kept_in)
            raise
