"""Carries each agent's ending through to its outcome, whoever asked for it and whatever happens meanwhile.

An ending is stored before its first step, and every step can be taken twice. So after a crash the endings are
simply begun again, in their order.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, AgentDeleted
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees.approvals import Unapproved, is_refusal
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.checks import Job
from tauwatch.runtime.worktrees.worktrees import Worktrees

_CAN_BE_STOPPED = (Stage.APPROVAL, Stage.QUEUED, Stage.CHECKING)
_NOTE_EVERY = 10.0  # seconds, for a check's output

Steps = Callable[[Agent, Ending, Job], Awaitable[object]]


class EndingOver(Struct, frozen=True):
    """An ending has reached its goal, with that result, or has failed."""

    agent: Agent
    ending: Ending
    result: object
    failure: Failure | None
    has_a_caller: bool  # who is told


class _Run:
    """An ending under way in this process."""

    def __init__(self, caller: Caller | None) -> None:
        self.caller = caller
        self.noted_at = 0.0
        self.steps: asyncio.Task[object] | None = None
        self.is_stopped = False
        self.outcome: asyncio.Future[EndingOver] = asyncio.get_running_loop().create_future()


def not_in_a_worktree(agent: Agent) -> Failure:
    return Failure(
        "conflict", f"@{agent.name} is in no worktree of tauwatch's.", "`agent delete` removes it."
    )


class Endings:
    """Runs the steps of each goal, which their owners add to `steps`."""

    def __init__(self, services: Services, roster: Roster, worktrees: Worktrees, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._worktrees = worktrees
        self._inbox = inbox
        self.steps: dict[Goal, Steps] = {}
        self._runs: dict[str, _Run] = {}
        self._arriving = asyncio.Lock()  # so that endings reach their base's queue in the order they began
        services.bus.subscribe(AgentDeleted, self._agent_deleted)

    def recover(self) -> None:
        stored = [(agent, agent.record.ending) for agent in self._roster if agent.record.ending]
        for agent, ending in sorted(stored, key=lambda each: each[1].began_at):
            if agent.id not in self._runs:
                self.note(agent, was_resumed=True)
                self._launch(agent, ending, None)

    def check_idle(self, agent: Agent) -> None:
        if agent.record.ending or agent.stage:
            hint = "Wait for that. `agent interrupt` stops a check."
            state = agent.stage.words if agent.stage else "being ended"
            raise Failure("conflict", f"@{agent.name}'s work is already {state}.", hint)

    def begin(self, agent: Agent, ending: Ending, caller: Caller | None = None) -> asyncio.Future[EndingOver]:
        """Store the ending and set it going. `EndingOver` tells what comes of it."""
        self.check_idle(agent)
        ending = replace(ending, began_at=self._services.now())
        self._roster.store(agent, "ending_began", ending=ending)
        return self._launch(agent, ending, caller)

    async def result_of(self, agent: Agent, ending: Ending, caller: Caller) -> object:
        """Begin an ending for a caller, and return its result or raise its failure."""
        outcome = self.begin(agent, ending, caller)
        stopping = asyncio.ensure_future(self._services.stop_requested.wait())
        try:
            await asyncio.wait((outcome, stopping), return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopping.cancel()
        if not outcome.done():
            message = "The session is stopping. This goes on when it runs again."
            raise Failure("failed", message, "The outcome will be in the Inbox.")
        if failure := outcome.result().failure:
            raise failure
        return outcome.result().result

    def note(self, agent: Agent, **changes: object) -> Awaitable[None]:
        """Store how far the agent's ending has come."""
        assert agent.record.ending
        return self._roster.store(agent, "ending_changed", ending=replace(agent.record.ending, **changes))

    async def stop(self, agent: Agent) -> bool:
        """Stop the agent's ending if it only waits or checks, and return whether it did."""
        if not ((run := self._runs.get(agent.id)) and run.steps and agent.stage in _CAN_BE_STOPPED):
            return False
        if not run.is_stopped:
            run.is_stopped = True
            run.steps.cancel()
        await asyncio.wait([run.outcome])
        return True

    def _agent_deleted(self, event: AgentDeleted) -> None:
        if event.agent.id in self._runs:
            self._services.tasks.start(self.stop(event.agent))

    def _launch(self, agent: Agent, ending: Ending, caller: Caller | None) -> asyncio.Future[EndingOver]:
        run = self._runs[agent.id] = _Run(caller)
        self._report(agent, run, Stage.QUEUED, "")
        run.steps = self._services.tasks.start_for_caller(self._carry_out(agent, ending, run))
        run.steps.add_done_callback(partial(self._steps_ended, agent, ending, run))
        return run.outcome

    def _report(self, agent: Agent, run: _Run, stage: Stage, line: str) -> None:
        if (stage, line or None) == (agent.stage, agent.check_output):
            return
        now = asyncio.get_running_loop().time()
        is_worth_a_line = stage is Stage.CHECKING and (
            stage is not agent.stage or now > run.noted_at + _NOTE_EVERY
        )
        if is_worth_a_line and run.caller and run.caller.note:
            run.noted_at = now
            run.caller.note(f"{stage}: {line}" if line else stage)
        agent.stage = stage
        agent.check_output = line or None
        self._services.bus.publish(AgentChanged(agent))

    async def job_for(self, agent: Agent, environment: Mapping[str, str]) -> Job:
        """Find the agent's worktree. `environment` is for Git; the project's commands get the agent's."""
        git = Git.at(agent.record.cwd, environment, self._services.settings.current)
        try:
            if agent.record.is_waiting:  # its directory is only where it was asked for
                raise not_in_a_worktree(agent)
            worktree = await self._worktrees.find(git, agent.record.cwd)
        except Failure as failure:
            if failure.code not in ("conflict", "not_found"):
                raise
            if not ((ending := agent.record.ending) and ending.removing):
                raise not_in_a_worktree(agent) from None
            worktree = Worktree(ending.removing, None, ending.source, None)  # it went just before a crash
        return Job(git.within(worktree.source), worktree, agent.id, agent.secrets.environment)

    async def _carry_out(self, agent: Agent, ending: Ending, run: _Run) -> object:
        try:
            return await self._take_steps(agent, ending, run)
        except Failure:
            if INSTALLATION.is_replaced and run.caller is None:
                self._report(agent, run, Stage.QUEUED, "")
                await INSTALLATION.wait_out_upgrade()
            raise

    async def _take_steps(self, agent: Agent, ending: Ending, run: _Run) -> object:
        environment = run.caller.environment if run.caller else agent.secrets.environment
        await self._services.journal.stored()
        if ending.removing:  # a worker of the last session process may still be at it
            git = Git.at(ending.source, environment, self._services.settings.current)
            await self._worktrees.writer.wait_for_turn(git)
        while True:
            async with self._arriving:
                job = await self.job_for(agent, environment)
            job = job._replace(report=partial(self._report, agent, run))
            try:
                return await self.steps[ending.goal](agent, agent.record.ending or ending, job)
            except Unapproved as unapproved:
                if run.caller:  # a script would hang
                    raise
                self._report(agent, run, Stage.APPROVAL, "")
                item = await self._inbox.until_closed(unapproved.item)
                if is_refusal(item):
                    raise Failure("unapproved", "You have not allowed the project's check.") from None

    def _steps_ended(self, agent: Agent, ending: Ending, run: _Run, steps: asyncio.Task[object]) -> None:
        error = None if steps.cancelled() else steps.exception()
        if self._services.stop_requested.is_set() and (steps.cancelled() or error):
            return  # it stays stored, and the next session process takes it up
        failure = None
        if steps.cancelled():
            failure = Failure("failed", "It was stopped, and nothing has landed.")
        elif isinstance(error, Failure):
            failure = error
        elif isinstance(error, OSError):
            failure = Failure("failed", f"{error}.")
        elif error:
            failure = Failure(
                "internal_error", "It hit a bug.", f"See {self._services.directory / 'session.log'}."
            )
        del self._runs[agent.id]
        agent.stage = None
        agent.check_output = None
        over = EndingOver(agent, ending, None if failure else steps.result(), failure, run.caller is not None)
        if not agent.record.deleted:
            self._roster.store(agent, "ending_over", ending=None)
        self._services.bus.publish(over)
        if not agent.record.deleted:
            self._services.bus.publish(AgentChanged(agent))
        run.outcome.set_result(over)
