"""Turns an agent's journal events into timeline entries: what it was told, thought and did, in order."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any

from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.reports.snapshot import Snapshot, StoredAgent, StoredEvent
from tauwatch.reports.writing import milliseconds

PERSON = "person"
_SENT_BY = """
    INDEXED BY events_by_sender WHERE kind IN ('message_sent', 'request_settled')
    AND coalesce(json_extract(payload, '$.sender_id'), json_extract(payload, '$.asker_id')) = ?1
    AND agent_id <> ?1
"""
_TURN_ENDS = {"done": "answered", "idle": "stopped", "error": "failed"}
_RECEIPTS = ("Written", "Abandoned", "Refused", "Cancelled", "Requeued")
_TAKEN = ("TurnStarted", "Quoted")
_MAX_OPEN_CALLS = 10_000

Fields = dict[str, Any]


def events_of(
    snapshot: Snapshot, agent: StoredAgent, span: str = "", *bounds: object
) -> Iterator[StoredEvent]:
    """An agent's own events, with the messages that it sent and the replies that it got.

    `span` is an SQL condition that narrows them.
    """
    own = snapshot.events(f"WHERE agent_id = ?1 {span} ORDER BY at, id", agent.id, *bounds)
    sent = snapshot.events(f"{_SENT_BY} {span} ORDER BY at, id", agent.id, *bounds)
    return heapq.merge(own, sent, key=lambda event: (event.at, event.id))


class TimelineBuilder:
    """Turns one agent's events into timeline entries, one at a time.

    Give it events in order of time. A link between entries is always an id that was recorded.
    """

    def __init__(self, snapshot: Snapshot, agent: StoredAgent) -> None:
        self._snapshot = snapshot
        self._agent = agent
        self._calls: dict[str, tuple[str, str]] = {}  # the name and time of each that has no result yet
        self._turn: StoredEvent | None = None
        self._blocked: StoredEvent | None = None

    def entry(self, event: StoredEvent) -> TimelineEntry | None:
        fields = self._own(event) if event.agent_id == self._agent.id else self._from_other_agent(event)
        return (
            TimelineEntry(event=event.id, at=event.at, agent=self._agent.name, **fields) if fields else None
        )

    def _own(self, event: StoredEvent) -> Fields | None:
        payload = event.payload
        match event.kind:
            case "agent_created":
                parent = payload.get("parent_id")
                return {
                    "kind": "spawned",
                    "ref": payload["id"],
                    "cause": parent,
                    "peer": self._peer_name(parent),
                }
            case "agent_launched" | "agent_paused" | "agent_slept" | "agent_exited" | "agent_deleted":
                return {"kind": "process", "status": event.kind.removeprefix("agent_")}
            case "turn_started" | "turn_ended" | "input_state":
                return self._progress(event)
            case "assistant_said" | "assistant_reasoned":
                kind = "reasoning" if payload["is_reasoning"] else "prose"
                return {"kind": kind, "text": payload["text"], "thread": payload["thread"]}
            case "tool_started" | "tool_ended":
                return self._tool(event) | {"thread": payload["thread"]}
            case "model_called":
                return self._model_call(payload)
            case "inbox_posted" | "inbox_closed" | "approval_decided" | "permission_decided":
                return self._item(event)
            case "rule_used":
                rule = {"cause": payload["rule_id"], "peer": "a rule", "text": payload["scope"]["command"]}
                return {"kind": "decision", "status": "allow", **rule}
        return self._message(event)

    def _peer_name(self, agent_id: str | None, label: str | None = None) -> str:
        name = self._snapshot.name_of(agent_id)
        return f"@{name}" if name else label or PERSON

    def _progress(self, event: StoredEvent) -> Fields | None:
        if event.kind == "turn_started":
            self._turn = event
            return {"kind": "turn_started", "ref": f"t.{event.id}"}
        if event.kind == "turn_ended":
            began = self._turn
            self._turn = None
            status = _TURN_ENDS[event.payload["activity"]]
            text = event.payload["text"] or ""
            links = {"cause": f"t.{began.id}", "duration_ms": _between(began.at, event.at)} if began else {}
            return {"kind": "turn_ended", "status": status, "text": text, **links}
        began = self._blocked
        self._blocked = event if event.payload["state"] == "action_required" else None
        return {"kind": "waited", "duration_ms": _between(began.at, event.at)} if began else None

    def _tool(self, event: StoredEvent) -> Fields:
        payload = event.payload
        if event.kind == "tool_started":
            if len(self._calls) == _MAX_OPEN_CALLS:
                del self._calls[next(iter(self._calls))]
            self._calls[payload["id"]] = payload["name"], event.at
            return {
                "kind": "tool_call",
                "ref": payload["id"],
                "name": payload["name"],
                "text": payload["input"],
            }
        name, began = self._calls.pop(payload["id"], (None, None))
        result = {
            "name": name,
            "status": "failed" if payload["failed"] else "returned",
            "text": payload["output"],
        }
        return {
            "kind": "tool_result",
            "cause": payload["id"],
            "duration_ms": began and _between(began, event.at),
            **result,
        }

    def _model_call(self, payload: Any) -> Fields | None:
        call = payload["call"]
        if self._snapshot.record("usage", f"{self._agent.id} {call['id']}") != payload:
            return None  # a later event corrects it
        fields = {
            "ref": call["id"],
            "name": call["model"],
            "status": call.get("effort"),
            "thread": call.get("thread"),
        }
        return {"kind": "model_call", **fields}

    def _item(self, event: StoredEvent) -> Fields | None:
        payload = event.payload
        item = self._snapshot.record("inbox", payload["id"]) or payload
        if (
            item.get("kind") not in ("approval", "action_needed", "update")
            or item["evidence_source"] == "delivery"
        ):
            return None
        if event.kind == "inbox_posted":
            kind = "notice" if item["kind"] == "update" else "approval_asked"
            more = (each for each in (item.get("action"), item["body"]) if each and each not in item["title"])
            text = "\n".join((item["title"], *more))
            return {"kind": kind, "ref": item["id"], "text": text}
        if item["kind"] == "update":
            return None
        status = payload.get("choice") or {"resolved": "closed in the terminal"}.get(
            payload["status"], payload["status"]
        )
        by = payload.get("device") and f"device {payload['device']}"
        peer = by or (PERSON if payload["status"] in ("decided", "dismissed") else None)
        waited = max(milliseconds(event.at) - round(item["created_at"] * 1000), 0)
        return {
            "kind": "decision",
            "cause": item["id"],
            "status": status,
            "peer": peer,
            "text": item["title"],
            "duration_ms": waited,
        }

    def _message(self, event: StoredEvent) -> Fields | None:
        payload = event.payload
        match event.kind:
            case "message_sent":
                peer = self._peer_name(payload.get("sender_id"), payload.get("label"))
                return {
                    "kind": "message_received",
                    "ref": payload["id"],
                    "cause": payload.get("request_id"),
                    "peer": peer,
                    "text": payload["text"],
                }
            case "prompt_taken" if not self._is_receipt(event):
                return {"kind": "prompt", "peer": PERSON, "status": "typed", "text": payload["text"]}
            case "delivery_changed" if payload["phase"] == "in_turn":
                message = self._snapshot.record("messages", payload["message_id"])
                peer = (
                    self._peer_name(message.get("sender_id"), message.get("label")) if message else "unknown"
                )
                kind = "command" if message.get("as_command") else "prompt"
                return {
                    "kind": kind,
                    "cause": payload["message_id"],
                    "peer": peer,
                    "status": payload["state"],
                    "text": message.get("text", ""),
                }
            case "delivery_changed" if payload["event"] in _RECEIPTS:
                return {
                    "kind": "receipt",
                    "cause": payload["message_id"],
                    "status": payload["state"],
                    "name": payload.get("reason"),
                }
            case "request_settled":
                return self._reply("reply_sent", payload, payload["asker_id"])
        return None

    def _is_receipt(self, prompt: StoredEvent) -> bool:
        """Whether a prompt was a message that tauwatch delivered.

        A message's receipt is recorded straight after the prompt that it rests on.
        """
        following = self._snapshot.events("WHERE agent_id = ? AND seq = ?", prompt.agent_id, prompt.seq + 1)
        return any(each.kind == "delivery_changed" and each.payload["event"] in _TAKEN for each in following)

    def _reply(self, kind: str, request: Any, peer_id: str | None) -> Fields:
        fields = {"cause": request["id"], "status": request["status"], "text": request["reply"] or ""}
        return {
            "kind": kind if request["reply"] else "request_ended",
            "peer": self._peer_name(peer_id),
            **fields,
        }

    def _from_other_agent(self, event: StoredEvent) -> Fields:
        payload = event.payload
        if event.kind == "request_settled":
            return self._reply("reply_received", payload, event.agent_id)
        links = {"ref": payload["id"], "cause": payload.get("request_id")}
        return {
            "kind": "message_sent",
            "peer": self._peer_name(event.agent_id),
            "text": payload["text"],
            **links,
        }


def _between(start: str, end: str) -> int:
    return max(milliseconds(end) - milliseconds(start), 0)


def entries_of(
    snapshot: Snapshot, agent: StoredAgent, events: Iterable[StoredEvent] | None = None
) -> Iterator[TimelineEntry]:
    """An agent's timeline, made from `events` or else from all of its events."""
    entry = TimelineBuilder(snapshot, agent).entry
    return filter(None, map(entry, events_of(snapshot, agent) if events is None else events))


def merged_entries(snapshot: Snapshot, agents: list[StoredAgent]) -> Iterator[TimelineEntry]:
    """The timelines of several agents as one, in order of time."""
    return heapq.merge(
        *(entries_of(snapshot, agent) for agent in agents), key=lambda entry: (entry.at, entry.event)
    )
