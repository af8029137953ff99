"""`agent trace` with figures only: no prompt, answer, argument or output."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.reports.snapshot import Snapshot, StoredAgent
from tauwatch.reports.stats import TOKENS, Tally, agent_fields
from tauwatch.reports.timeline_entries import entries_of
from tauwatch.reports.writing import SCHEMA_VERSION, dollars, json_line, milliseconds

_INTERVALS = {"turn_ended": "turn", "tool_result": "tool", "waited": "wait"}


def usage_of(snapshot: Snapshot, agent: StoredAgent, entry: TimelineEntry) -> dict[str, Any]:
    """The tokens and cost of the model call that `entry` stands for."""
    spend = snapshot.record("usage", f"{agent.id} {entry.ref}")
    counts = (spend["call"][name] for name in ("uncached", "cached", "cache_written", "output"))
    cost = {"picodollars": spend["picodollars"], "estimated_api_cost_dollars": dollars(spend["picodollars"])}
    return dict(zip(TOKENS, counts, strict=True)) | cost


def _record(snapshot: Snapshot, agent: StoredAgent, entry: TimelineEntry) -> dict[str, Any] | None:
    if entry.kind == "model_call":
        call = {"model": entry.name, "effort": entry.status, "thread": entry.thread}
        return {"kind": "usage", "at": entry.at, **call, **usage_of(snapshot, agent, entry)}
    if entry.kind == "turn_started":
        return {"kind": "turn_started", "at": entry.at, "id": entry.ref}
    if entry.kind not in _INTERVALS:
        return None
    start = (
        None if entry.duration_ms is None else iso_time((milliseconds(entry.at) - entry.duration_ms) / 1000)
    )
    times = {"started_at": start, "at": entry.at, "duration_ms": entry.duration_ms}
    return {
        "kind": _INTERVALS[entry.kind],
        **times,
        "id": entry.cause,
        "name": entry.name,
        "status": entry.status,
    }


def records(snapshot: Snapshot, agents: list[StoredAgent]) -> Iterator[str]:
    yield json_line({"kind": "trace", "schema_version": SCHEMA_VERSION, "session_id": snapshot.session_id})
    for agent in agents:
        spent = Counter({f"{name}_ms": 0 for name in _INTERVALS.values()})
        for entry in entries_of(snapshot, agent):
            if record := _record(snapshot, agent, entry):
                if entry.kind in _INTERVALS:
                    spent[f"{record['kind']}_ms"] += entry.duration_ms or 0
                yield json_line({"agent": agent.name} | record)
        tally = Tally().add(snapshot, agent)
        summary = {"complete": not any(count for *_, count in tally.gaps()), **spent, **tally.figures()}
        yield json_line({"agent": agent.name, "kind": "summary", **agent_fields(snapshot, agent), **summary})
