"""`agent trace` as one OTLP/JSON export request, with OpenInference attributes.

An agent's span has the turns under it, and a turn has the model and tool calls that began during it.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tauwatch import __version__
from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.reports.performance import usage_of
from tauwatch.reports.snapshot import Snapshot, StoredAgent, StoredEvent
from tauwatch.reports.stats import TOKENS
from tauwatch.reports.timeline_entries import TimelineBuilder
from tauwatch.reports.writing import json_text, milliseconds, text_fields

_INTERNAL = 1
_OK = 1
_ERROR = 2
_MAX_EVENTS = 1000  # on one span; a further span takes the rest
_MAX_OPEN_TOOLS = 1000


def _hex_id(digits: int, *parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:digits]


def _nanoseconds(at: str) -> str:
    return str(milliseconds(at) * 10**6)


def _attributes(values: dict[str, Any]) -> list[dict[str, Any]]:
    def typed(value: Any) -> dict[str, Any]:
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"doubleValue" if isinstance(value, float) else "stringValue": value}

    return [{"key": key, "value": typed(value)} for key, value in values.items() if value is not None]


@dataclass
class _Span:
    """A span that is still being built."""

    key: object  # durable, and unique within its agent
    parent_id: str
    name: str
    kind: str
    start: str
    end: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)
    status: int = 0

    def add_event(self, event: StoredEvent) -> None:
        raw = {
            "tauwatch.event_id": event.id,
            "tauwatch.seq": event.seq,
            "tauwatch.payload": json_text(event.payload),
        }
        self.events.append(
            {"timeUnixNano": _nanoseconds(event.at), "name": event.kind, "attributes": _attributes(raw)}
        )
        self.end = event.at


class _SpanBuilder:
    """Turns one agent's events into spans, and yields each as it ends."""

    def __init__(self, snapshot: Snapshot, agent: StoredAgent, root: StoredAgent, is_full: bool) -> None:
        self._snapshot = snapshot
        self._agent = agent
        self._is_full = is_full
        self._trace_id = _hex_id(32, root.id)
        self._parent_id = "" if agent is root else _hex_id(16, agent.parent_id, "agent")
        self._own_id = _hex_id(16, agent.id, "agent")
        self._turn: _Span | None = None
        self._loose: _Span | None = None  # holds the events that no other span does
        self._tools: dict[str, _Span] = {}
        self._prompt: str | None = None

    def spans(self) -> Iterator[dict[str, Any]]:
        timeline = TimelineBuilder(self._snapshot, self._agent)
        agent = self._agent
        agent_span = _Span(
            "agent", self._parent_id, agent.name, "AGENT", "", attributes={"agent.name": agent.name}
        )
        for event in self._snapshot.events("WHERE agent_id = ? ORDER BY at, id", agent.id):
            agent_span.start = agent_span.start or event.at
            agent_span.end = event.at
            yield from map(self._encode, self._add_event(event, timeline.entry(event)))
        for span in (*self._tools.values(), self._turn, self._loose, agent_span):
            if span:
                yield self._encode(span)

    def _text(self, entry: TimelineEntry) -> Any:
        return text_fields(entry.text, self._is_full)["text"]

    def _child_span(self, event: StoredEvent, name: str, kind: str) -> _Span:
        parent_id = _hex_id(16, self._agent.id, self._turn.key) if self._turn else self._own_id
        return _Span(event.id, parent_id, name, kind, event.at)

    def _add_event(self, event: StoredEvent, entry: TimelineEntry | None) -> Iterator[_Span]:
        """Puts the event on one span, and yields those that are finished."""
        if entry and entry.kind in ("model_call", "tool_call"):
            yield from self._add_call(event, entry)
            return
        if entry and entry.kind == "tool_result" and (tool := self._tools.pop(entry.cause or "", None)):
            tool.add_event(event)
            tool.attributes["output.value"] = self._text(entry)
            tool.status = _ERROR if entry.status == "failed" else _OK
            yield tool
            return
        if entry and entry.kind == "prompt":
            self._prompt = self._text(entry)
        if event.kind == "turn_started":
            if self._turn:
                yield self._turn
            if self._loose:
                yield self._loose
            self._turn = None  # so that the new turn is not the old one's child
            self._loose = None
            self._turn = self._child_span(event, "turn", "CHAIN")
        yield from self._add_to_open_span(event)
        if entry and entry.kind == "turn_ended" and (turn := self._turn):
            turn.attributes |= {"input.value": self._prompt, "output.value": self._text(entry)}
            turn.end = event.at
            turn.status = {"answered": _OK, "failed": _ERROR}.get(entry.status or "", 0)
            yield turn
            if self._loose:
                yield self._loose
            self._turn = None
            self._loose = None
            self._prompt = None

    def _add_to_open_span(self, event: StoredEvent) -> Iterator[_Span]:
        if self._turn and len(self._turn.events) < _MAX_EVENTS:
            self._turn.add_event(event)
            return
        loose = self._loose or self._child_span(event, "events", "CHAIN")
        self._loose = loose
        loose.add_event(event)
        if len(loose.events) == _MAX_EVENTS:
            self._loose = None
            yield loose

    def _add_call(self, event: StoredEvent, entry: TimelineEntry) -> Iterator[_Span]:
        span = self._child_span(event, entry.name or "", "TOOL" if entry.kind == "tool_call" else "LLM")
        span.add_event(event)
        span.attributes["tauwatch.thread"] = entry.thread
        if entry.kind == "tool_call":
            span.attributes |= {
                "tool.name": entry.name,
                "tool.id": entry.ref,
                "input.value": self._text(entry),
            }
            self._tools[entry.ref or ""] = span
            if len(self._tools) > _MAX_OPEN_TOOLS:
                yield self._tools.pop(next(iter(self._tools)))
            return
        usage = usage_of(self._snapshot, self._agent, entry)
        uncached, cached, written, output = (usage[name] for name in TOKENS)
        span.attributes |= {
            "llm.model_name": entry.name,
            "llm.token_count.prompt": uncached + cached + written,
            "llm.token_count.prompt_details.cache_read": cached,
            "llm.token_count.prompt_details.cache_write": written,
            "llm.token_count.completion": output,
            "llm.token_count.total": uncached + cached + written + output,
            "llm.cost.total": usage["estimated_api_cost_dollars"],
            "tauwatch.effort": entry.status,
        }
        yield span

    def _encode(self, span: _Span) -> dict[str, Any]:
        common = {"openinference.span.kind": span.kind, "session.id": self._snapshot.session_id}
        return {
            "traceId": self._trace_id,
            "spanId": _hex_id(16, self._agent.id, span.key),
            **({"parentSpanId": span.parent_id} if span.parent_id else {}),
            "name": span.name,
            "kind": _INTERNAL,
            "startTimeUnixNano": _nanoseconds(span.start),
            "endTimeUnixNano": _nanoseconds(span.end),
            "attributes": _attributes(common | span.attributes),
            "events": span.events,
            "status": {"code": span.status},
        }


def spans(snapshot: Snapshot, agents: list[StoredAgent], is_full: bool) -> Iterator[str]:
    scope = {"scope": {"name": "tauwatch", "version": __version__}, "spans": []}
    resource = {"resource": {"attributes": _attributes({"service.name": "tauwatch"})}, "scopeSpans": [scope]}
    head, _, tail = json_text({"resourceSpans": [resource]}).rpartition("[]")
    yield head + "["
    every = (span for agent in agents for span in _SpanBuilder(snapshot, agent, agents[0], is_full).spans())
    for index, span in enumerate(every):
        separator = "," if index else ""
        yield separator + json_text(span)
    yield f"]{tail}\n"
