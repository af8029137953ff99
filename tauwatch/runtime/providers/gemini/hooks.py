"""What Gemini CLI's hooks send, completed from its files where a hook says too little."""

from pathlib import Path
from typing import Any

import msgspec

from tauwatch.runtime.providers.gemini.requests import Call
from tauwatch.runtime.providers.gemini.transcript import TranscriptEnd, read_conversation_id, read_ending
from tauwatch.runtime.providers.question_text import read_plan

_NO_TEXT = "[no response text]"


class GeminiPayload(msgspec.Struct, frozen=True):
    """The JSON that a hook sends, as far as tauwatch reads it."""

    hook_event_name: str
    session_id: str | None = None
    transcript_path: str = ""
    cwd: str = ""
    source: str | None = None
    prompt: str = ""
    prompt_response: str = _NO_TEXT
    stop_hook_active: bool = False
    tool_name: str = "a tool"
    tool_input: Any = None
    notification_type: str | None = None
    details: dict[str, Any] = {}


def ending_in(event: GeminiPayload) -> TranscriptEnd:
    """The answer or the error of the turn that this hook ends."""
    ending = read_ending(event.transcript_path) or TranscriptEnd(event.prompt_response)
    # Then any answer in the transcript is an earlier turn's.
    return TranscriptEnd(error=ending.error) if event.prompt_response == _NO_TEXT else ending


def conversation_in(event: GeminiPayload) -> str | None:
    """The id to resume. After a fallback model its hooks have a new one, which no transcript has."""
    return read_conversation_id(event.transcript_path) or event.session_id


def plan_in(event: GeminiPayload, calls: list[Call]) -> str:
    """The plan that it proposes. Plans lie beside its transcripts, in a folder for each conversation."""
    given = (each.arguments for each in reversed(calls) if each.tool == "exit_plan_mode")
    name = next((each.get("plan_filename") for each in given if isinstance(each, dict)), None)
    path = Path(event.transcript_path).parent.parent / str(event.session_id) / "plans" / str(name)
    return read_plan(str(event.details.get("planPath") or path))
