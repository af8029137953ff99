"""OpenAI Chat Completions, for OpenCode."""

import json
import math
import re
import time

from tests.support.model_apis.base import REASONING, Call, Request, new_id, texts

PATHS = ("/chat/completions",)
_CLOCK = re.compile(r"\A<current_datetime>.*?</current_datetime>\s*")  # Copilot CLI's, before each prompt


def read(body):
    request = Request(body, tools=[tool["function"]["name"] for tool in body.get("tools", [])])
    for message in body["messages"]:
        if message["role"] == "assistant":
            request.texts, request.tool_output = [], None
        elif message["role"] == "user":
            said = (_CLOCK.sub("", text) for text in texts(message["content"]))
            request.add([text for text in said if not text.startswith("<system_reminder>")])
        elif message["role"] == "tool":
            request.tool_output = "".join(texts(message["content"]))
    return request


def shell_call(request, command):
    if "shell" in request.tools:  # OpenCode 2
        return Call("shell", {"command": command})
    name = "Bash" if "Bash" in request.tools else "bash"
    return Call(name, {"command": command, "description": "Runs a command"})


def used_up(resets_at):
    if resets_at is None:
        return {"Retry-After-Ms": 50}, {
            "type": "insufficient_quota",
            "message": "You exceeded your current quota",
        }
    wait = {"Retry-After": math.ceil(resets_at - time.time())}
    return wait, {"type": "GoUsageLimitError", "message": "The usage limit has been reached"}


def events(request, chunks, calls):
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
    for index, call in enumerate(calls):
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        yield event(
            {"tool_calls": [{"index": index, "id": new_id("call"), "type": "function", "function": function}]}
        )
    used = request.charge()
    usage = {
        "prompt_tokens": used.uncached + used.cached,
        "prompt_tokens_details": {"cached_tokens": used.cached},
        "completion_tokens": used.output,
        "completion_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": sum(used),
    }
    yield event({}, "tool_calls" if calls else "stop", usage=usage)
    yield None, "[DONE]"
