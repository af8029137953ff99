"""Reads Codex's transcript: its usage and tool calls, its last turn, its settings and its plan.

It records most things twice, as a response item and as an event. Its count of input includes cached tokens.
"""

import contextlib
import glob
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    Activity,
    Cause,
    Entry,
    Finding,
    GaugeReading,
    Said,
    SubagentSeen,
    ToolEnded,
    ToolStarted,
    TurnError,
    Used,
    Window,
)
from tauwatch.runtime.providers.transcript import (
    UNKNOWN_FORM,
    Context,
    Ending,
    LastTurn,
    RecordedPrompt,
    Records,
    as_text,
    joined,
    latest_rows,
    time_of,
)

_BOOKKEEPING = {
    *("dynamic_tools_updated", "inter_agent_communication", "inter_agent_communication_metadata"),
    *("compacted", "world_state", "security_risk_score", "realtime_item"),
}
_UNITS = (("d", 24 * 60), ("h", 60), ("m", 1))
_PASSING = ("internal_server_error", "server_overloaded")
_UNSPOKEN = ("message", "additional_tools", "agent_message", "compaction", "ghost_snapshot")


def _item(item: Any, at: float, context: Context) -> Iterator[Entry]:
    thread = context.get("thread")
    kind = item["type"]
    key = item.get("call_id") or item.get("id") or str(at)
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


def _window_name(minutes: int | None, otherwise: str) -> str:
    if not minutes:
        return otherwise
    return next(f"{minutes // size}{unit}" for unit, size in _UNITS if minutes % size == 0)


def _plan(token_count: Any) -> tuple[Window, ...]:
    limits = token_count.get("rate_limits") or {}
    return tuple(
        Window(
            _window_name(window.get("window_minutes"), key), window["used_percent"], window.get("resets_at")
        )
        for key in ("primary", "secondary")
        if (window := limits.get(key))
    )


def _gauges(token_count: Any, context: Context) -> GaugeReading:
    if context.get("thread") or not (info := token_count.get("info")):
        return GaugeReading(plan=_plan(token_count))
    used = info["last_token_usage"]["total_tokens"]
    return GaugeReading(context.get("model"), used, info.get("model_context_window"), _plan(token_count))


def _entries(row: Any, context: Context) -> Iterator[Finding]:
    payload = row["payload"]
    thread = context.get("thread")
    match row["type"]:
        case "response_item":
            yield from _item(payload, time_of(row), context)
        case "token_usage_record":
            usage = payload["usage"]
            cached = usage["cached_input_tokens"]
            written = usage.get("cache_write_input_tokens", 0)
            counts = usage["input_tokens"] - cached - written, cached, written, usage["output_tokens"]
            yield Used(
                payload["response_id"],
                payload["model"],
                time_of(row),
                *counts,
                effort=context.get("effort"),
                thread=thread,
                is_fast=context.get("is_fast", False),
            )
        case "session_meta":
            context.setdefault("thread", payload["id"] if payload.get("parent_thread_id") else None)
            context.setdefault("task", str(payload.get("agent_path") or "").rpartition("/")[2])
        case "event_msg" if thread and payload.get("type") in (
            "task_started",
            "task_complete",
            "turn_aborted",
        ):
            is_running = payload["type"] == "task_started"
            yield SubagentSeen(thread, time_of(row), is_running, context.get("task", ""), is_background=True)
        case "turn_context":
            context["effort"] = payload.get("effort")
            context["model"] = payload.get("model")
        case "event_msg" if payload.get("type") == "thread_settings_applied":
            context["is_fast"] = payload["thread_settings"].get("service_tier") in ("priority", "fast")
        case "event_msg" if payload.get("type") == "token_count":
            yield _gauges(payload, context)
        case "event_msg":
            if (item := payload.get("item") or {}).get("kind") == "started" and item[
                "type"
            ] == "SubAgentActivity":
                context["unfound"] = [*context.get("unfound", ()), str(item["agent_thread_id"])]
            elif item.get("status") in ("failed", "declined"):  # which the output that follows does not say
                context["has_failed"] = True
        case kind if kind not in _BOOKKEEPING:
            raise LookupError


def _turn_error(words: str, kind: Any, plan: tuple[Window, ...]) -> TurnError:
    """The error of a failed turn. `kind` is a name, or a table of one name with the HTTP status in it."""
    if kind == "usage_limit_exceeded":
        used_up = [each.resets_at or 0 for each in plan if each.used_percent >= 100]
        return TurnError(Cause.LIMIT, words, 429, max(used_up, default=0) or None)
    if isinstance(kind, dict):
        status = next(((each or {}).get("http_status_code") for each in kind.values()), None)
        return classify(words, status)
    error = classify(words)
    return replace(error, cause=Cause.PASSING) if kind in _PASSING else error


def _ending(row: Any, plan: tuple[Window, ...]) -> Ending:
    payload = row["payload"]
    if error := payload.get("error"):
        cause = _turn_error(error["message"], error.get("codex_error_info"), plan)
        return Ending(time_of(row), Activity.ERROR, error=cause)
    if payload["type"] == "turn_aborted":
        return Ending(time_of(row), Activity.IDLE)
    return Ending(time_of(row), Activity.DONE, payload.get("last_agent_message"))


def prompt_in(row: Any) -> RecordedPrompt | None:
    match row.get("payload"):
        case {"item": {"type": "UserMessage", "id": key, "content": content}}:
            return RecordedPrompt(key, time_of(row), joined([each for each in content if "text" in each]))
    return None


def last_turn(rows: Iterable[Any]) -> LastTurn:
    prompt = None
    last = None
    plan = None
    for row in rows:
        match row.get("payload"):
            case {"type": "task_complete" | "turn_aborted"}:
                last = last or row
            case {"type": "token_count"} if plan is None:
                plan = _plan(row["payload"])
            case {"type": "task_started"}:
                break
        prompt = prompt or prompt_in(row)
    return LastTurn(prompt, _ending(last, plan or ()) if last else None)


def last_settings(path: str) -> tuple[dict[str, Any], float]:
    """A thread's settings, and when they were applied."""
    for row in latest_rows(path):
        match row:
            case {"payload": {"type": "thread_settings_applied", "thread_settings": dict(settings)}}:
                return settings, time_of(row)
    return {}, 0


def is_from_subagent(path: str) -> bool:
    """Whether the transcript is a subagent's, which a person can look at in place of the agent's own."""
    with contextlib.suppress(OSError, *UNKNOWN_FORM), open(path, "rb") as file:
        return bool(json.loads(file.readline())["payload"].get("parent_thread_id"))
    return False


def settings_since(path: str, since: float) -> list[dict[str, Any]]:
    """The settings that a thread has had after that time, oldest first. Each turn repeats them."""
    found = []
    with contextlib.suppress(*UNKNOWN_FORM):
        for row in latest_rows(path):
            if time_of(row) <= since:
                break
            match row:
                case {"payload": {"type": "thread_settings_applied", "thread_settings": dict(settings)}}:
                    found.append(settings)
                case {"type": "turn_context", "payload": dict(settings)}:
                    found.append(settings)
    return found[::-1]


def last_plan(path: str) -> str:
    for row in latest_rows(path):
        match row:
            case {"payload": {"item": {"type": "Plan", "text": str(text)}}}:
                return text
            case {"payload": {"type": "task_started"}}:
                break
    return "Its terminal shows the plan."


def _branches(path: Path, context: Context) -> list[Path]:
    """The transcripts of its new subagents, which are filed by the day on which they began."""
    root = path.parent.parent.parent.parent
    found = {
        each: list(root.glob(f"*/*/*/rollout-*-{glob.escape(each)}.jsonl"))
        for each in context.get("unfound", ())
    }
    context["unfound"] = [each for each, paths in found.items() if not paths]
    return [each for paths in found.values() for each in paths]


RECORDS = Records(_entries, _branches)
