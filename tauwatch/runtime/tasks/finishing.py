"""The steps that commit, check and land an agent's work, and those that hand a failure back to it."""

import contextlib

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.formatting import hand_back
from tauwatch.protocol.commands.worktrees import WorktreeLand
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.git import CheckResult, Landing
from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.tasks import github
from tauwatch.runtime.tasks.endings import Endings
from tauwatch.runtime.tasks.removing import Removing
from tauwatch.runtime.worktrees import committing, landing
from tauwatch.runtime.worktrees.checks import Job
from tauwatch.runtime.worktrees.worktrees import Worktrees


def commit_message(agent: Agent, ending: Ending) -> str | None:
    """The message that was given, or else the task's. Other agents' commits speak for themselves."""
    return ending.message or (agent.record.task.message if agent.record.task else None)


class Finishing:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        spawner: Spawner,
        deliveries: DeliveryService,
        worktrees: Worktrees,
        endings: Endings,
        removing: Removing,
    ) -> None:
        self._services = services
        self._roster = roster
        self._spawner = spawner
        self._deliveries = deliveries
        self._worktrees = worktrees
        self._landings = worktrees.landings
        self._endings = endings
        self._removing = removing
        endings.steps |= {
            Goal.FINISH: self._finish,
            Goal.LAND: self._land,
            Goal.CHECK: self.rehearse,
            Goal.HAND_BACK: self._hand_back,
        }

    def check_at_rest(self, agent: Agent) -> None:
        """Refuse while the agent is in a turn, or has one coming."""
        mailbox = self._deliveries.mailbox(agent)
        if agent.turn or agent.readiness.state.is_running or mailbox.under_way:
            raise Failure("conflict", f"@{agent.name} is in the middle of a turn.", "Wait, or interrupt it.")
        if mailbox.queued:
            message = f"@{agent.name} still has {counted(len(mailbox.queued), 'message')} queued."
            raise Failure("conflict", message, "Wait, or cancel what is queued.")

    async def commit(self, agent: Agent, ending: Ending, job: Job) -> str:
        """Commit all of the agent's work, and return its branch's tip."""
        self.check_at_rest(agent)
        job.report(Stage.COMMITTING, "")
        message = commit_message(agent, ending) or agent.record.work.title or f"Work of {agent.name}"
        return await self._worktrees.writer.run(job.git, committing.commit_all, job.worktree, message)

    def _check_given(self, agent: Agent, ending: Ending) -> str | None:
        return agent.record.own_check if ending.check is None else ending.check

    async def _finish(self, agent: Agent, ending: Ending, job: Job) -> Landing:
        if ending.landed is None:
            async with self._landings.turn(job):
                await self._removing.check_can_go(agent, job)
                tip = await self.commit(agent, ending, job)
                landed = await self._in_the_base(agent, job) or await self._land_now(agent, ending, job)
            await self._endings.note(agent, landed=landed, landed_tip=tip)
        assert agent.record.ending and agent.record.ending.landed
        landed = agent.record.ending.landed
        try:
            await self._removing.remove(agent, job, lambda: self.check_at_rest(agent))
        except Failure as failure:
            if landed.commit and failure.code != "unapproved":
                failure.message = f"It has landed, but the worktree stays. {failure.message}"
            failure.result = landed if landed.commit else None
            raise
        return replace(landed, cleaned_up=True)

    async def _in_the_base(self, agent: Agent, job: Job) -> Landing | None:
        """The outcome, if there is nothing left to land."""
        workers = self._services.workers
        pull_request = agent.record.pull_request
        state = pull_request and pull_request.view.state
        if pull_request and state == "open":  # it may have been merged since the last look
            with contextlib.suppress(Failure):
                state = (await workers.run_long(github.look, job.git, pull_request.view.url)).view.state
        if pull_request and state == "merged":
            return await workers.run(landing.merged_elsewhere, job.git, job.worktree, pull_request.head)
        return await workers.run(landing.has_nothing_to_land, job.git, job.worktree, None)

    async def _land_now(self, agent: Agent, ending: Ending, job: Job) -> Landing:
        check = await self._landings.check_command(job, self._check_given(agent, ending))
        message = commit_message(agent, ending) if ending.by == "squash" else ending.message
        try:
            return await self._landings.land(job, WorktreeLand(by=ending.by, message=message), check)
        except Failure as failure:
            if failure.code != "git_failed" or message == ending.message:
                raise
        # A hook may want messages of a form that the agent's own commits have, and the task's text lacks.
        return await self._landings.land(job, WorktreeLand(by=ending.by), check)

    async def _land(self, agent: Agent, ending: Ending, job: Job) -> Landing:
        """`worktree land`, with a check."""
        command = WorktreeLand(
            by=ending.by, into=ending.into, message=ending.message, no_verify=ending.no_verify
        )
        async with self._landings.turn(job, ending.into):
            if ending.was_resumed:
                before = await self._services.workers.run(
                    landing.has_nothing_to_land, job.git, job.worktree, ending.into
                )
                if before and before.commit:
                    return before
            return await self._landings.land(
                job,
                command,
                await self._landings.check_command(job, self._check_given(agent, ending), ending.into),
            )

    async def rehearse(self, agent: Agent, ending: Ending, job: Job) -> CheckResult | None:
        """Run the check, if there is one, on the agent's work as it is."""
        async with self._landings.turn(job):
            check = await self._landings.check_command(job, self._check_given(agent, ending))
            return await self._landings.rehearse(job, check) if check else None

    async def _hand_back(self, agent: Agent, ending: Ending, job: Job) -> None:
        """Tell the agent what failed. Its worktree first gets the base's newer work, to see the same."""
        text = ending.message or ""
        if ending.by != "rebase":  # which would drop the merge, and with it what the agent resolves
            conflicts = None
            if not (agent.turn or agent.readiness.state.is_running):
                job.report(Stage.MERGING, "")
                remote = None
                if agent.record.pull_request:
                    remote = await self._services.workers.run_long(github.fetch_base, job.git, job.worktree)
                writer = self._worktrees.writer
                conflicts = await writer.run(job.git, committing.merge_base_in, job.worktree, remote)
            base = (job.worktree.marker and job.worktree.marker.base) or "its base"
            text = f"{text}\n\n{hand_back.after_merging(base, conflicts)}"
        await self._spawner.resume(Caller(agent.record.cwd, agent.secrets.environment), agent.id)
        message = self._deliveries.draft(agent, text, label="tauwatch" if ending.is_automatic else None)
        self._roster.store(
            agent, "handed_back", ending=None
        )  # in one commit with the message, so it goes once
        await self._deliveries.send(message)
