"""Codex tells most things twice, as a response item and as an event. Its input includes cached tokens."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tauwatch.runtime.providers.evidence import Entry, Said, ToolEnded, ToolStarted, Used
from tauwatch.runtime.providers.records.base import Context, Records, as_text, joined, time_of

_BOOKKEEPING = {
    *("dynamic_tools_updated", "inter_agent_communication", "inter_agent_communication_metadata"),
    *("compacted", "world_state", "security_risk_score", "realtime_item"),
}
_UNSPOKEN = ("message", "additional_tools", "agent_message", "compaction", "ghost_snapshot")


def _item(item: Any, at: float, context: Context) -> Iterator[Entry]:
    thread = context.get("thread")
    kind, key = item["type"], item.get("call_id") or item.get("id") or str(at)
    if kind == "message" and item["role"] == "assistant":
        yield Said(key, at, joined(item["content"]), False, thread)
    elif kind == "reasoning":
        yield Said(key, at, joined(item.get("content") or item["summary"]), True, thread)
    elif kind.endswith("_call"):
        given = next((item[name] for name in ("arguments", "input", "action") if name in item), "")
        yield ToolStarted(key, at, item.get("name", kind.removesuffix("_call")), as_text(given), thread)
    elif kind.endswith("_output"):
        yield ToolEnded(key, at, joined(item.get("output")), context.pop("has_failed", False), thread)
    elif kind not in _UNSPOKEN:
        raise LookupError


def _entries(row: Any, context: Context) -> Iterator[Entry]:
    payload, thread = row["payload"], context.get("thread")
    match row["type"]:
        case "response_item":
            yield from _item(payload, time_of(row), context)
        case "token_usage_record":
            usage = payload["usage"]
            cached, written = usage["cached_input_tokens"], usage.get("cache_write_input_tokens", 0)
            counts = usage["input_tokens"] - cached - written, cached, written, usage["output_tokens"]
            yield Used(
                payload["response_id"],
                payload["model"],
                time_of(row),
                *counts,
                effort=context.get("effort"),
                thread=thread,
            )
        case "session_meta":
            context.setdefault("thread", payload["id"] if payload.get("parent_thread_id") else None)
        case "turn_context":
            context["effort"] = payload.get("effort")
        case "event_msg":
            if (item := payload.get("item") or {}).get("kind") == "started" and item[
                "type"
            ] == "SubAgentActivity":
                context["unfound"] = [*context.get("unfound", ()), str(item["agent_thread_id"])]
            elif item.get("status") in ("failed", "declined"):  # which the output that follows does not say
                context["has_failed"] = True
        case kind if kind not in _BOOKKEEPING:
            raise LookupError


def _branches(path: Path, context: Context) -> list[Path]:
    """They are filed by the day on which they began."""
    root = path.parent.parent.parent.parent
    found = {
        each: list(root.glob(f"*/*/*/rollout-*-{glob.escape(each)}.jsonl"))
        for each in context.get("unfound", ())
    }
    context["unfound"] = [each for each, paths in found.items() if not paths]
    return [each for paths in found.values() for each in paths]


RECORDS = Records(_entries, _branches)
