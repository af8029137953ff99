"""Reads pi's transcript: its prompts, answers, tool calls and usage.

The rows form a tree, of which every branch has been paid for. Input does not count cached tokens.
"""

from collections.abc import Iterator
from typing import Any

from tauwatch.runtime.providers.evidence import Entry, Gap, Said, ToolEnded, ToolStarted, Used
from tauwatch.runtime.providers.transcript import Context, RecordedPrompt, Records, as_text, joined, time_of

_SUMMARIES = ("compaction", "branch_summary")
_BOOKKEEPING = {
    *("session", "session_info", "thinking_level_change", "label"),
    *("custom", "custom_message", "context_edit"),
}


def _key(row: Any) -> str:
    """A row's id is short, and unique only in its own file."""
    return f"{row['id']} {row['timestamp']}"


def _used(row: Any, usage: Any, model: str, effort: str | None = None) -> Iterator[Used]:
    counts = [usage[name] for name in ("input", "cacheRead", "cacheWrite", "output")]
    if any(counts):  # a call that failed has none
        uncached, cached, written, output = counts
        for_an_hour = usage.get("cacheWrite1h") or 0
        yield Used(_key(row), model, time_of(row), uncached, cached, written, output, for_an_hour, effort)


def _response(row: Any) -> Iterator[Entry]:
    message = row["message"]
    at = time_of(row)
    for index, block in enumerate(message["content"]):
        if block["type"] == "toolCall":
            yield ToolStarted(block["id"], at, block["name"], as_text(block["arguments"]))
        elif block["type"] in ("text", "thinking"):
            yield Said(f"{_key(row)} {index}", at, block[block["type"]], block["type"] == "thinking")
    if message["stopReason"] == "aborted":
        yield Gap(_key(row), at, "interrupted_calls")
    effort = message.get("thinkingLevel")
    yield from _used(row, message["usage"], message["model"], None if effort == "off" else effort)


def _entries(row: Any, context: Context) -> Iterator[Entry]:
    match row:
        case {"type": "message", "message": {"role": "assistant", "model": model}}:
            context["model"] = model
            yield from _response(row)
        case {"type": "message", "message": {"role": "toolResult"} as result}:
            failed = bool(result.get("isError"))
            yield ToolEnded(result["toolCallId"], time_of(row), joined(result["content"]), failed)
            if result.get("usage"):  # of the calls that the tool has made, to a model that is not named
                yield from _used(row, result["usage"], "unknown")
        case {"type": "message"}:
            pass
        case {"type": "model_change", "modelId": model}:
            context["model"] = model
        case {"type": "usage", "usage": usage, "model": model}:
            yield from _used(row, usage, model)
        case {"type": kind, "usage": dict(usage)} if kind in _SUMMARIES:
            yield from _used(row, usage, context.get("model", "unknown"))
        case {"type": kind} if kind in _SUMMARIES:
            yield Gap(_key(row), time_of(row), "compactions")
        case _ if row["type"] not in _BOOKKEEPING:
            raise LookupError


def prompt_in(row: Any) -> RecordedPrompt | None:
    match row:
        case {"type": "message", "message": {"role": "user", "content": content}}:
            return RecordedPrompt(_key(row), time_of(row), joined(content))
    return None


RECORDS = Records(_entries, lambda path, context: [])
