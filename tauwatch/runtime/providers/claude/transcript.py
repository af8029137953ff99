"""Reads Claude Code's transcript: its usage and tool calls, and its last turn.

It writes a row for each block of a response, and repeats the usage in each.
"""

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
    Gap,
    Said,
    SubagentSeen,
    ToolEnded,
    ToolStarted,
    TurnError,
    Used,
)
from tauwatch.runtime.providers.transcript import (
    Context,
    Ending,
    LastTurn,
    RecordedPrompt,
    Records,
    as_text,
    described_beside,
    joined,
    notified_ends,
    time_of,
)

_INTERRUPTED = "[Request interrupted by user"
_NOT_PROMPTS = ("<task-notification>", "<command-", "<local-command-", "<bash-")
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
    message = row["message"]
    at = time_of(row)
    thread = row.get("agentId")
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


def _subagents(row: Any) -> Iterator[SubagentSeen]:
    match row:
        case {"type": "queue-operation", "content": str(text)}:
            yield from notified_ends(text, time_of(row))
        case {"toolUseResult": {"agentId": str(thread), "status": "async_launched"}}:
            yield SubagentSeen(thread, time_of(row), is_background=True)
        case {"toolUseResult": {"resumedAgentId": str(thread)}}:  # by a message, however it first ran
            yield SubagentSeen(thread, time_of(row), is_background=True)
        case {"toolUseResult": {"agentId": str(thread), "status": "completed"}}:
            yield SubagentSeen(thread, time_of(row), False)
    if (thread := row.get("agentId")) and row["type"] in ("user", "assistant"):
        has_ended = _ending(row, is_closed=row["message"].get("stop_reason") == "end_turn")
        task = "" if row.get("parentUuid") else joined(row["message"]["content"])
        yield SubagentSeen(thread, time_of(row), not has_ended, task)


def _entries(row: Any, context: Context) -> Iterator[Finding]:
    yield from _subagents(row)
    if row["type"] == "assistant":
        if row["message"]["model"] != "<synthetic>":
            yield from _response(row)
    elif row["type"] == "user":
        for block in _blocks(row["message"]):
            if block["type"] == "tool_result":
                output = joined(block.get("content"))
                failed = bool(block.get("is_error"))
                yield ToolEnded(block["tool_use_id"], time_of(row), output, failed, row.get("agentId"))
    elif row.get("subtype") == "compact_boundary":
        yield Gap(row["uuid"], time_of(row), "compactions")
    elif row["type"] not in _BOOKKEEPING:
        raise LookupError


def _error(row: Any) -> TurnError:
    error = classify(joined(row["message"]["content"]), row.get("apiErrorStatus"))
    match row:
        case {"error": "rate_limit", "quotaLimits": {"resetsAt": int() | float() as reset}}:
            return replace(error, cause=Cause.LIMIT, resets_at=reset)
    return error


def _ending(row: Any, is_closed: bool) -> Ending | None:
    """How the turn has ended, if it has.

    `row` is the conversation's last. It is closed once the hooks that could send it on have run.
    """
    text = joined([each for each in _blocks(row["message"]) if each["type"] == "text"])
    if row.get("isApiErrorMessage"):
        return Ending(time_of(row), Activity.ERROR, error=_error(row))
    if row["type"] == "user":
        return Ending(time_of(row), Activity.IDLE) if text.startswith(_INTERRUPTED) else None
    return Ending(time_of(row), Activity.DONE, text) if is_closed else None


def _is_prompt(row: Any) -> bool:
    is_result = any(each["type"] == "tool_result" for each in _blocks(row["message"]))
    text = "" if is_result else joined(row["message"]["content"])
    return row["type"] == "user" and not (is_result or row.get("isMeta") or text.startswith(_INTERRUPTED))


def prompt_in(row: Any) -> RecordedPrompt | None:
    """The row's prompt, unless Claude Code has written that itself."""
    if row.get("type") != "user" or not _is_prompt(row) or row.get("isCompactSummary"):
        return None
    text = joined(row["message"]["content"])
    return None if text.startswith(_NOT_PROMPTS) else RecordedPrompt(row["uuid"], time_of(row), text)


def last_turn(rows: Iterable[Any]) -> LastTurn:
    ending = None
    is_last = True
    is_closed = False
    for row in rows:
        is_closed |= row.get("subtype") == "turn_duration"
        if row.get("type") not in ("user", "assistant"):
            continue
        if is_last:
            ending = _ending(row, is_closed)
            is_last = False
        if _is_prompt(row):
            return LastTurn(prompt_in(row), ending)
    return LastTurn(None, ending)


def _branches(path: Path, context: Context) -> list[Path]:
    return list(path.with_suffix("").glob("subagents/**/agent-*.jsonl"))


RECORDS = Records(_entries, _branches, described_beside)
