"""Which agent is in which worktree, and moving them."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Mapping

from msgspec.structs import replace

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable, some_of
from tauwatch.protocol.results.git import WorktreeDeleted
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentCleared
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.record import SetUp
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.recovery.drafts import DraftRecovery
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees import catalog, making, removal
from tauwatch.runtime.worktrees.approvals import Approvals
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.landings import Landings
from tauwatch.runtime.worktrees.project import FILE, project_at
from tauwatch.runtime.worktrees.setup import SetUps, run_in_worktree
from tauwatch.runtime.worktrees.writer import Writer


class Worktrees:
    """Makes and removes worktrees, and moves agents between checkouts."""

    def __init__(
        self, services: Services, roster: Roster, launcher: Launcher, inbox: Inbox, drafts: DraftRecovery
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._drafts = drafts
        self.approvals = Approvals(inbox)
        self.setups = SetUps(services, roster, inbox)
        self.writer = Writer(services, inbox)
        self.landings = Landings(services, self.writer, self.approvals)
        self.changing = asyncio.Lock()  # so that none is deleted as an agent moves in

    async def find(self, git: Git, path: str) -> Worktree:
        return await self._services.workers.run(catalog.find, git, os.path.realpath(path))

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
            task = agent.record.task if agent.record.is_waiting else None
            made = await self.writer.run(git, making.make, name, agent.id, own, task)
            if made.branch:
                facts = {"path": printable(made.path), "branch": made.branch}
                self._services.journal.record("", "worktree_created", facts)
            project = made.project
            setup = self.setups.pending(made.path)
            if project and (command := project.needs.setup.strip()):
                setup = SetUp(made.path, command, project.digest)
            try:
                yield made.cwd, setup
            except Failure:
                with contextlib.suppress(Failure):
                    worktree = await workers.run(catalog.find, git, made.path)
                    if project and not self.agents_in(worktree):
                        await self._delete(git, worktree)
                raise
        self.setups.advance_all()
        if project:
            self.approvals.ask(project, "teardown")  # now, while a person is likely to be there

    async def _delete(self, git: Git, worktree: Worktree) -> WorktreeDeleted:
        deleted = await self.writer.run(git.within(worktree.source), removal.remove, worktree)
        self._services.journal.record("", "worktree_removed", deleted)
        return deleted

    async def check_left_alone(self, worktree: Worktree) -> None:
        """Refuse while the worktree's set-up runs, or the editor has unsaved text for it."""
        if self.setups.is_running(worktree.path):
            raise Failure("conflict", "The worktree's set-up command is still running.", "Wait for it.")
        if paths := [each.path for each in await self._drafts.unsaved() if worktree.holds(each.path)]:
            raise Failure(
                "conflict", f"You have unsaved changes to {some_of(paths)}.", "See `file draft list`."
            )

    async def teardown_command(self, git: Git, worktree: Worktree) -> str:
        """What is to run before the worktree is removed. Raises `Unapproved`."""
        if not (worktree.marker and os.path.isdir(worktree.path)):
            return ""
        project = await self._services.workers.run(project_at, git.within(worktree.source))
        return self.approvals.command(project, "teardown")

    async def remove(self, git: Git, worktree: Worktree, environment: Mapping[str, str]) -> WorktreeDeleted:
        """Tear down and remove a worktree that nobody works in. The caller holds `changing`."""
        workers = self._services.workers
        await self.check_left_alone(worktree)
        if command := await self.teardown_command(git, worktree):
            await workers.run_long(removal.check_removable, git, worktree)
            timeout = parse_duration(str(self._services.settings.current.git.setup_timeout))
            if fault := await workers.run_long(run_in_worktree, command, worktree.path, environment, timeout):
                message = f"The worktree stays, since its teardown `{command}` failed. {fault}"
                raise Failure("failed", message, f"Mend that, or take it out of {FILE}.")
        return await self._delete(git, worktree)

    async def move(self, agent: Agent, cwd: str, setup: SetUp | None) -> None:
        """Give the agent another directory, and restart it there if it runs.

        It is refused before anything is stopped, if the agent could not start there.
        """
        async with agent.changing:
            self._roster.find(agent.id)
            if agent.record.is_waiting or agent.record.ending:
                state = agent.stage.words if agent.stage else "waiting to start its task"
                raise Failure("conflict", f"@{agent.name} is {state}.", "Wait for that.")
            start = None
            if agent.launch:
                start = await self._launcher.prepare(agent, replace(agent.record, cwd=cwd), fresh=True)
                await self._launcher.stop(agent)
            self._services.bus.publish(AgentCleared(agent))
            self._roster.update(
                agent,
                "agent_relocated",
                cwd=cwd,
                conversation_id=None,
                launched_in=None,
                setup=None,
                task=None,
                pull_request=None,
            )
            self.setups.advance_all()  # which withdraws a question about where it was
            if setup and (setup := self.setups.pending(setup.root) or (None if setup.has_begun else setup)):
                self._roster.update(agent, "setup_changed", setup=setup)
            self._launcher.refresh_workspace(agent)
            if start:
                await self._launcher.start(agent, start, fresh=True)
