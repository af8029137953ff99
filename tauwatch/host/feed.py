"""Sends news of this session's agents and Inbox to another host that follows it.

News that this session has from other hosts is never passed on.
"""

import asyncio
import contextlib
import functools
import secrets

import msgspec

from tauwatch.host.connection import Connection
from tauwatch.protocol import framing
from tauwatch.runtime.agents.events import Observed
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.handlers.overview import summarise
from tauwatch.runtime.hosts.news import AT_LEAST_EVERY, News
from tauwatch.runtime.hosts.peer import HostChanged
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.runtime import Runtime

_MIN_INTERVAL = 0.1


@functools.cache
def _process_token() -> str:
    return secrets.token_hex(8)


async def feed(connection: Connection, runtime: Runtime) -> None:
    """Send what has changed, again and again, until cancelled."""
    changed = asyncio.Event()
    is_read = asyncio.Event()
    is_read.set()

    def on_stall(stalled: bool) -> None:
        if stalled:
            is_read.clear()
        else:
            is_read.set()

    def on_event(event: object) -> None:
        if not isinstance(event, Observed | HostChanged):  # or two that follow each other would never rest
            changed.set()

    connection.on_stall = on_stall
    unsubscribe = runtime.services.bus.subscribe(object, on_event)
    sent_agents: dict[str, AgentSummary] = {}
    sent_items: dict[str, Item] = {}
    try:
        while await is_read.wait():
            changed.clear()
            agents = {agent.id: summarise(runtime, agent) for agent in runtime.roster}
            items = {item.id: item for item in runtime.inbox.open_items()}
            news = News(
                order=list(agents),
                agents=[each for key, each in agents.items() if sent_agents.get(key) != each],
                items=[each for key, each in items.items() if sent_items.get(key) is not each],
                closed=list(sent_items.keys() - items.keys()),
                process=_process_token(),
            )
            connection.send(framing.frame(framing.FOLLOW, msgspec.json.encode(news)))
            sent_agents = agents
            sent_items = items
            await asyncio.sleep(_MIN_INTERVAL)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), AT_LEAST_EVERY)
    finally:
        unsubscribe()
