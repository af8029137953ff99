"""`agent export chat`: what people asked of an agent, and what it answered them."""

from collections.abc import Iterator
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, safe_text
from tauwatch.protocol.commands.reports import AgentExportChat
from tauwatch.reports.snapshot import Snapshot, StoredAgent
from tauwatch.reports.timeline_entries import PERSON, entries_of
from tauwatch.reports.writing import SCHEMA_VERSION, json_line, toon, toon_table, well_formed

_CHAT_EVENTS = (
    "WHERE agent_id = ? AND kind IN ('prompt_taken', 'delivery_changed', 'turn_ended') ORDER BY seq"
)


def _messages(snapshot: Snapshot, agent: StoredAgent) -> Iterator[dict[str, str]]:
    """The chat's messages. An answer is left out if the latest prompt was another agent's or tauwatch's."""
    first = snapshot.events("WHERE agent_id = ? AND seq = 1", agent.id)
    is_for_a_person = any(each.kind == "agent_created" for each in first)  # or a prompt may have been pruned
    for entry in entries_of(snapshot, agent, snapshot.events(_CHAT_EVENTS, agent.id)):
        if entry.kind in ("prompt", "command"):
            is_for_a_person = (entry.kind, entry.peer) == ("prompt", PERSON)
        role = "user" if entry.kind == "prompt" else "assistant" if entry.status == "answered" else None
        if role and is_for_a_person and entry.text.strip():
            yield {"role": role, "at": entry.at, "text": well_formed(entry.text)}


def _markdown(header: dict[str, Any], messages: Iterator[dict[str, str]]) -> Iterator[str]:
    yield f"# Chat with {header['agent']}\n\n"
    for name in ("session_id", "agent_id", "provider", "models", "directory"):
        if header[name]:
            yield f"- {name.replace('_', ' ').capitalize()}: {one_line(header[name], 4096)}\n"
    for message in messages:
        text = safe_text(message["text"]).rstrip()
        yield f"\n## {message['role'].capitalize()}, {message['at']}\n\n{text}\n"


def export(snapshot: Snapshot, command: AgentExportChat) -> Iterator[str]:
    if command.markdown + command.toons + command.jsonl > 1:
        raise Failure("bad_usage", "A chat has one format.", "Use one of --markdown, --toons and --json.")
    agent = snapshot.agent(command.agent)
    snapshot.validate()
    models = snapshot.rows("SELECT DISTINCT model FROM spend WHERE hour = '' AND agent_id = ?", (agent.id,))
    header = {
        "schema_version": SCHEMA_VERSION,
        "session_id": snapshot.session_id,
        "agent": agent.name,
        "agent_id": agent.id,
        "provider": agent.provider,
        "models": ", ".join(model for (model,) in models) or agent.model,
        "directory": well_formed(agent.cwd),
    }
    if command.toons:
        count = sum(1 for _ in _messages(snapshot, agent))
        yield toon(header)
        yield from toon_table("messages", count, _messages(snapshot, agent))
    elif command.jsonl:
        yield json_line(header)
        yield from map(json_line, _messages(snapshot, agent))
    else:
        yield from _markdown(header, _messages(snapshot, agent))
