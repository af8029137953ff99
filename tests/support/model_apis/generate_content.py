"""Google's generateContent, for Gemini CLI."""

from tests.support.model_apis.base import REASONING, Call, Request, texts

UNSTREAMED = (":generateContent",)
PATHS = (":streamGenerateContent", *UNSTREAMED)


def read(body):
    tools = [each["name"] for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])]
    request = Request(body, tools=tools)
    for content in body["contents"]:
        if content["role"] == "model":
            request.texts, request.tool_output = [], None
            continue
        request.texts += [
            text for text in texts(content["parts"]) if not text.startswith("<session_context>")
        ]
        for part in content["parts"]:
            if "functionResponse" in part:
                request.tool_output = "".join(map(str, part["functionResponse"]["response"].values()))
    return request


def shell_call(request, command):
    return Call("run_shell_command", {"command": command})


def _response(part, **more):
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, **more}]}


def _last(request, part):
    used = request.charge()
    usage = {
        "promptTokenCount": used.uncached + used.cached,
        "cachedContentTokenCount": used.cached,
        "candidatesTokenCount": used.output - REASONING,
        "thoughtsTokenCount": REASONING,
        "totalTokenCount": sum(used),
    }
    return _response(part, finishReason="STOP") | {"usageMetadata": usage}


def whole(request, chunks):
    return _last(request, {"text": "".join(chunks)})


def events(request, chunks, call):
    said = ""
    if request.thought:
        yield None, _response({"text": request.thought, "thought": True})
    for chunk in chunks:
        said += chunk
        yield None, _response({"text": chunk})
    if "complete_task" in request.tools and not call:  # the only way for a subagent to answer
        call = Call("complete_task", {"result": {"response": said}})
    last = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": ""}
    yield None, _last(request, last)
