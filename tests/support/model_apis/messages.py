"""Anthropic Messages, for Claude Code."""

import itertools
import json

from tests.support.model_apis.base import Call, Request, new_id, texts

PATHS = ("/messages",)


def read(body):
    request = Request(body, tools=[tool.get("name") for tool in body.get("tools", [])])
    for message in body["messages"]:
        content = message["content"]
        if message["role"] == "assistant":
            request.texts, request.tool_output = [], None
        elif message["role"] == "user":
            request.add(texts(content))
            for part in content if isinstance(content, list) else []:
                if part.get("type") == "tool_result":
                    request.tool_output = "".join(texts(part.get("content")))
    return request


def shell_call(request, command):
    return Call("Bash", {"command": command})


def plan_headers(used, resets_at):
    status = "rejected" if used >= 1 else "allowed"
    plan = {"status": status, "reset": resets_at, "representative-claim": "five_hour"}
    plan |= {"5h-status": status, "5h-utilization": used, "5h-reset": resets_at}
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in plan.items() if value is not None}


def used_up(resets_at):
    return plan_headers(1.0, resets_at), {
        "type": "rate_limit_error",
        "message": "The usage limit has been reached",
    }


def _block(index, block, deltas):
    yield "content_block_start", {"index": index, "content_block": block}
    for delta in deltas:
        yield "content_block_delta", {"index": index, "delta": delta}
    yield "content_block_stop", {"index": index}


def events(request, chunks, calls):
    used, index = request.charge(can_write=True), itertools.count()
    usage = {
        "speed": request.body.get("speed", "standard"),
        "input_tokens": used.uncached,
        "cache_read_input_tokens": used.cached,
        "cache_creation_input_tokens": used.written,
        "output_tokens": 1,
    }
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    if request.thought:
        deltas = (
            {"type": "thinking_delta", "thinking": request.thought},
            {"type": "signature_delta", "signature": "s"},
        )
        yield from _block(next(index), {"type": "thinking", "thinking": ""}, deltas)
    deltas = ({"type": "text_delta", "text": chunk} for chunk in chunks)
    yield from _block(next(index), {"type": "text", "text": ""}, deltas)
    for call in calls:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call.tool, "input": {}}
        yield from _block(
            next(index), block, [{"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}]
        )
    stop = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    yield "message_delta", {"delta": stop, "usage": {"output_tokens": used.output}}
    yield "message_stop", {}
