"""Reads Copilot CLI's transcript: its usage and tool calls, its last turn, and how that ended.

Subagents write to the same file, with an `agentId`. Its count of input includes cached tokens. What it calls
a turn is one call of the model.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    Activity,
    Cause,
    Finding,
    GaugeReading,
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
    time_of,
)

_USED_UP = ("user_weekly_rate_limited", "user_global_rate_limited", "user_model_rate_limited")


def _used(row: Any, usage: Any) -> Used:
    cached = usage.get("cacheReadTokens") or 0
    written = usage.get("cacheWriteTokens") or 0
    return Used(
        row["id"],
        usage["model"],
        time_of(row),
        max((usage.get("inputTokens") or 0) - cached - written, 0),
        cached,
        written,
        usage.get("outputTokens") or 0,
        effort=usage.get("reasoningEffort"),
        thread=row.get("agentId"),
    )


def _entries(row: Any, context: Context) -> Iterator[Finding]:
    data = row["data"]
    thread = row.get("agentId")
    match row["type"]:
        case "session.usage_record":
            usage = data["usage"]
            yield _used(row, usage)
            if not thread and usage.get("interactionType") in (None, "conversation-agent"):
                yield GaugeReading(usage["model"], usage.get("inputTokens"), usage.get("maxPromptTokens"))
        case "assistant.message":
            if reasoning := data.get("reasoningText"):
                yield Said(f"{row['id']} reasoning", time_of(row), reasoning, True, thread)
            if data["content"]:
                yield Said(row["id"], time_of(row), data["content"], thread=thread)
        case "tool.execution_start":
            given = as_text(data.get("arguments"))
            yield ToolStarted(data["toolCallId"], time_of(row), data["toolName"], given, thread)
        case "tool.execution_complete":
            output = (data.get("result") or {}).get("content") or (data.get("error") or {}).get("message")
            yield ToolEnded(data["toolCallId"], time_of(row), output or "", not data["success"], thread)
        case "subagent.started" if thread:
            task = data.get("agentDescription") or data["agentDisplayName"]
            yield SubagentSeen(thread, time_of(row), True, task, data.get("executionMode") == "background")
        case "subagent.completed" | "subagent.failed" if thread:
            yield SubagentSeen(thread, time_of(row), False)


RECORDS = Records(_entries, lambda path, context: [])


def prompt_in(row: Any) -> RecordedPrompt | None:
    """The prompt in a row, unless a subagent was given it, or the CLI wrote it itself."""
    data = row["data"]
    if row["type"] != "user.message" or row.get("agentId") or data.get("isAutopilotContinuation"):
        return None
    is_typed = data.get("source") in (None, "user")
    return RecordedPrompt(row["id"], time_of(row), data["content"]) if is_typed else None


def _error(data: Any) -> TurnError:
    error = classify(data["message"], data.get("statusCode"))
    if data.get("errorType") == "quota" or data.get("errorCode") in _USED_UP:
        return TurnError(Cause.LIMIT, error.words, error.status)
    return error


def _ending(row: Any) -> Ending | None:
    """The end of a turn, if this row is one."""
    at = time_of(row)
    match row["type"], row["data"]:
        case "abort", _:
            return Ending(at, Activity.IDLE)
        case "session.error", data:
            return Ending(at, Activity.ERROR, error=_error(data))
        case "session.task_complete", data:
            return Ending(at, Activity.DONE, data.get("summary"))
        case "assistant.message", data if not data.get("toolRequests"):
            return Ending(at, Activity.DONE, data["content"])
        case "hook.end", {"hookType": "userPromptSubmitted", "output": {"decision": "block"} as output}:
            words = f"a hook of yours blocked the prompt: {output.get('reason') or 'it gave no reason'}"
            return Ending(at, Activity.ERROR, error=TurnError(Cause.LASTING, words))
    return None


def last_turn(rows: Iterable[Any]) -> LastTurn:
    """The latest turn in these rows, of which the last comes first."""
    ending = None
    goes_on = False
    for row in rows:
        if row.get("agentId"):
            continue
        if prompt := prompt_in(row):
            return LastTurn(prompt, ending)
        if not (ending or goes_on):
            ending = _ending(row)
            goes_on = row["type"] in ("assistant.turn_start", "assistant.message", "user.message")
    return LastTurn(None, ending)
