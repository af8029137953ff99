"""Drives a run over the Agent Client Protocol, which Gemini CLI and OpenCode speak."""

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
    refusal,
    request,
    response,
)
from tauwatch.runtime.providers.permission_text import permission_request

_OURS = ("tauwatch_commit", "tauwatch_finish", "commit (tauwatch MCP Server)", "finish (tauwatch MCP Server)")


def _answer(asked: Json, allow: bool) -> Json:
    wanted = "allow_once" if allow else "reject_once"
    chosen = [each["optionId"] for each in asked["params"]["options"] if each["kind"] == wanted]
    return response(
        asked, outcome={"outcome": "selected", "optionId": chosen[0]} if chosen else {"outcome": "cancelled"}
    )


def _input(call: Json) -> Json:
    return call.get("rawInput") or {key: call[key] for key in ("title", "content") if call.get(key)}


class Acp(Headless):
    """The client's side of one prompt in a new session."""

    _pending_text = ""

    def opening(self) -> Json:
        return request("initialize", protocolVersion=1, clientCapabilities={})

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {"error": error}:
                yield TurnOver(" ".join(str(error[key]) for key in ("message", "data") if key in error))
            case {"id": "initialize", "result": _}:
                yield request("session/new", cwd=self.workspace, mcpServers=[])
            case {"id": "session/new", "result": {"sessionId": session}}:
                self.conversation = session
                yield request(
                    "session/prompt", sessionId=session, prompt=[{"type": "text", "text": self.prompt}]
                )
            case {"id": "session/prompt", "result": _}:
                yield from (*self._flush_text(), TurnOver())
            case {"method": "session/request_permission", "params": {"toolCall": call}}:
                yield from self._follow_call(call)
                asked = permission_request(call.get("kind") or "a tool", _input(call), self.workspace)
                yield PermissionRequested(asked, partial(_answer, message))
            case {"params": {"update": {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}}}:
                self._pending_text += text
            case {"params": {"update": {"sessionUpdate": "tool_call" | "tool_call_update"} as call}}:
                yield from self._follow_call(call)
            case {"method": _, "id": _}:
                yield refusal(message)

    def _flush_text(self) -> Iterator[Step]:
        text = self._pending_text
        self._pending_text = ""
        yield from [TextReceived(text)] if text.strip() else ()

    def _follow_call(self, update: Json) -> Iterator[Step]:
        """Turn an update of a tool call into steps. A call may be announced before its input is known."""
        yield from self._flush_text()
        call = self.calls.setdefault(call_id := update["toolCallId"], {"name": update.get("title") or "tool"})
        if call["name"] in _OURS:
            return
        is_bare = update.get("sessionUpdate") == "tool_call" and update.get("status") == "pending"
        if not (call.get("has_begun") or is_bare):
            call["has_begun"] = True
            yield ToolBegan(call_id, call["name"], _input(update))
        if update.get("status") in ("completed", "failed"):
            yield ToolFinished(call_id, update["status"] == "failed", update.get("content"))
