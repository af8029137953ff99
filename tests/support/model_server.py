"""A mock model server that speaks Anthropic Messages and OpenAI Responses.

The last directive in the newest user message chooses the reply:

    [[say TEXT]]   answer TEXT
    [[run CMD]]    ask to run a command that needs permission, then answer with its output
    [[hold]]       start answering, and finish once the test sets `release`
    [[error]]      fail with status 400
"""

import contextlib
import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_DIRECTIVE = re.compile(r"\[\[(\w+) ?(.*?)\]\]", re.DOTALL)


@dataclass
class Request:
    body: dict
    texts: list[str] = field(default_factory=list)  # from the user, since the model last spoke
    tool_output: str | None = None
    tools: list[str] = field(default_factory=list)

    @property
    def prompt(self):
        return next((text for text in reversed(self.texts) if not text.startswith("<system-reminder>")), "")

    @property
    def is_housekeeping(self):
        """Such as asking for a title."""
        return not self.tools or "format" in (self.body.get("text") or {})


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _texts(content):
    return (
        [content] if isinstance(content, str) else [part["text"] for part in content or [] if "text" in part]
    )


def _tool_names(tools):
    return [name for tool in tools or [] for name in _tool_names(tool.get("tools")) or [tool.get("name")]]


def _read_anthropic(body):
    request = Request(body, tools=_tool_names(body.get("tools")))
    for message in body["messages"]:
        content = message["content"]
        if message["role"] == "assistant":
            request.texts, request.tool_output = [], None
        elif message["role"] == "user":
            request.texts += _texts(content)
            for part in content if isinstance(content, list) else []:
                if part.get("type") == "tool_result":
                    request.tool_output = "".join(_texts(part.get("content")))
    return request


def _read_openai(body):
    request = Request(body, tools=_tool_names(body.get("tools")))
    for item in body["input"]:
        kind = item.get("type", "message")
        request.tools += _tool_names(item.get("tools"))
        if item.get("role") == "assistant" or kind.endswith("_call"):
            request.texts, request.tool_output = [], None
        elif item.get("role") == "user":
            request.texts += _texts(item.get("content"))
        elif kind.endswith("_call_output"):
            request.tool_output = "".join(_texts(item.get("output")))
    return request


def _anthropic_events(request, chunks, command):
    usage = {"input_tokens": 100, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}
    for chunk in chunks:
        yield "content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": chunk}}
    yield "content_block_stop", {"index": 0}
    if command:
        block = {"type": "tool_use", "id": _id("toolu"), "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
        yield "content_block_start", {"index": 1, "content_block": block}
        yield "content_block_delta", {"index": 1, "delta": delta}
        yield "content_block_stop", {"index": 1}
    stop = {"stop_reason": "tool_use" if command else "end_turn", "stop_sequence": None}
    yield "message_delta", {"delta": stop, "usage": {"output_tokens": 20}}
    yield "message_stop", {}


def _openai_call(command, tools):
    arguments = json.dumps(
        {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run?"}
    )
    call = {"id": _id("fc"), "call_id": _id("call")}
    if "exec_command" in tools:
        return {**call, "type": "function_call", "name": "exec_command", "arguments": arguments}
    source = f"text((await tools.exec_command({arguments})).output)"  # some models call tools from JavaScript
    return {**call, "type": "custom_tool_call", "name": "exec", "input": source}


def _openai_events(request, chunks, command):
    response = {"id": _id("resp"), "model": request.body["model"]}
    item = {"id": _id("msg"), "type": "message", "role": "assistant", "content": []}
    yield "response.created", {"response": response}
    yield "response.output_item.added", {"output_index": 0, "item": item}
    text = ""
    for chunk in chunks:
        text += chunk
        where = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        yield "response.output_text.delta", {**where, "delta": chunk}
    content = [{"type": "output_text", "text": text}]
    yield "response.output_item.done", {"output_index": 0, "item": {**item, "content": content}}
    if command:
        yield "response.output_item.done", {"output_index": 1, "item": _openai_call(command, request.tools)}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    yield "response.completed", {"response": {**response, "usage": usage}}


_APIS = {"messages": (_read_anthropic, _anthropic_events), "responses": (_read_openai, _openai_events)}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._refuse(404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        api = _APIS.get(self.path.partition("?")[0].rpartition("/")[2])
        with contextlib.suppress(ConnectionError):  # the turn was interrupted
            self._answer(api[0](body), api[1]) if api else self._refuse(404)

    def _answer(self, request, events):
        verb, argument = "say", '{"title": "A task"}'
        if not request.is_housekeeping:
            self.server.requests.append(request)
            usual = ("say", "ok" if request.prompt else f"Tool said: {request.tool_output}")
            verb, argument = [usual, *_DIRECTIVE.findall(request.prompt)][-1]
        if verb == "error":
            return self._refuse(400)
        chunks = self._held() if verb == "hold" else ["Running it." if verb == "run" else argument]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events(request, chunks, argument if verb == "run" else None):
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode())
        return None

    def _held(self):
        yield "Thinking.\n\n"
        self.server.release.wait()
        yield "Released."

    def _refuse(self, status):
        error = {
            "type": "error",
            "error": {"type": "invalid_request_error", "message": f"mock error {status}"},
        }
        body = json.dumps(error).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def prompts(self):
        """Each prompt that reached the model, as often as it did."""
        return [request.prompt.strip() for request in self.requests if request.prompt]

    def __exit__(self, *_):
        self.release.set()
        self.shutdown()
        self.server_close()
