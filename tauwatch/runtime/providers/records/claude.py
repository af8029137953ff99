"""Claude Code writes a row for each block of a response, and repeats the usage in each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Cause, Entry, Gap, Said, ToolEnded, ToolStarted, Used
from tauwatch.runtime.providers.records.base import (
    Context,
    RecordedError,
    Records,
    as_text,
    joined,
    latest_rows,
    time_of,
)

_BOOKKEEPING = {
    *("system", "attachment", "progress", "summary", "tag", "mode", "permission-mode", "last-prompt"),
    *("ai-title", "custom-title", "agent-name", "agent-color", "agent-setting", "pr-link", "cost-state"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch"),
    *("call-started", "declined-call", "tools-used", "queue-operation", "content-replacement"),
    *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "worktree-state"),
    *("bridge-session", "fork-context-ref", "memory-mode", "repl-mode"),
}


def _blocks(message: Any) -> list[Any]:
    return content if isinstance(content := message.get("content"), list) else []


def _response(row: Any) -> Iterator[Entry]:
    message, at, thread = row["message"], time_of(row), row.get("agentId")
    for index, block in enumerate(_blocks(message)):
        key = f"{row.get('uuid', message['id'])} {index}"
        if block["type"] == "tool_use":
            yield ToolStarted(block["id"], at, block["name"], as_text(block["input"]), thread)
        elif block["type"] in ("text", "thinking"):
            yield Said(key, at, block[block["type"]], block["type"] == "thinking", thread)
    if row.get("isAbortedMidStream"):  # its count of output is a placeholder
        yield Gap(message["id"], at, "interrupted_calls")
    usage = message["usage"]
    cached, written = (usage.get(f"cache_{way}_input_tokens") or 0 for way in ("read", "creation"))
    yield Used(
        *(
            message["id"],
            message["model"],
            at,
            usage["input_tokens"],
            cached,
            written,
            usage["output_tokens"],
        ),
        written_for_an_hour=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0,
        effort=row.get("effort"),
        thread=thread,
        is_fast=usage.get("speed") == "fast",
    )


def _entries(row: Any, context: Context) -> Iterator[Entry]:
    if row["type"] == "assistant":
        if row["message"]["model"] != "<synthetic>":
            yield from _response(row)
    elif row["type"] == "user":
        for block in _blocks(row["message"]):
            if block["type"] == "tool_result":
                output, failed = joined(block.get("content")), bool(block.get("is_error"))
                yield ToolEnded(block["tool_use_id"], time_of(row), output, failed, row.get("agentId"))
    elif row.get("subtype") == "compact_boundary":
        yield Gap(row["uuid"], time_of(row), "compactions")
    elif row["type"] not in _BOOKKEEPING:
        raise LookupError


def last_error(path: str) -> RecordedError | None:
    """The error in which the transcript's last turn ended, if it did."""
    for row in latest_rows(path):
        match row:
            case {"isApiErrorMessage": True, "message": {"content": content}}:
                error = classify(joined(content), row.get("apiErrorStatus"))
                match row:
                    case {"error": "rate_limit", "quotaLimits": {"resetsAt": int() | float() as reset}}:
                        error = replace(error, cause=Cause.LIMIT, resets_at=reset)
                return RecordedError(str(row.get("uuid")), error)
            case {"type": "user" | "assistant"}:
                break
    return None


def _branches(path: Path, context: Context) -> list[Path]:
    return list(path.with_suffix("").glob("subagents/**/agent-*.jsonl"))


RECORDS = Records(_entries, _branches)
