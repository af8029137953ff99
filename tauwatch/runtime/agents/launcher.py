"""Starts, stops and adopts agents' processes."""

import asyncio
import os
import shutil

from msgspec import Struct

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import Lifecycle
from tauwatch.runtime.agents import environment, readiness
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, Observed, ProcessEnded, TurnEnded
from tauwatch.runtime.agents.instructions import instructions_for
from tauwatch.runtime.agents.keeper_link import Child, KeeperLink
from tauwatch.runtime.agents.launch import Launch
from tauwatch.runtime.agents.process_tree import end_tree
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.providers.base import Plan, Provider
from tauwatch.runtime.providers.evidence import ConversationChanged
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.emulator import Emulator, Palette
from tauwatch.runtime.terminal.ring import Ring

DEFAULT_SIZE = (120, 40)


class Start(Struct, frozen=True):
    provider: Provider
    argv: list[str]
    environment: dict[str, str]


def _key(agent: Agent, generation: int) -> str:
    return f"{agent.id}.{generation}"


class Launcher:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services, self._roster = services, roster
        self._keeper = KeeperLink(services.directory)
        self._files = services.directory / "agents"
        self._files.mkdir(mode=0o700, exist_ok=True)
        self._stopping = False
        self.colours = Palette()  # of the latest client, for programs that ask before anyone looks
        environment.install_command(services.directory)
        services.bus.subscribe(Observed, self._note_conversation)
        services.bus.subscribe(TurnEnded, lambda event: self.survey(event.agent))

    async def adopt(self) -> None:
        """Take over what the keeper held for an earlier session process."""
        children = await self._keeper.connect()
        for agent in self._roster:
            self.survey(agent)
            if child := children.pop(_key(agent, agent.record.generation), None):
                agent.long_messages.mkdir(parents=True, exist_ok=True)
                ring = Ring(self._files / child.key)
                screen = ring.recover() or self._new_screen(os.get_terminal_size(child.fd))
                screen.feed(child.backlog)
                agent.readiness = readiness.Readiness()
                self._begin(agent, child, ring, screen)
            elif agent.record.lifecycle is Lifecycle.LIVE:
                self._roster.update(agent, "agent_paused", lifecycle=Lifecycle.PAUSED)
                self._services.bus.publish(ProcessEnded(agent))
        for child in children.values():  # spawned, but never acknowledged to anyone
            os.close(child.fd)
            self._keeper.release(child.key)
        in_use = tuple(f"{agent.id}." for agent in self._roster if agent.launch)
        for leftover in self._files.iterdir():
            if leftover.is_dir():
                if self._roster.get(leftover.name) is None:
                    shutil.rmtree(leftover)
            elif not leftover.name.startswith(in_use):
                leftover.unlink()

    async def prepare(self, agent: Agent, *, fresh: bool = False) -> Start:
        """The next launch's command line. Whatever can be refused is refused here, changing nothing."""
        record = agent.record
        if not os.path.isdir(record.cwd):
            hint = f"Restore it, or use `agent set {agent.name} cwd=DIR`."
            raise Failure("bad_input", f"The directory {record.cwd} is gone.", hint)
        env = environment.for_launch(agent, record.generation + 1, self._services)
        if any("\0" in word for word in (*record.args, record.model or "", *env, *env.values())):
            raise Failure("bad_input", "An argument or variable holds a NUL character.")
        provider = find_provider(record.provider, self._services.settings.directory, record.definition)
        program = provider.locate(record.args, env, record.cwd)
        agent.long_messages.mkdir(parents=True, exist_ok=True)
        plan = Plan(
            cwd=record.cwd,
            args=record.args,
            add_dirs=record.add_dirs,
            model=record.model,
            conversation_id=None if fresh else record.resumable_conversation,
            is_first=record.generation == 0,
            resumes=not fresh and record.launched_in == record.cwd,
            environment=env,
            folder=agent.folder,
            long_messages=agent.long_messages,
            instructions=instructions_for(record),
        )
        arguments = await provider.arguments(program, plan)
        return Start(provider, [program, *arguments], env | provider.variables(plan))

    async def start(self, agent: Agent, start: Start, *, fresh: bool = False) -> None:
        """Launch a new agent, or one that has stopped. The caller holds `agent.changing`."""
        generation, earlier = agent.record.generation + 1, agent.pane
        size = (earlier.emulator.columns, earlier.emulator.lines) if earlier else DEFAULT_SIZE
        key = _key(agent, generation)
        ring = Ring(self._files / key)
        child = None
        try:
            child = await self._keeper.spawn(key, start.argv, agent.record.cwd, start.environment, size)
            if self._stopping:
                raise Failure("no_session", "The session is stopping.")
            if self._roster.get(agent.id) is None:
                self._roster.add(agent)
        except Failure:
            ring.discard()
            if child:
                os.close(child.fd)
                self._keeper.release(key)
            raise
        agent.provider = start.provider
        durable = self._roster.update(
            agent,
            "agent_launched",
            generation=generation,
            lifecycle=Lifecycle.LIVE,
            exit_code=None,
            conversation_id=None if fresh else agent.record.resumable_conversation,
            launched_in=agent.record.cwd,
            definition=start.provider.definition,
        )
        self._begin(agent, child, ring, self._new_screen(size))
        if earlier and agent.pane:
            agent.pane.sized_by = earlier.sized_by
        self.survey(agent)
        await durable

    def _new_screen(self, size: tuple[int, int]) -> Emulator:
        return Emulator(*size, scrollback=self._services.settings.current.terminal.scrollback)

    def _begin(self, agent: Agent, child: Child, ring: Ring, screen: Emulator) -> None:
        loop = asyncio.get_running_loop()

        def hung_up() -> None:
            if not self._keeper.holds(child.key):  # then no exit code will come
                loop.call_soon(self._finish, agent, launch)

        launch = Launch(agent, child, ring, screen, self._services, hung_up)
        launch.pane.colours = self.colours
        child.on_exit = lambda: self._finish(agent, launch)
        if child.code is not None:
            child.on_exit()

    def _finish(self, agent: Agent, launch: Launch) -> None:
        if agent.launch is not launch:
            return
        launch.pane.catch_up()
        asked_for = not agent.readiness.running
        launch.close()
        self._keeper.release(launch.child.key)
        if asked_for:
            self._roster.update(agent, "agent_paused", lifecycle=Lifecycle.PAUSED)
        else:
            self._roster.update(
                agent, "agent_exited", lifecycle=Lifecycle.EXITED, exit_code=launch.child.code
            )
        self._services.bus.publish(ProcessEnded(agent))
        if agent.record.transient and not asked_for:
            self._roster.remove(agent)

    async def stop(self, agent: Agent) -> None:
        """End the process and its descendants. The caller holds `agent.changing`."""
        if launch := agent.launch:
            launch.observe(readiness.Ended())  # nothing more may be typed at it
            await asyncio.to_thread(end_tree, launch.pid)
            if self._keeper.holds(launch.child.key):
                await asyncio.wait([asyncio.ensure_future(launch.ended.wait())], timeout=5)
            self._finish(agent, launch)

    async def erase(self, agent: Agent) -> None:
        """Stop the agent and even the daemons that it left behind, and drop its private files."""
        await self.stop(agent)
        await asyncio.to_thread(end_tree, None, agent.secrets.token)
        await asyncio.to_thread(shutil.rmtree, agent.folder, ignore_errors=True)

    async def stop_all(self) -> None:
        async def stop_one(agent: Agent) -> None:
            async with agent.changing:
                await self.stop(agent)

        self._stopping = True
        await asyncio.gather(*map(stop_one, self._roster))
        self._keeper.close()

    def survey(self, agent: Agent) -> None:
        """Refresh the agent's project and branch, off the loop."""

        async def look() -> None:
            workspace = await asyncio.to_thread(Workspace.discover, agent.record.cwd)
            if workspace != agent.workspace:
                agent.workspace = workspace
                self._services.bus.publish(AgentChanged(agent))

        self._services.tasks.start(look())

    def _note_conversation(self, event: Observed) -> None:
        agent, evidence = event.agent, event.evidence
        if isinstance(evidence, ConversationChanged) and evidence.id != agent.record.conversation_id:
            self._roster.update(agent, "conversation_changed", conversation_id=evidence.id)
