"""The handler of `agent metrics`."""

import asyncio
import contextlib
from typing import cast

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentMeasure
from tauwatch.protocol.results.agents import AgentMetrics
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.load import LoadMeter
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.hosts import routing
from tauwatch.runtime.hosts.peer import Peer
from tauwatch.runtime.runtime import Runtime

_SAMPLED_FOR = 0.5  # seconds
_HOST_ANSWERS_WITHIN = 10
_TURNS = "SELECT agent_id, sum(count) FROM counts WHERE kind = 'turn_started' GROUP BY agent_id"


async def _measured(runtime: Runtime, agents: list[Agent]) -> list[AgentMetrics]:
    pids = {agent.id: agent.launch.pid for agent in agents if agent.launch}
    meter = LoadMeter()
    loads = {}
    if pids:
        await asyncio.to_thread(meter.sample, pids)
        await asyncio.sleep(_SAMPLED_FOR)
        loads = await asyncio.to_thread(meter.sample, pids)
    turns = {row[0]: row[1] for row in await runtime.services.journal.read(_TURNS)}

    def metrics(agent: Agent) -> AgentMetrics:
        count = turns.get(agent.id, 0)
        load = loads.get(agent.id)
        if load is None or load.age is None:
            return AgentMetrics(agent.name, turns=count)
        return AgentMetrics(agent.name, round(load.cpu or 0.0, 1), load.memory, int(load.age), count)

    return list(map(metrics, agents))


async def _of_host(runtime: Runtime, peer: Peer, caller: Caller) -> list[AgentMetrics]:
    """A host that is down, or too old to know the command, still has a row for each of its agents."""
    if peer.link:
        with contextlib.suppress(Failure, TimeoutError):
            async with asyncio.timeout(_HOST_ANSWERS_WITHIN):
                found = await routing.forward(runtime.hosts, peer.name, AgentMeasure(local=True), caller)
                return cast(list[AgentMetrics], found)
    return [AgentMetrics(each.view.name) for each in peer.agents.values()]


@handles(AgentMeasure)
async def measure(runtime: Runtime, caller: Caller, command: AgentMeasure) -> object:
    if command.agent is not None:
        return (await _measured(runtime, [runtime.roster.find(command.agent)]))[0]
    peers = [] if caller.is_agent or command.local else list(runtime.hosts)
    parts = await asyncio.gather(
        _measured(runtime, list(runtime.roster)), *(_of_host(runtime, peer, caller) for peer in peers)
    )
    return [each for part in parts for each in part]
