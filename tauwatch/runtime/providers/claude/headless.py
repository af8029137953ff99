"""Drives a run in Claude Code's print mode, with stream-json both ways."""

from collections.abc import Iterator
from functools import partial

from tauwatch.runtime.providers.headless import (
    Headless,
    Json,
    PermissionRequested,
    Step,
    TextReceived,
    ToolBegan,
    ToolFinished,
    TurnOver,
)
from tauwatch.runtime.providers.permission_text import permission_request

FLAGS = (
    *("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"),
    *("--permission-prompt-tool=stdio", "--permission-mode=acceptEdits"),
)


def _answer(asked: Json, allow: bool) -> Json:
    allowed = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
    verdict = allowed if allow else {"behavior": "deny", "message": "The user denied it."}
    return {
        "type": "control_response",
        "response": {"subtype": "success", "request_id": asked["request_id"], "response": verdict},
    }


class ClaudeHeadless(Headless):
    def opening(self) -> Json:
        return {"type": "user", "message": {"role": "user", "content": self.prompt}}

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {
                "type": "control_request",
                "request": {"subtype": "can_use_tool", "tool_name": tool, "input": given},
            }:
                yield PermissionRequested(
                    permission_request(tool, given, self.workspace), partial(_answer, message)
                )
            case {"type": "system", "subtype": "init", "session_id": str(conversation)}:
                self.conversation = conversation
            case {"type": "result"}:
                yield TurnOver(
                    str(message.get("result") or message.get("subtype")) if message.get("is_error") else None
                )
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    match block:
                        case {"type": "text", "text": text} if message["type"] == "assistant":
                            yield TextReceived(text)
                        case {"type": "tool_use", "name": name} if not name.startswith("mcp__tauwatch__"):
                            yield ToolBegan(block["id"], name, block["input"])
                        case {"type": "tool_result", "tool_use_id": call_id}:
                            yield ToolFinished(call_id, bool(block.get("is_error")), block.get("content"))
