"""Which agent is in which worktree, and moving them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentCleared
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.record import SetUp
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees import catalog, making, removal
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.setup import SetUps
from tauwatch.runtime.worktrees.writer import Writer


class Worktrees:
    """Makes worktrees for agents, and moves agents between checkouts."""

    def __init__(self, services: Services, roster: Roster, launcher: Launcher, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self.setups = SetUps(services, roster, inbox)
        self.writer = Writer(services, inbox)
        self.changing = asyncio.Lock()  # so that none is deleted as an agent moves in

    def agents_in(self, worktree: Worktree) -> list[Agent]:
        def places(agent: Agent) -> list[str | None]:
            return [
                agent.record.cwd,
                *agent.record.add_dirs,
                agent.record.launched_in if agent.launch else None,
            ]

        return [agent for agent in self._roster if any(map(worktree.holds, filter(None, places(agent))))]

    @contextlib.asynccontextmanager
    async def made_for(
        self, agent: Agent, git: Git, name: str, own: tuple[str, ...] | None = None
    ) -> AsyncIterator[tuple[str, SetUp | None]]:
        """Make a worktree, and give the agent's new directory and set-up.

        If the agent never gets there, the worktree is removed again.
        """
        workers = self._services.workers
        async with self.changing:
            made = await self.writer.run(git, making.make, name, agent.id, own)
            try:
                yield (
                    made.cwd,
                    SetUp(made.path, made.setup, made.digest)
                    if made.setup
                    else self.setups.pending(made.path),
                )
            except Failure:
                with contextlib.suppress(Failure):
                    worktree = await workers.run(catalog.find, git, made.path)
                    if made.digest and not self.agents_in(worktree):
                        await self.writer.run(git.within(worktree.source), removal.remove, worktree)
                raise
        self.setups.advance_all()

    async def move(self, agent: Agent, cwd: str, setup: SetUp | None) -> None:
        """Give the agent another directory, and restart it there if it runs.

        It is refused before anything is stopped, if the agent could not start there.
        """
        async with agent.changing:
            self._roster.find(agent.id)
            start = None
            if agent.launch:
                start = await self._launcher.prepare(agent, replace(agent.record, cwd=cwd), fresh=True)
                await self._launcher.stop(agent)
            self._services.bus.publish(AgentCleared(agent))
            self._roster.update(
                agent, "agent_relocated", cwd=cwd, conversation_id=None, launched_in=None, setup=None
            )
            self.setups.advance_all()  # which withdraws a question about where it was
            if setup and (setup := self.setups.pending(setup.root) or (None if setup.has_begun else setup)):
                self._roster.update(agent, "setup_changed", setup=setup)
            self._launcher.refresh_workspace(agent)
            if start:
                await self._launcher.start(agent, start, fresh=True)
