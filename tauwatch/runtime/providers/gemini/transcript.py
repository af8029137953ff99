"""Reads Gemini CLI's transcript: its usage and tool calls, its last turn, and how that ended.

It writes a response's row again as its tools run. Its count of input includes cached tokens.
"""

import glob
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from tauwatch.common.texts import well_formed_json
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    Activity,
    Finding,
    GaugeReading,
    Said,
    SubagentSeen,
    ToolEnded,
    ToolStarted,
    Used,
)
from tauwatch.runtime.providers.gemini.home import Home
from tauwatch.runtime.providers.transcript import (
    Context,
    Ending,
    LastTurn,
    RecordedPrompt,
    Records,
    as_text,
    joined,
    time_of,
)

_BLOCK = 256 * 1024


class TranscriptEnd(msgspec.Struct, frozen=True):
    """The last word of a turn: the model's answer, or an error."""

    answer: str | None = None  # None if the model did not have the last word
    error: str | None = None


class _Header(msgspec.Struct, frozen=True, rename="camel"):
    session_id: str | None = None


class _Row(msgspec.Struct, frozen=True, rename="camel"):
    type: str = ""
    content: Any = None
    tool_calls: list[msgspec.Raw] = []


def _lines_backwards(file: BinaryIO) -> Iterator[bytes]:
    end = file.seek(0, os.SEEK_END)
    rest = b""
    while end:
        start = file.seek(max(end - _BLOCK, 0))
        rest, *lines = (file.read(end - start) + rest).split(b"\n")
        yield from reversed(lines)
        end = start
    yield rest


def find_transcript(home: Home, is_ours: Callable[[Path], bool]) -> tuple[str, str] | None:
    """The path of this launch's transcript and its conversation's id, for when no hook names them.

    A new conversation is the only one that has just had our message, as `is_ours` tells.
    """
    mark = home.session_mark
    resumed = mark.read_text()
    launched_at = mark.stat().st_mtime
    paths = list(home.config.glob(f"tmp/*/chats/*-{glob.escape(resumed[:8]) or '*'}.jsonl"))
    if not resumed:
        paths = [each for each in paths if each.stat().st_mtime >= launched_at and is_ours(each)]
    if len(paths) != 1:
        return None
    with paths[0].open("rb") as file:
        return str(paths[0]), resumed or str(json.loads(file.readline())["sessionId"])


def read_conversation_id(path: str) -> str | None:
    """The id under which the transcript can be resumed. None if it is missing, or has none."""
    try:
        with open(path, "rb") as file:
            return msgspec.json.decode(file.readline(), type=_Header).session_id
    except (OSError, ValueError):
        return None


def read_ending(path: str) -> TranscriptEnd | None:
    """The answer or the error of a turn that a hook has reported as over.

    The hook's own text joins all of the turn's text, some twice, and omits errors. None if the transcript is
    missing, or not in a form that is known.

    `last_turn` cannot serve here. It is polled, so it is given only the file's tail and skips rows that it
    cannot read, which would lose a long answer, or take an earlier row for the last.
    """
    try:
        with open(path, "rb") as file:
            for line in filter(None, _lines_backwards(file)):
                match msgspec.json.decode(well_formed_json(line), type=_Row):
                    case _Row("gemini", str(text), []):
                        return TranscriptEnd(answer=text)
                    case _Row("error", str(text)):
                        return TranscriptEnd(error=text)
                    case _Row("user") | _Row("gemini", _, [_, *_]):
                        return TranscriptEnd()
                    case _Row("gemini"):
                        break
    except (OSError, ValueError):
        pass
    return None


def _context_size(model: str) -> int:
    """The size of a model's context, as Gemini CLI itself reckons it."""
    return 256_000 if model.startswith("gemma") else 1_048_576


def _tool(call: Any, at: float, thread: str | None) -> Iterator[Finding]:
    yield ToolStarted(call["id"], at, call["name"], as_text(call["args"]), thread)
    if call["status"] in ("success", "error", "cancelled"):
        responses = (
            part["functionResponse"]["response"]
            for part in call.get("result") or ()
            if "functionResponse" in part
        )
        output = "\n".join(as_text(value) for response in responses for value in response.values())
        yield ToolEnded(call["id"], time_of(call), output, call["status"] != "success", thread)
        # The call that began a subagent ends only with the others that were made at once.
        if (
            ended := thread
            if (call["name"], call["status"]) == ("complete_task", "success")
            else call.get("agentId")
        ):
            yield SubagentSeen(ended, time_of(call), False)


def _response(row: Any, thread: str | None) -> Iterator[Finding]:
    key = row["id"]
    at = time_of(row)
    for index, thought in enumerate(row.get("thoughts") or ()):
        yield Said(
            f"{key} {index}", at, f"{thought['subject']}\n{thought['description']}".strip(), True, thread
        )
    parts = row["content"]
    text = joined([part for part in parts if "text" in part] if isinstance(parts, list) else parts)
    yield Said(key, at, text, False, thread)
    if tokens := row.get("tokens"):
        cached = tokens["cached"]
        uncached = tokens["input"] + tokens["tool"] - cached
        output = tokens["output"] + tokens["thoughts"]
        yield Used(key, row["model"], at, uncached, cached, 0, output, thread=thread)
        if thread is None:
            yield GaugeReading(row["model"], tokens["input"], _context_size(row["model"]))
    for call in row.get("toolCalls") or ():
        yield from _tool(call, at, thread)


def _entries(row: Any, context: Context) -> Iterator[Finding]:
    if "sessionId" in row:
        context["thread"] = row["sessionId"] if row.get("kind") == "subagent" else None
        context["conversation"] = str(row["sessionId"])
    elif row.get("type") == "gemini":
        if row.get("model"):  # or it is one that compressing has made up or copied
            yield from _response(row, context.get("thread"))
    elif context.get("thread") and prompt_in(row):
        task = row["content"][-1].get("text", "")  # after its instructions
        yield SubagentSeen(context["thread"], time_of(row), True, task)
    elif row.get("type") not in ("user", "info", "warning", "error") and not row.keys() & {
        "$set",
        "$patch",
        "$rewindTo",
    }:
        raise LookupError


def prompt_in(row: Any) -> RecordedPrompt | None:
    """The row's prompt, unless Gemini CLI has written that itself."""
    match row:
        case {"type": "user", "content": [{"text": str(text)}, *_]} if not text.startswith(
            "<session_context>"
        ):
            return RecordedPrompt(row["id"], time_of(row), text)
    return None


def last_turn(rows: Iterable[Any]) -> LastTurn:
    ending = None
    is_last = True
    for row in rows:
        match row:
            case {"type": "error", "content": str(words)} if is_last:
                ending = Ending(time_of(row), Activity.ERROR, error=classify(words))
            case {"type": "gemini", "content": str(text)} if is_last and not row.get("toolCalls"):
                ending = Ending(time_of(row), Activity.DONE, text)
            case {"type": "user", "content": [{"text": str()}, *_]}:
                return LastTurn(prompt_in(row), ending)
        is_last = is_last and row.get("type") not in ("error", "gemini", "user")
    return LastTurn(None, ending)


def _branches(path: Path, context: Context) -> list[Path]:
    return (
        list(path.parent.glob(f"{glob.escape(context['conversation'])}/*.jsonl"))
        if context.get("conversation")
        else []
    )


RECORDS = Records(_entries, _branches)
