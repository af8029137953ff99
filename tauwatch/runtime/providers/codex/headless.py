"""Drives a run through Codex's app server."""

from collections.abc import Iterator

from tauwatch import __version__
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

_TOOLS = (
    "commandExecution",
    "fileChange",
    "mcpToolCall",
    "dynamicToolCall",
    "webSearch",
    "collabAgentToolCall",
)
_INPUTS = ("command", "cwd", "changes", "arguments", "query", "prompt")
# Its own sandbox needs mounts, which Landlock forbids.
_EXTERNAL_SANDBOX = {"type": "externalSandbox", "networkAccess": "enabled"}


class CodexHeadless(Headless):
    def opening(self) -> Json:
        return request("initialize", clientInfo={"name": "tauwatch", "version": __version__})

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {"error": {"message": cause}, "id": _}:
                yield TurnOver(cause)
            case {"id": "initialize", "result": _}:
                yield {"method": "initialized"}
                yield request("config/read", cwd=self.workspace)
            case {"id": "config/read", "result": {"config": config}}:
                theirs = config.get("developer_instructions") or ""  # which ours would replace
                yield request(
                    "thread/start",
                    cwd=self.workspace,
                    model=self.model,
                    sandbox=config.get("sandbox_mode") or "workspace-write",
                    approvalPolicy=config.get("approval_policy") or "on-request",
                    developerInstructions=f"{theirs}\n\n{self.instructions}".strip(),
                )
            case {"id": "thread/start", "result": {"thread": {"id": thread}}}:
                self.conversation = thread
                sandbox = {"sandboxPolicy": _EXTERNAL_SANDBOX} if self.is_confined else {}
                prompt = [{"type": "text", "text": self.prompt}]
                yield request("turn/start", threadId=thread, input=prompt, **sandbox)
            case {"method": method}:
                yield from self._handle_method(message, method, message.get("params") or {})

    def _handle_method(self, message: Json, method: str, params: Json) -> Iterator[Step]:
        item = params.get("item") or {}
        is_tool = item.get("type") in _TOOLS and item.get("server") != "tauwatch"
        if method == "turn/completed" and params.get("threadId") == self.conversation:
            yield TurnOver((params["turn"].get("error") or {}).get("message"))
        elif method == "item/started" and is_tool:
            given = {key: item[key] for key in _INPUTS if key in item}
            self.calls[item["id"]] = given
            yield ToolBegan(item["id"], item.get("tool") or item["type"], given)
        elif method == "item/completed" and is_tool:
            output = item.get("aggregatedOutput") or item.get("result") or item.get("error")
            yield ToolFinished(item["id"], item.get("status") in ("failed", "declined"), output)
        elif method == "item/completed" and item.get("type") == "agentMessage":
            yield TextReceived(item["text"])
        elif method in ("item/commandExecution/requestApproval", "item/fileChange/requestApproval"):
            given = self.calls.get(params["itemId"], {}) | {
                key: params[key]
                for key in ("command", "reason", "grantRoot", "networkApprovalContext")
                if params.get(key)
            }
            asked = permission_request(method.split("/")[1], given, params.get("cwd") or self.workspace)
            yield PermissionRequested(
                asked, lambda allow: response(message, decision="accept" if allow else "decline")
            )
        elif method == "mcpServer/elicitation/request" and "codex_approval_kind" in (
            params.get("_meta") or {}
        ):
            asked = permission_request(
                params["serverName"], {"request": params["message"], **params["_meta"]}, self.workspace
            )
            yield PermissionRequested(
                asked, lambda allow: response(message, action="accept" if allow else "decline")
            )
        elif "id" in message:
            yield refusal(message)
