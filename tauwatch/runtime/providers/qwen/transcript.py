"""Reads Qwen Code's transcript: its usage and tool calls, its last turn, and how that ended.

A conversation's own transcript has the tokens of every call, also of a subagent's, whose words and tools are
in another. Its count of input includes cached tokens.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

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
    described_beside,
    notified_ends,
    time_of,
)

_REMINDERS = re.compile(r"\A(?:\s*<system-reminder>.*?</system-reminder>\s*)+(?=\S)", re.DOTALL)
_ATTACHED = "\n--- Content from "
_OF_THE_AGENT = "########"  # in the id of a prompt that is no subagent's
_RESET = re.compile(r"will reset at (\d\d-\d\d \d\d:\d\d:\d\d) UTC")


def as_typed(prompt: str) -> str:
    """A prompt without the reminders that Qwen Code puts before it, and the files that it attaches."""
    return _REMINDERS.sub("", prompt).partition(_ATTACHED)[0]


def _reset_in(words: str, now: float) -> float | None:
    """When a plan of Alibaba Cloud's resets. Its message names no year, so the nearest is taken."""
    if not (found := _RESET.search(words)):
        return None
    this_year = datetime.fromtimestamp(now, UTC).year
    times = []
    for year in (this_year - 1, this_year, this_year + 1):
        with contextlib.suppress(ValueError):
            times.append(datetime.fromisoformat(f"{year}-{found[1]}Z").timestamp())
    return min(times, key=lambda each: abs(each - now), default=None)


def error_in(words: str, status: int | None, now: float) -> TurnError:
    """The error that a failed call's message stands for."""
    error = classify(words, status)
    return replace(error, resets_at=_reset_in(words, now)) if error.cause is Cause.LIMIT else error


def _event(row: Any, name: str) -> Any:
    """The event of this name that the row records, if it does."""
    event = row["systemPayload"]["uiEvent"] if row.get("subtype") == "ui_telemetry" else {}
    return event if event.get("event.name") == f"qwen-code.{name}" else None


def _used(row: Any, call: Any) -> Used:
    given = call["input_token_count"]
    cached = call["cached_content_token_count"]
    # Some APIs count reasoning as output and some apart from it, but all have it in the total.
    output = max(call["total_token_count"] - given, call["output_token_count"])
    thread = call.get("subagent_id") or call.get("subagent_name")
    return Used(
        row["uuid"], call["model"], time_of(row), max(given - cached, 0), cached, 0, output, thread=thread
    )


def _parts(row: Any) -> list[Any]:
    return list((row.get("message") or {}).get("parts") or [])


def said_in(row: Any) -> Iterator[Said]:
    for index, part in enumerate(_parts(row) if row["type"] == "assistant" else ()):
        if text := part.get("text"):
            is_reasoning = bool(part.get("thought"))
            yield Said(f"{row['uuid']} {index}", time_of(row), text, is_reasoning, row.get("agentId"))


def _text(row: Any) -> str:
    return "".join(part.get("text", "") for part in _parts(row))


def _subagents(row: Any) -> Iterator[SubagentSeen]:
    """A subagent's own transcript does not say that it has ended."""
    match row:
        case {"subtype": "notification"}:
            yield from notified_ends(_text(row), time_of(row))
        case {"toolCallResult": {"callId": call, "resultDisplay": {"subagentName": name, "status": status}}}:
            goes_on = status == "background"
            yield SubagentSeen(
                f"{name}-{call}", time_of(row), None if goes_on else False, is_background=goes_on
            )
        case {"type": "user", "agentId": str(thread)}:
            yield SubagentSeen(thread, time_of(row), True, _text(row))


def _entries(row: Any, context: Context) -> Iterator[Finding]:
    if row.get("forkedFrom"):
        return
    yield from _subagents(row)
    thread = row.get("agentId")
    if call := _event(row, "api_response"):
        yield _used(row, call)
    yield from said_in(row)
    for part in _parts(row):
        if call := part.get("functionCall"):
            yield ToolStarted(call["id"], time_of(row), call["name"], as_text(call.get("args")), thread)
        elif result := part.get("functionResponse"):
            response = result["response"]
            output = as_text(response.get("error") or response.get("output") or "")
            yield ToolEnded(result["id"], time_of(row), output, "error" in response, thread)
    if (usage := row.get("usageMetadata")) and not thread:
        yield GaugeReading(row.get("model"), usage.get("promptTokenCount"), row.get("contextWindowSize"))


def _branches(path: Path, context: Context) -> list[Path]:
    return list((path.parent.parent / "subagents" / path.stem).glob("agent-*.jsonl"))


RECORDS = Records(_entries, _branches, described_beside)


def prompt_in(row: Any) -> RecordedPrompt | None:
    """The row's prompt, unless Qwen Code has written that itself."""
    if row["type"] != "user" or row.get("subtype"):
        return None
    return RecordedPrompt(row["uuid"], time_of(row), as_typed(_text(row)))


def _ending(row: Any) -> Ending | None:
    """The end of a turn, if this row is one. After a failed call, Qwen Code may yet try again."""
    at = time_of(row)
    if (failed := _event(row, "api_error")) and _OF_THE_AGENT in failed["prompt_id"]:
        return Ending(
            at, Activity.ERROR, error=error_in(failed["error_message"], failed.get("status_code"), at)
        )
    if row["type"] == "assistant" and not any("functionCall" in part for part in _parts(row)):
        return Ending(at, Activity.DONE, "".join(each.text for each in said_in(row) if not each.is_reasoning))
    return None


def last_turn(rows: Iterable[Any]) -> LastTurn:
    """The latest turn in these rows, of which the last comes first."""
    ending = None
    goes_on = False
    for row in rows:
        if prompt := prompt_in(row):
            return LastTurn(prompt, ending)
        if not (ending or goes_on):
            ending = _ending(row)
            goes_on = row["type"] != "system"
    return LastTurn(None, ending)
