"""What Claude Code and Codex share: the same hooks, and the same ways to misread a prompt."""

import json
import re
import shlex
import sys
import unicodedata
from importlib.resources import files
from typing import Any

import msgspec

from tauwatch.runtime.providers.base import Provider, Receipt
from tauwatch.runtime.providers.evidence import (
    Answered,
    ConversationChanged,
    Evidence,
    PermissionAsked,
    PromptTaken,
    ToolChanged,
)

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
HOOK_TIMEOUT = 5
# Exit status 2 vetoes a prompt, and that is how Python reports a script that has been uninstalled.
HOOK_COMMAND = (
    shlex.join([sys.executable, "-S", "-I", str(files("tauwatch") / "clients" / "hook.py")])
    + " >/dev/null 2>&1 || true"
)

PICTURE = r"\.(?:png|jpe?g|gif|webp|bmp)"
_QUITS = {"exit", "quit", ":q", ":q!", ":wq", ":wq!"}
# Both CLIs trim a prompt and drop or expand blanks and invisibles. Claude Code wraps a long paste.
_NOT_KEPT = re.compile(
    r'</?pasted_content id="\w+">'
    r"|[\s\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
)


class Payload(msgspec.Struct, frozen=True):
    hook_event_name: str
    session_id: str | None = None
    agent_id: str | None = None  # a subagent's
    source: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None
    stop_hook_active: bool = False
    tool_name: str = "a tool"
    tool_input: Any = None


def _describe(tool_input: Any) -> str:
    if isinstance(tool_input, dict):
        for key in ("command", "file_path", "url"):
            if isinstance(value := tool_input.get(key), str):
                return value
    return json.dumps(tool_input, indent=2, ensure_ascii=False)


class HookedProvider(Provider):
    receipt = Receipt.SAME_PROMPT
    is_assistant = True

    def hook(self, payload: bytes) -> list[Evidence]:
        event = msgspec.json.decode(payload, type=Payload)
        if event.hook_event_name == "PermissionRequest":
            subject = _describe(event.tool_input)
            return [PermissionAsked(f"needs approval for {event.tool_name}: {subject}", subject)]
        if event.agent_id:
            return []
        match event.hook_event_name:
            case "SessionStart" if event.source == "resume":
                return [ConversationChanged(event.session_id)]
            case "SessionStart" if event.source == "clear":
                return [ConversationChanged(None)]  # resuming one that has no prompt yet fails
            case "UserPromptSubmit":
                return [ConversationChanged(event.session_id), PromptTaken(event.prompt)]
            case "PreToolUse":
                return [ToolChanged(event.tool_name)]
            case "PostToolUse":
                return [ToolChanged(None)]
            case "Stop":
                return [Answered(event.last_assistant_message, is_revised=event.stop_hook_active)]
        return []

    def prompt(self, text: str, as_command: bool) -> str:
        text = super().prompt(text, as_command)
        bare = _NOT_KEPT.sub("", text[:4096])
        if not as_command and (bare.startswith(("/", "!")) or bare.lower() in _QUITS):
            text = f"Task: {text}"  # or it would run a command, unapproved, or quit
        return text + " "  # or a final @word or backslash would swallow the Enter

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        first, second = (unicodedata.normalize("NFC", _NOT_KEPT.sub("", text)) for text in (typed, reported))
        return first == second
