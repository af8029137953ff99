"""The hooks that Claude Code, Codex and Qwen Code have in common, and what each sends."""

from typing import Any

import msgspec

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")


class HookPayload(msgspec.Struct, frozen=True):
    """The JSON that a hook sends, as far as tauwatch reads it."""

    hook_event_name: str
    session_id: str | None = None
    agent_id: str | None = None  # a subagent's
    source: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    prompt: str = ""
    prompt_id: str | None = None
    error_details: str | None = None
    last_assistant_message: str | None = None
    stop_hook_active: bool = False
    tool_name: str = "a tool"
    tool_input: Any = None
    permission_mode: str | None = None
    requested_model: str | None = None
    background_tasks: list[Any] | None = None

    def text(self, field: str) -> str:
        """One of the tool's arguments."""
        return str(self.tool_input.get(field) or "") if isinstance(self.tool_input, dict) else ""
