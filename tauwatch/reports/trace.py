"""`agent trace` as a timeline, or as the events themselves."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from tauwatch.reports.snapshot import Snapshot, StoredAgent, StoredEvent
from tauwatch.reports.stats import agent_fields
from tauwatch.reports.timeline_entries import merged_entries
from tauwatch.reports.writing import SCHEMA_VERSION, json_line, milliseconds, text_fields, toon, toon_table


def _header(snapshot: Snapshot, agents: list[StoredAgent], is_full: bool) -> dict[str, Any]:
    first = next(merged_entries(snapshot, agents), None)
    return {
        "schema_version": SCHEMA_VERSION,
        "session_id": snapshot.session_id,
        "mode": "full" if is_full else "lite",
        "started_at": first.at if first else None,
        "agents": [agent_fields(snapshot, agent) for agent in agents],
    }


def _rows(snapshot: Snapshot, agents: list[StoredAgent], is_full: bool) -> Iterator[dict[str, Any]]:
    start = None
    for entry in merged_entries(snapshot, agents):
        moment = milliseconds(entry.at)
        start = moment if start is None else start
        yield {"offset_ms": moment - start} | msgspec.structs.asdict(entry) | text_fields(entry.text, is_full)


def as_jsonl(snapshot: Snapshot, agents: list[StoredAgent], is_full: bool) -> Iterator[str]:
    yield json_line({"kind": "trace", **_header(snapshot, agents, is_full)})
    yield from map(json_line, _rows(snapshot, agents, is_full))


def as_toon(snapshot: Snapshot, agents: list[StoredAgent], is_full: bool) -> Iterator[str]:
    count = sum(1 for _ in merged_entries(snapshot, agents))  # a table starts with its length
    yield toon(_header(snapshot, agents, is_full))
    yield from toon_table("timeline", count, _rows(snapshot, agents, is_full))


def raw(snapshot: Snapshot, agents: list[StoredAgent]) -> Iterator[str]:
    """The agents' events as they are stored, one JSON object a line."""
    # Without the plus, SQLite would use the index and then sort.
    where = "WHERE +agent_id IN (SELECT value FROM json_each(?)) ORDER BY id"
    events: Iterator[StoredEvent] = snapshot.events(where, json.dumps([agent.id for agent in agents]))
    return (json_line(event._asdict()) for event in events)
