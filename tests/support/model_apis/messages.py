"""Anthropic Messages, for Claude Code."""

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
            request.texts += texts(content)
            for part in content if isinstance(content, list) else []:
                if part.get("type") == "tool_result":
                    request.tool_output = "".join(texts(part.get("content")))
    return request


def shell_call(request, command):
    return Call("Bash", {"command": command})


def events(request, chunks, call):
    usage = {"input_tokens": 100, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}
    for chunk in chunks:
        yield "content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": chunk}}
    yield "content_block_stop", {"index": 0}
    if call:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        yield "content_block_start", {"index": 1, "content_block": block}
        yield "content_block_delta", {"index": 1, "delta": delta}
        yield "content_block_stop", {"index": 1}
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    yield "message_delta", {"delta": stop, "usage": {"output_tokens": 20}}
    yield "message_stop", {}
