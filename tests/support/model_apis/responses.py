"""OpenAI Responses, for Codex."""

import json

from tests.support.model_apis.base import REASONING, Call, Request, new_id, texts

PATHS = ("/responses",)


def _tool_names(tools):
    return [name for tool in tools or [] for name in _tool_names(tool.get("tools")) or [tool.get("name")]]


def read(body):
    request = Request(body, tools=_tool_names(body.get("tools")))
    for item in body["input"]:
        kind = item.get("type", "message")
        request.tools += _tool_names(item.get("tools"))
        if item.get("role") == "assistant" or kind.endswith("_call"):
            request.texts, request.tool_output = [], None
        elif item.get("role") == "user":
            request.add(texts(item.get("content")))
        elif kind == "agent_message" and "NEW_TASK" in str(item["content"]):
            request.add([part.get("encrypted_content", "") for part in item["content"]][-1:])
        elif kind.endswith("_call_output"):
            request.tool_output = "".join(texts(item.get("output")))
    return request


def shell_call(request, command):
    arguments = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run?"}
    return Call("exec_command", arguments)


def plan_headers(used, resets_at):
    window = {"used-percent": round(used * 100, 1), "window-minutes": 300, "reset-at": resets_at}
    return {f"x-codex-primary-{name}": value for name, value in window.items() if value is not None}


def used_up(resets_at):
    error = {
        "type": "usage_limit_reached",
        "message": "The usage limit has been reached",
        "plan_type": "plus",
    }
    return plan_headers(1.0, resets_at), error | {"resets_at": resets_at}


def _call_item(request, call):
    item, arguments = {"id": new_id("fc"), "call_id": new_id("call")}, json.dumps(call.arguments)
    if call.tool in request.tools:
        item |= {"namespace": "collaboration"} if call.tool == "spawn_agent" else {}
        return {**item, "type": "function_call", "name": call.tool, "arguments": arguments}
    source = f"text(await tools.{call.tool}({arguments}))"  # some models call tools from JavaScript
    return {**item, "type": "custom_tool_call", "name": "exec", "input": source}


def events(request, chunks, calls):
    response = {"id": new_id("resp"), "model": request.body["model"]}
    item = {"id": new_id("msg"), "type": "message", "role": "assistant", "content": []}
    yield "response.created", {"response": response}
    if request.thought:
        thought = {
            "id": new_id("rs"),
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": request.thought}],
        }
        yield "response.output_item.done", {"output_index": 0, "item": thought}
    yield "response.output_item.added", {"output_index": 0, "item": item}
    text = ""
    for chunk in chunks:
        text += chunk
        where = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        yield "response.output_text.delta", {**where, "delta": chunk}
    content = [{"type": "output_text", "text": text}]
    yield "response.output_item.done", {"output_index": 0, "item": {**item, "content": content}}
    for index, call in enumerate(calls, start=1):
        yield "response.output_item.done", {"output_index": index, "item": _call_item(request, call)}
    used = request.charge()
    usage = {
        "input_tokens": used.uncached + used.cached,
        "input_tokens_details": {"cached_tokens": used.cached},
        "output_tokens": used.output,
        "output_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": sum(used),
    }
    yield "response.completed", {"response": {**response, "usage": usage}}
