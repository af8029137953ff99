"""Google's generateContent, for Gemini CLI."""

import math
import time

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
        request.add([text for text in texts(content["parts"]) if not text.startswith("<session_context>")])
        for part in content["parts"]:
            if "functionResponse" in part:
                request.tool_output = "".join(map(str, part["functionResponse"]["response"].values()))
    return request


def shell_call(request, command):
    return Call("run_shell_command", {"command": command})


def used_up(resets_at):
    rpc = "type.googleapis.com/google.rpc"
    error = {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota."}
    if resets_at is None:
        daily = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}
        return {}, error | {"details": [{"@type": f"{rpc}.QuotaFailure", "violations": [daily]}]}
    seconds = math.ceil(resets_at - time.time())
    details = [
        {"@type": f"{rpc}.ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
        {"@type": f"{rpc}.RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    return {}, error | {"message": f"Your quota will reset after {seconds}s.", "details": details}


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


def events(request, chunks, calls):
    said = ""
    if request.thought:
        yield None, _response({"text": request.thought, "thought": True})
    for chunk in chunks:
        said += chunk
        yield None, _response({"text": chunk})
    if "complete_task" in request.tools and not calls:  # the only way for a subagent to answer
        calls = [Call("complete_task", {"result": {"response": said}})]
    *parts, last = [{"functionCall": {"name": call.tool, "args": call.arguments}} for call in calls] or [
        {"text": ""}
    ]
    for part in parts:
        yield None, _response(part)
    yield None, _last(request, last)
