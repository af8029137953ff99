"""Drives a run in pi's RPC mode."""

from collections.abc import Iterator

import msgspec

from tauwatch.common.texts import one_line
from tauwatch.runtime.providers.evidence import PermissionAsked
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
from tauwatch.runtime.providers.pi.dialog import TOOL_PREFIX, GatedCall
from tauwatch.runtime.providers.transcript import joined


def _request(title: str, message: str) -> PermissionAsked:
    """What a confirmation asks. tauwatch's extension puts the call in its message, as JSON."""
    try:
        return msgspec.json.decode(message, type=GatedCall).request
    except (msgspec.DecodeError, UnicodeError):
        return PermissionAsked(one_line(f"asks: {title} {message}"), f"{title}\n{message}")


class PiHeadless(Headless):
    _error: str | None = None  # of the latest model call, which pi may yet make again

    def opening(self) -> Json:
        return {"type": "prompt", "message": self.prompt}

    def handle(self, message: Json) -> Iterator[Step]:
        reply = {"type": "extension_ui_response", "id": message.get("id")}
        match message:
            case {"type": "response", "success": False}:
                yield TurnOver(str(message.get("error") or "pi refused the prompt."))
            case {"type": "response", "data": {"disposition": "handled"}}:
                yield TurnOver("An extension took the prompt.")
            case {"type": "extension_ui_request", "method": "confirm"}:
                request = _request(str(message.get("title")), str(message.get("message")))
                yield PermissionRequested(request, lambda allow: reply | {"confirmed": allow})
            case {"type": "extension_ui_request", "method": "select" | "input" | "editor"}:
                yield reply | {"cancelled": True}
            case {"type": "message_end", "message": {"role": "assistant", "content": list(blocks)} as said}:
                has_failed = said.get("stopReason") == "error"
                self._error = (
                    str(said.get("errorMessage") or "The model call failed.") if has_failed else None
                )
                yield from (TextReceived(each["text"]) for each in blocks if each.get("text"))
            case {"type": "tool_execution_start", "toolName": str(name)} if not name.startswith(TOOL_PREFIX):
                yield ToolBegan(message["toolCallId"], name, message.get("args"))
            case {"type": "tool_execution_end", "toolCallId": call_id, "result": dict(result)}:
                yield ToolFinished(call_id, bool(message.get("isError")), joined(result.get("content")))
            case {"type": "agent_settled"}:
                yield TurnOver(self._error)
