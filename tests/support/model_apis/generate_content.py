"""Google's generateContent, for Gemini CLI."""

from tests.support.model_apis.base import Call, Request, texts

PATHS = (":streamGenerateContent",)


def read(body):
    tools = [each["name"] for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])]
    request = Request(body, tools=tools)
    for content in body["contents"]:
        if content["role"] == "model":
            request.texts, request.tool_output = [], None
            continue
        request.texts += [text for text in texts(content["parts"]) if not text.startswith("<session_context>")]
        for part in content["parts"]:
            if "functionResponse" in part:
                request.tool_output = "".join(map(str, part["functionResponse"]["response"].values()))
    return request


def shell_call(request, command):
    return Call("run_shell_command", {"command": command})


def events(request, chunks, call):
    def event(*parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    said = ""
    for chunk in chunks:
        said += chunk
        yield None, event({"text": chunk})
    if "complete_task" in request.tools and not call:  # the only way for a subagent to answer
        call = Call("complete_task", {"result": {"response": said}})
    last = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": ""}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    yield None, {**event(last, finishReason="STOP"), "usageMetadata": usage}
