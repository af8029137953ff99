"""Which journal events `agent watch` shows, and as what. Pure."""

from tauwatch.protocol.results.agents import WatchEvent
from tauwatch.protocol.results.messages import DeliveryState
from tauwatch.runtime.journal.journal import JournalEvent

_LONGEST_TEXT = 32 * 1024  # characters
_LIFECYCLE = ("agent_launched", "agent_paused", "agent_slept", "agent_exited")
_TURN_ENDS = {"done": "answered", "idle": "stopped", "error": "error"}
_Shown = tuple[str, str, str | None, str | None, str | None]  # kind, event, state, id, text


def _read(event: JournalEvent) -> _Shown | None:
    payload = event.payload
    match event.kind:
        case "input_state":
            return "status", "input", payload["state"], None, payload["ready_evidence"]
        case kind if kind in _LIFECYCLE:
            return "status", "lifecycle", payload["lifecycle"], None, None
        case "agent_deleted":
            return "status", "lifecycle", "deleted", None, None
        case "work_changed":
            return "status", "work", payload["work"]["status"], None, payload["work"]["title"]
        case "prompt_taken":
            return "transcript", "prompt", None, None, payload["text"]
        case "tool_called":
            return "transcript", "tool", None, None, payload["tool"]
        case "permission_asked":
            return "transcript", "permission", None, None, payload["summary"]
        case "turn_ended":
            return "transcript", "turn_end", _TURN_ENDS[payload["activity"]], None, payload["text"]
        case "message_sent":
            return "delivery", "message", DeliveryState.QUEUED, payload["id"], payload["text"]
        case "delivery_changed" if payload["event"] not in ("Began", "Withdrawn", "Moved", "TurnEnded"):
            text = payload.get("text") or payload.get("reason")
            return "delivery", "message", payload["state"], payload["message_id"], text
        case "request_made" | "request_settled":
            text = payload["reply"] or payload["reason"]
            return "delivery", "request", payload["status"], payload["id"], text
    return None


def shown(event: JournalEvent, cursor: str) -> WatchEvent | None:
    if (read := _read(event)) is None:
        return None
    kind, name, state, subject, text = read
    if text and len(text) > _LONGEST_TEXT:
        text = text[: _LONGEST_TEXT - 1] + "…"
    return WatchEvent(cursor=cursor, at=event.at, kind=kind, event=name, state=state, id=subject, text=text)
