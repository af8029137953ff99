"""Adds @HOST to the names and ids that come from another host, and splits it off again. Pure."""

from typing import Any

from msgspec.structs import replace

from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.inbox.item import Item

# The fields of results that hold an agent's name, or an id that a command takes.
_REFERENCES = {
    *("id", "name", "agent", "parent", "sender", "asker", "watcher", "target", "via", "watching"),
    *("message_id", "request_id", "next_message"),
}


def split(reference: str) -> tuple[str, str | None]:
    """Split NAME@HOST into what it is called there, and the host, which is None for this one."""
    there, _, host = reference.strip().rpartition("@")
    return (there, host) if there else (reference, None)


def result(value: Any, host: str) -> Any:
    if isinstance(value, list):
        return [result(each, host) for each in value]
    if not isinstance(value, dict):
        return value
    named = {
        key: f"{each}@{host}" if key in _REFERENCES and isinstance(each, str) else result(each, host)
        for key, each in value.items()
    }
    return named | ({"host": host} if "host" in value else {})


def summary(agent: AgentSummary, host: str) -> AgentSummary:
    view = agent.view
    parent = view.parent and f"{view.parent}@{host}"
    return replace(
        agent,
        view=replace(view, id=f"{view.id}@{host}", name=f"{view.name}@{host}", parent=parent, host=host),
        project=f"{host}:{agent.project}",
        root=f"{host}:{agent.root}",
        parent_id=agent.parent_id and f"{agent.parent_id}@{host}",
    )


def item(theirs: Item, host: str) -> Item:
    return replace(theirs, id=f"{theirs.id}@{host}", agent_id=f"{theirs.agent_id or 'session'}@{host}")
