"""Creates agents, and stops and starts them again."""

import contextlib
import os
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.paths import nearest_directory
from tauwatch.common.texts import check_length
from tauwatch.protocol.commands import agents as commands
from tauwatch.runtime.agents import environment, rights
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentCleared
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.record import AgentRecord, AgentSecrets
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.ssh_agent import SshAgent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.delivery.service import DeliveryService, check_message
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.versions import VersionWarnings
from tauwatch.runtime.library.formats import LONGEST_INSTRUCTIONS, AgentClass
from tauwatch.runtime.library.store import LibraryStore
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees.snapshots import copy_work
from tauwatch.runtime.worktrees.worktrees import Worktrees


def check_options(agent: Agent, record: AgentRecord) -> None:
    if (record.model or record.add_dirs) and not agent.provider.takes_model:
        raise Failure("bad_usage", f"The {record.provider} provider takes no model or further directory.")
    if record.instructions:
        check_length(record.instructions, LONGEST_INSTRUCTIONS, "The instructions")


def _search_path(caller: Caller) -> str | None:
    """The PATH to find the program on. Never an agent's, which could set it and so choose the program."""
    return None if caller.is_agent else caller.environment.get("PATH")


class Spawner:
    """Spawns, pauses, resumes and clears agents on a caller's behalf, within that caller's rights."""

    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        deliveries: DeliveryService,
        store: LibraryStore,
        worktrees: Worktrees,
        ssh_agent: SshAgent,
        versions: VersionWarnings,
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._deliveries = deliveries
        self._store = store
        self._worktrees = worktrees
        self._ssh_agent = ssh_agent
        self._versions = versions

    @contextlib.asynccontextmanager
    async def changing(self, caller: Caller, reference: str) -> AsyncIterator[Agent]:
        """The caller's own agent, which nothing else starts or stops meanwhile."""
        agent = rights.own_agent(caller, self._roster, reference)
        async with agent.changing:
            yield self._roster.find(agent.id)  # it may have been deleted meanwhile

    def _role(self, name: str | None) -> AgentClass:
        return AgentClass() if name is None else self._store.role(name)

    def usual_provider(self, class_name: str | None) -> str:
        """The provider for an agent that is given none."""
        usual = self._role(class_name).provider or self._services.settings.current.agents.default_provider
        if not usual:
            hint = "Or choose one for good, with `config set agents.default_provider claude`."
            raise Failure("bad_usage", "Give --provider, or a --class that names one.", hint)
        return usual

    def draft(self, caller: Caller, command: commands.AgentSpawn) -> Agent:
        """The agent that the command asks for, which is neither launched nor on the roster yet."""
        role = self._role(command.class_)
        provider = self.usual_provider(command.class_) if command.provider is None else command.provider
        found = find_provider(provider, self._services.settings.directory)
        # A child that never asks would be a way round its parent's own permission dialogs.
        args = (
            found.permission_modes["ask"] if caller.is_agent and not found.asks_by_default else command.args
        )
        record = AgentRecord(
            id=new_id("a"),
            name=self._roster.check_free(rights.check_new_name(caller, command.name)),
            provider=provider,
            definition=found.definition,
            cwd=caller.directory(command.cwd or "."),
            args=args,
            has_new_args=bool(command.args),
            add_dirs=tuple(map(caller.directory, command.add_dir)),
            model=command.model or (role.model if provider == role.provider else None),
            transient=command.transient,
            parent_id=self._roster.find(command.parent).id if command.parent else caller.agent_id,
            agent_class=command.class_,
            instructions=command.instructions or "",
            spawned_by=caller.agent_id or "" if caller.is_agent else None,
        )
        if command.prompt is not None:
            check_message(command.prompt)
        # An agent can set its own variables, and so PATH, for one command. Its child gets those it was given.
        spawner = self._roster.get(caller.agent_id or "")
        variables = (
            spawner.secrets.environment
            if spawner
            else environment.inherited(self._ssh_agent.linked(caller.environment), command.env)
        )
        agent = Agent(record, AgentSecrets(record.id, secrets.token_hex(16), variables), self._services)
        rights.check_spawn(caller, agent, self._roster)
        check_options(agent, record)
        return agent

    async def _start_in_worktree(self, agent: Agent, own: tuple[str, ...] | None = None) -> None:
        """Make the agent's worktree, and launch it there for the first time. A fork's gets the same files."""
        before = agent.record.cwd
        # While a task waited, an earlier one may have renamed its folder.
        git = Git.at(
            nearest_directory(before) if os.path.isdir(agent.workspace.root) else before,
            agent.secrets.environment,
            self._services.settings.current,
        )
        async with self._worktrees.made_for(agent, git, agent.name, own) as (cwd, setup):
            try:
                if agent.record.history_until:
                    await self._worktrees.writer.run(git, copy_work, cwd)
                    agent.record = replace(agent.record, launched_in=cwd)
                agent.record = replace(agent.record, cwd=cwd, setup=setup)
                await self._launcher.start(agent, await self._launcher.prepare(agent))
            finally:
                if not agent.record.generation:
                    agent.record = replace(agent.record, cwd=before, setup=None)

    async def spawn(self, caller: Caller, command: commands.AgentSpawn) -> Agent:
        return await self.launch(caller, self.draft(caller, command), command)

    async def launch(
        self,
        caller: Caller,
        agent: Agent,
        command: commands.AgentSpawn,
        before_prompt: Callable[[], Awaitable[None]] | None = None,
    ) -> Agent:
        """Start the agent that `draft` has made for the command."""
        one_at_a_time = self._roster.spawning if caller.is_agent else contextlib.nullcontext()
        async with one_at_a_time, agent.changing:
            rights.check_room(caller, self._roster, self._services.settings.current.agents.max_spawned)
            start = await self._launcher.prepare(agent)
            if command.worktree:
                own = rights.own_directories(caller, self._roster) if caller.is_agent else None
                await self._start_in_worktree(agent, own)
            else:
                await self._launcher.start(agent, start)
        if before_prompt:
            await before_prompt()
        if command.prompt is not None:
            await self._deliveries.send(self._deliveries.draft(agent, command.prompt, caller))
        await self._versions.warn(caller, agent)
        return agent

    async def pause(self, caller: Caller, reference: str) -> Agent:
        async with self.changing(caller, reference) as agent:
            await self._launcher.stop(agent)
            if agent.record.sleeps:
                agent.record = replace(agent.record, sleeps=False)
                await self._launcher.note_stopped(agent, was_cut_off=False)
            return agent

    async def resume(self, caller: Caller, reference: str) -> Agent:
        async with self.changing(caller, reference) as agent:
            if agent.record.is_waiting:
                await self._start_in_worktree(agent)
            elif agent.launch is None:
                fresh = agent.record.was_cut_off and self._services.settings.current.agents.restore == "fresh"
                start = await self._launcher.prepare(agent, fresh=fresh, path=_search_path(caller))
                if fresh:
                    self._services.bus.publish(AgentCleared(agent))
                await self._launcher.start(agent, start, fresh=fresh)
            return agent

    async def clear(self, caller: Caller, reference: str) -> Agent:
        """Start the agent again, in a new conversation."""
        async with self.changing(caller, reference) as agent:
            if agent.record.is_waiting:
                raise Failure(
                    "conflict", f"@{agent.name}'s task has not begun.", "Resume it to start it now."
                )
            start = await self._launcher.prepare(agent, fresh=True, path=_search_path(caller))
            await self._launcher.stop(agent)
            self._services.bus.publish(AgentCleared(agent))
            await self._launcher.start(agent, start, fresh=True)
            return agent
