"""Handlers of the `graph` commands."""

from tauwatch.common.dates import iso_time
from tauwatch.protocol.commands import graph as commands
from tauwatch.protocol.results.graph import EdgeView, TalkView, WatchRows
from tauwatch.runtime.agents import rights
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime

_TALK = """
    SELECT json_extract(record, '$.sender_id') AS sender, agent_id, count(*),
        max(json_extract(record, '$.created_at')) AS latest
    FROM messages WHERE sender IS NOT NULL GROUP BY sender, agent_id ORDER BY latest DESC
"""


def _watcher(runtime: Runtime, caller: Caller, reference: str) -> Agent:
    watcher = runtime.roster.find(reference)
    rights.check_own(caller, watcher.id, "change what another agent watches")
    return watcher


@handles(commands.GraphAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.GraphAdd) -> EdgeView:
    watcher = _watcher(runtime, caller, command.watcher)
    target = runtime.roster.find(command.target)
    return runtime.graph.view(runtime.graph.add(watcher, target, command.quiet))


@handles(commands.GraphRemove)
async def remove(runtime: Runtime, caller: Caller, command: commands.GraphRemove) -> EdgeView:
    watcher = _watcher(runtime, caller, command.watcher)
    target = runtime.roster.find(command.target)
    return runtime.graph.view(runtime.graph.remove(watcher, target))


@handles(commands.GraphList)
async def list_edges(runtime: Runtime, caller: Caller, command: commands.GraphList) -> list[EdgeView]:
    return [runtime.graph.view(edge) for edge in runtime.graph]


@handles(commands.GraphRows)
async def rows(runtime: Runtime, caller: Caller, command: commands.GraphRows) -> WatchRows:
    return runtime.graph.rows(runtime.roster.find(command.agent))


@handles(commands.GraphTalk)
async def talk(runtime: Runtime, caller: Caller, command: commands.GraphTalk) -> list[TalkView]:
    name_of = runtime.roster.name_of
    return [
        TalkView(name_of(sender) or sender, name_of(recipient) or recipient, count, iso_time(latest))
        for sender, recipient, count, latest in await runtime.services.journal.read(_TALK)
    ]
