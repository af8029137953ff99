"""Starts and stops agents' processes."""

import asyncio
import os
import shutil

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.agents import environment, readiness
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import (
    AgentChanged,
    KeeperLost,
    LaunchPrepared,
    Observed,
    ProcessEnded,
    TurnFinished,
    WorkspaceChanged,
)
from tauwatch.runtime.agents.keeper_link import KeeperLink, KeptProcess
from tauwatch.runtime.agents.launch import Launch
from tauwatch.runtime.agents.launch_command import CommandBuilder, LaunchCommand, LaunchFiles
from tauwatch.runtime.agents.progress import Progress
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.spool import Spool
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.process_tree import carries, end_tree
from tauwatch.runtime.providers.evidence import (
    Evidence,
)
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.known_colours import KnownColours
from tauwatch.runtime.terminal.last_screen import save_last_screen
from tauwatch.runtime.terminal.pane import Pane
from tauwatch.runtime.terminal.ring import Ring

DEFAULT_SIZE = (120, 40)


class _Publisher:
    """Publishes what a launch finds out, as events about its agent."""

    def __init__(self, agent: Agent, bus: Bus) -> None:
        self._agent = agent
        self._bus = bus

    def observed(self, evidence: Evidence) -> None:
        self._bus.publish(Observed(self._agent, evidence))

    def turn_finished(self, outcome: TurnOutcome) -> None:
        self._bus.publish(TurnFinished(self._agent, outcome))

    def changed(self) -> None:
        self._bus.publish(AgentChanged(self._agent))


def key_of(agent: Agent, generation: int) -> str:
    """The name of one launch, for the keeper and for its files."""
    return f"{agent.id}.{generation}"


class Launcher:
    """Has the keeper spawn each launch, and records how it ends."""

    def __init__(self, services: Services, roster: Roster, library: LaunchFiles) -> None:
        self._services = services
        self._roster = roster
        self.prepare = CommandBuilder(services, library).build
        self.keeper = KeeperLink(services.directory, lambda: services.bus.publish(KeeperLost()))
        self.files = services.directory / "agents"
        self.spools = services.directory / "hooks"
        for directory in (self.files, self.spools):
            directory.mkdir(mode=0o700, exist_ok=True)
        self._stopping = False
        self.colours = KnownColours(services.directory)
        environment.install_command(services.directory)
        services.bus.subscribe(TurnFinished, lambda event: self.refresh_workspace(event.agent))

    @property
    def unkept(self) -> list[Agent]:
        """Live agents whose keeper has died. Only this process holds their terminals."""
        return [each for each in self._roster if each.launch and not self.keeper.holds(each.launch.child.key)]

    async def start(self, agent: Agent, start: LaunchCommand, *, fresh: bool = False) -> None:
        """Launch a new agent, or one that has stopped. The caller holds `agent.changing`."""
        generation = agent.record.generation + 1
        earlier = agent.screen
        size = (earlier.emulator.columns, earlier.emulator.lines) if earlier else DEFAULT_SIZE
        key = key_of(agent, generation)
        if agent.stray_pid and carries(agent.stray_pid, agent.secrets.token):
            await asyncio.to_thread(end_tree, agent.stray_pid)
        ring = Ring(self.files / key)
        child = None
        try:
            child = await self.keeper.spawn(key, start.argv, start.cwd, start.environment, size)
            if self._stopping:
                raise Failure("no_session", "The session is stopping.")
            if self._roster.get(agent.id) is None:
                self._roster.add(agent)
        except Failure:
            ring.discard()
            if child:
                os.close(child.fd)
                self.keeper.release(key)
            raise
        agent.provider = start.provider
        durable = self._roster.update(
            agent,
            "agent_launched",
            generation=generation,
            lifecycle=Lifecycle.LIVE,
            exit_code=None,
            was_cut_off=False,
            sleeps=False,
            is_on_trial=agent.record.is_on_trial or agent.record.sleeps,
            forks=None if fresh else agent.record.conversation_to_fork,
            conversation_id=None if fresh else agent.record.resumable_conversation,
            launched_in=agent.record.cwd,
            last_directory=None if start.cwd == agent.record.cwd else start.cwd,
            definition=start.provider.definition,
        )
        launch = self.begin(agent, child, ring, self.new_screen(size))
        launch.driver.output_read(b"")
        self.notice_exit(agent, launch)
        if earlier and earlier.sized_by and agent.pane:
            agent.pane.fit(earlier.sized_by, *size)
        self.refresh_workspace(agent)
        self._services.bus.publish(LaunchPrepared(agent, start.skills_left_out, start.missing))
        await durable

    def new_screen(self, size: tuple[int, int]) -> Emulator:
        return Emulator(*size, scrollback=self._services.settings.current.terminal.scrollback)

    def begin(
        self, agent: Agent, child: KeptProcess, ring: Ring, screen: Emulator, earlier: Progress | None = None
    ) -> Launch:
        """Start following a process, whether it is new or adopted."""
        loop = asyncio.get_running_loop()

        def hung_up() -> None:
            if not self.keeper.holds(child.key):  # then no exit code will come
                loop.call_soon(self._finish, agent, launch)

        pane = Pane(child.fd, ring, screen, hung_up, self._services.pacing)
        pane.colours = self.colours.palette
        spool = Spool(self.spools / child.key, earlier.hooks if earlier else ())
        publisher = _Publisher(agent, self._services.bus)
        agent.is_stopped = False
        agent.forget_last_screen()
        launch = Launch(agent, child, pane, spool, self._services, publisher, earlier)
        return launch

    def notice_exit(self, agent: Agent, launch: Launch) -> None:
        """Finish the launch when its process exits, or now if it already has."""
        launch.child.on_exit = lambda: self._finish(agent, launch)
        if launch.child.code is not None:
            launch.child.on_exit()

    def _finish(self, agent: Agent, launch: Launch) -> None:
        if agent.launch is not launch:
            return
        launch.hook(b"")  # its last output and its last hooks
        asked_for = not agent.readiness.running
        launch.close()
        if asked_for or agent.record.sleeps:
            durable = self.note_stopped(agent, was_cut_off=self._stopping)
        elif agent.record.is_on_trial:  # its task and its requests wait, as they did before
            save_last_screen(agent.folder, launch.pane.emulator)
            durable = self._roster.update(
                agent, "agent_paused", lifecycle=Lifecycle.PAUSED, exit_code=launch.child.code
            )
        else:
            save_last_screen(agent.folder, launch.pane.emulator)
            durable = self._roster.update(
                agent, "agent_exited", lifecycle=Lifecycle.EXITED, exit_code=launch.child.code
            )
        # Until that is stored, only the keeper knows how the process ended.
        durable.add_done_callback(lambda _: self.keeper.release(launch.child.key))
        self._services.bus.publish(ProcessEnded(agent))
        if agent.record.transient and agent.record.lifecycle is Lifecycle.EXITED:
            self._roster.remove(agent)

    def note_stopped(self, agent: Agent, *, was_cut_off: bool) -> asyncio.Future[None]:
        """Store that the agent is paused, or asleep if it was to be."""
        agent.is_stopped = True
        if agent.record.sleeps:
            return self._roster.update(agent, "agent_slept", lifecycle=Lifecycle.ASLEEP)
        return self._roster.update(agent, "agent_paused", lifecycle=Lifecycle.PAUSED, was_cut_off=was_cut_off)

    async def stop(self, agent: Agent) -> None:
        """End the process and its descendants. The caller holds `agent.changing`."""
        if launch := agent.launch:
            save_last_screen(agent.folder, launch.pane.emulator)  # some clear it as they end
            agent.is_stopped = True
            launch.observe(readiness.Ended())  # nothing more may be typed at it
            await asyncio.to_thread(end_tree, launch.pid)
            if self.keeper.holds(launch.child.key):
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
        await self._services.journal.settled()
        self.keeper.close()

    def refresh_workspace(self, agent: Agent) -> None:
        """Refresh the agent's project and branch, off the loop."""

        async def look() -> None:
            workspace = await asyncio.to_thread(Workspace.discover, agent.record.cwd)
            if workspace != agent.workspace:
                agent.workspace = workspace
                self._services.bus.publish(WorkspaceChanged(agent))

        self._services.tasks.start(look())
