"""OpenAI Chat Completions, for OpenCode."""

import json

from tests.support.model_apis.base import REASONING, Call, Request, new_id, texts

PATHS = ("/chat/completions",)


def read(body):
    request = Request(body, tools=[tool["function"]["name"] for tool in body.get("tools", [])])
    for message in body["messages"]:
        if message["role"] == "assistant":
            request.texts, request.tool_output = [], None
        elif message["role"] == "user":
            request.texts += texts(message["content"])
        elif message["role"] == "tool":
            request.tool_output = "".join(texts(message["content"]))
    return request


def shell_call(request, command):
    return Call("bash", {"command": command, "description": "Runs a command"})


def events(request, chunks, call):
    completion = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "model": request.body["model"]}

    def event(delta, finish=None, **rest):
        return None, {
            **completion,
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
            **rest,
        }

    if request.thought:
        yield event({"role": "assistant", "reasoning_content": request.thought})
    for chunk in chunks:
        yield event({"role": "assistant", "content": chunk})
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        yield event(
            {"tool_calls": [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]}
        )
    used = request.charge()
    usage = {
        "prompt_tokens": used.uncached + used.cached,
        "prompt_tokens_details": {"cached_tokens": used.cached},
        "completion_tokens": used.output,
        "completion_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": sum(used),
    }
    yield event({}, "tool_calls" if call else "stop", usage=usage)
    yield None, "[DONE]"
