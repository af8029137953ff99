"""The agents as the UI sees them, here and on other hosts."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import cast

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.messages import MessageList
from tauwatch.protocol.results.machines import HostView
from tauwatch.protocol.results.messages import DeliveryView
from tauwatch.runtime.agents.load import Load, LoadMeter
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.overview import summaries
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Palette


class AgentsView:
    def __init__(
        self, runtime: Runtime, caller: Caller, execute: Callable[[Command], Awaitable[object]]
    ) -> None:
        self._runtime = runtime
        self._caller = caller
        self._execute = execute

    def listed(self) -> list[AgentSummary]:
        """Every agent, in sidebar order: each project's agents together."""
        return [] if self._caller.inbox_only else summaries(self._runtime)

    def hosts(self) -> list[HostView]:
        return [peer.view for peer in self._runtime.hosts]

    def may_appear(self, agent_id: str) -> bool:
        """Whether it is of a host that has yet to say which agents it has."""
        return any(
            peer.name == naming.split(agent_id)[1] and not peer.has_been_up for peer in self._runtime.hosts
        )

    def find(self, reference: str) -> str:
        """The id of the agent with this name, @name or id."""
        remote = self._runtime.hosts.agent(reference)
        return remote.view.id if remote else self._runtime.roster.find(reference).id

    def pane(self, agent_id: str) -> Display | None:
        if self._caller.inbox_only:
            return None
        agent = self._runtime.roster.get(agent_id)
        return agent.screen if agent else self._runtime.hosts.mirror(agent_id)

    def name_of(self, agent_id: str) -> str | None:
        return (
            self._runtime.hosts.name_of(agent_id)
            if "@" in agent_id
            else self._runtime.roster.name_of(agent_id)
        )

    async def loads(self, meter: LoadMeter) -> dict[str, Load]:
        pids = {agent.id: agent.launch.pid for agent in self._runtime.roster if agent.launch}
        return await asyncio.to_thread(meter.sample, pids)

    async def recent_messages(self, agent_id: str, most: int) -> list[DeliveryView]:
        """The `most` latest that have left the queue, then the queue in its order."""
        listed = cast(list[DeliveryView], await self._execute(MessageList(agent_id, latest=most)))
        return sorted(listed, key=lambda each: each.queue_position or 0)

    def offer_colours(self, colours: Palette) -> None:
        """Programs that ask for the terminal's colours are told these from now on."""
        if self._caller.inbox_only:
            return
        self._runtime.launcher.colours.remember(colours)
        for agent in self._runtime.roster:
            if agent.pane:
                agent.pane.colours = colours
