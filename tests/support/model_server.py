"""A mock model server that speaks each API in `model_apis`.

The last directive in the newest user message chooses the reply:

    [[say TEXT]]         answer TEXT
    [[think TEXT]]       reason TEXT, then answer
    [[run CMD]]          ask to run a command that needs permission, then answer with its output
    [[call TOOL JSON]]   call any tool, then answer with its output; see `call`
    [[reply TOOL TEXT]]  call the tool that replies to the newest request
    [[steps NUMBER]]     follow several directives, each after the last one's tool output; see `in_turn`
    [[hold]]             start answering, and finish once the test sets `release`
    [[error]]            fail with status 400
    [[limited]]          fail with status 429 until the test sets `release`
"""

import contextlib
import importlib
import json
import pkgutil
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_apis
from tests.support.model_apis.base import Call

_DIRECTIVE = re.compile(r"\[\[(\w+) ?(.*?)\]\]", re.DOTALL)
_APIS = [
    importlib.import_module(f"{model_apis.__name__}.{module.name}")
    for module in pkgutil.iter_modules(model_apis.__path__)
    if module.name != "base"
]
_ERRORS = {400: "invalid_request_error", 404: "not_found_error", 429: "rate_limit_error"}


def call(tool, **arguments):
    """The directive for a tool call. Its arguments may hold further directives."""
    text = json.dumps(arguments).replace("[[", r"\u005b\u005b").replace("]]", r"\u005d\u005d")
    return f"[[call {tool} {text}]]"


_STEPS = []


def in_turn(directives):
    _STEPS.append(list(directives))
    return f"[[steps {len(_STEPS) - 1}]]"


def _tool_call(api, request, verb, argument):
    tool, _, rest = argument.partition(" ")
    match verb:
        case "run":
            return api.shell_call(request, argument)
        case "call":
            return Call(tool, json.loads(rest))
        case "reply":
            request_id = re.findall(r"tauwatch reply (r\.\w+)", json.dumps(request.body))[-1]
            return Call(tool, {"request_id": request_id, "text": rest})
    return None


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._refuse(404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        api = next((each for each in _APIS if self.path.partition("?")[0].endswith(each.PATHS)), None)
        with contextlib.suppress(ConnectionError):  # the turn was interrupted
            self._answer(api, api.read(body)) if api else self._refuse(404)

    def _answer(self, api, request):
        verb, argument = "say", '{"title": "A task"}'
        if request.is_housekeeping:
            self.server.side.append(request)
        else:
            usual = ("say", "ok" if request.prompt else f"Tool said: {request.tool_output}")
            cued = [directive for cue, directive in self.server.replies_to.items() if cue in request.prompt]
            verb, argument = [usual, *_DIRECTIVE.findall(" ".join([request.prompt, *cued]))][-1]
            if verb == "steps":
                self.server.steps = _STEPS[int(argument)]
            if self.server.steps and (verb == "steps" or not request.prompt):
                verb, argument = _DIRECTIVE.findall(self.server.steps.pop(0))[-1]
            if verb == "think":
                request.thought, argument = argument, "ok"
            if verb == "limited" and not self.server.release.is_set():
                self.server.limited += 1
                return self._refuse(429)
            self.server.requests.append(request)
        if verb == "error":
            return self._refuse(400)
        tool_call = _tool_call(api, request, verb, argument)
        chunks = self._held() if verb == "hold" else ["Running it." if tool_call else argument or "ok"]
        if self.path.endswith(getattr(api, "UNSTREAMED", ())):
            return self._send_json(200, api.whole(request, chunks))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in api.events(request, chunks, tool_call):
            if name:
                self.wfile.write(f"event: {name}\n".encode())
                data = {"type": name, **data}
            self.wfile.write(f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode())
        return None

    def _held(self):
        yield "Thinking.\n\n"
        self.server.release.wait()
        yield "Released."

    def _refuse(self, status):
        error = {"type": _ERRORS[status], "code": status, "message": f"mock error {status}"}
        self._send_json(status, {"type": "error", "error": error})

    def _send_json(self, status, data):
        body = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.steps = []
        self.side = []  # requests that are no part of a turn, such as for a title
        self.limited = 0  # requests refused with 429, which are not among `requests`
        self.replies_to = {}  # directives for prompts that a test does not write, by a part of the prompt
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
