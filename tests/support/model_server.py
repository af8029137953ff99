"""A mock model server that speaks each API in `model_apis`.

The last directive in the newest user message chooses the reply:

    [[say TEXT]]         answer TEXT
    [[think TEXT]]       reason TEXT, then answer
    [[run CMD]]          ask to run a command that needs permission, then answer with its output
    [[call TOOL JSON]]   call any tool, then answer with its output; see `call`
    [[reply TOOL TEXT]]  call the tool that replies to the newest request
    [[steps NUMBER]]     follow several directives, each after the last one's tool output; see `in_turn`
    [[together NUMBER]]  make several calls at once; see `together`
    [[hold]]             start answering, and finish once the test sets `release`
    [[error STATUS]]     fail with that status, by default 400
    [[limited]]          fail with status 429 until the test sets `release`

A prompt that says to continue gets the reply to the one before it. Wherever it stands, `[[limit N]]` uses up
the plan of the request's key for N seconds, the first time that its prompt is seen.
"""

import contextlib
import importlib
import json
import pkgutil
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_apis
from tests.support.model_apis.base import Call

_DIRECTIVE = re.compile(r"\[\[(\w+) ?(.*?)\]\]", re.DOTALL)
_APIS = [
    importlib.import_module(f"{model_apis.__name__}.{module.name}")
    for module in pkgutil.iter_modules(model_apis.__path__)
    if module.name != "base"
]
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_LIMIT = re.compile(r"\[\[limit (\d+)\]\]")
_PREFACE = re.compile(r"\A.*\[Message:\]", re.DOTALL)  # which quotes earlier prompts
_KEY_HEADERS = ("x-api-key", "x-goog-api-key", "authorization")


def call(tool, **arguments):
    """The directive for a tool call. Its arguments may hold further directives."""
    text = json.dumps(arguments).replace("[[", r"\u005b\u005b").replace("]]", r"\u005d\u005d")
    return f"[[call {tool} {text}]]"


_STEPS = []


def in_turn(directives):
    _STEPS.append(list(directives))
    return f"[[steps {len(_STEPS) - 1}]]"


def together(*directives):
    _STEPS.append(list(directives))
    return f"[[together {len(_STEPS) - 1}]]"


def _tool_calls(api, request, verb, argument):
    directives = (
        _DIRECTIVE.findall("".join(_STEPS[int(argument)])) if verb == "together" else [(verb, argument)]
    )
    return [made for each in directives if (made := _tool_call(api, request, *each))]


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
    def _limit(self, request):
        """When the plan that this request is on comes back, if it is used up."""
        server, key = self.server, request.key
        if (
            (found := _LIMIT.search(_PREFACE.sub("", request.prompt)))
            and request.prompt not in server.limits_set
            and not request.is_continuation
        ):
            server.limits_set.add(request.prompt)
            server.use_up(key, int(found[1]))
        resets_at = server.resets.get(key, 0)
        return resets_at if resets_at > time.time() else None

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
            request.key = next(filter(None, map(self.headers.get, _KEY_HEADERS)), "")
            scripted = self.server.script(request)
            if resets_at := self._limit(request):
                self.server.refused.append(request)
                headers, error = api.used_up(resets_at if self.server.tells_reset else None)
                return self._send_json(429, {"type": "error", "error": error}, headers)
            if status := self.server.outage:
                self.server.refused.append(request)
                return self._refuse(status)
            usual = ("say", "ok" if request.prompt else f"Tool said: {request.tool_output}")
            cued = [directive for cue, directive in self.server.replies_to.items() if cue in request.prompt]
            said = _LIMIT.sub("", " ".join([_PREFACE.sub("", request.task), *cued, scripted]))
            verb, argument = [usual, *_DIRECTIVE.findall(said)][-1]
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
            return self._refuse(int(argument or 400))
        calls = _tool_calls(api, request, verb, argument)
        chunks = self._held() if verb == "hold" else ["Running it." if calls else argument or "ok"]
        if self.path.endswith(getattr(api, "UNSTREAMED", ())):
            return self._send_json(200, api.whole(request, chunks))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        if hasattr(api, "plan_headers"):
            for name, value in api.plan_headers(self.server.plan_used, self.server.window_ends).items():
                self.send_header(name, str(value))
        self.end_headers()
        for name, data in api.events(request, chunks, calls):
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
        error = {"type": _ERRORS.get(status, "api_error"), "code": status, "message": f"mock error {status}"}
        self._send_json(status, {"type": "error", "error": error}, {"Retry-After": self.server.retry_after})

    def _send_json(self, status, data, headers=None):
        body = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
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
        self.refused = []  # requests that met a limit or an outage, which are not among them either
        self.outage = None  # the status with which every request fails
        self.retry_after = 1
        self.resets, self.limits_set = {}, set()
        self.tells_reset = True
        self.plan_used, self.window_ends = 0.42, int(time.time()) + 3600
        self.replies_to = {}  # directives for prompts that a test does not write, by a part of the prompt
        self.script = lambda request: ""  # gives a directive that outranks the prompt's
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def use_up(self, key, seconds):
        self.resets[key] = int(time.time()) + seconds + 1

    @property
    def prompts(self):
        """Each prompt that reached the model, as often as it did."""
        return [request.prompt.strip() for request in self.requests if request.prompt]

    def __exit__(self, *_):
        self.release.set()
        self.shutdown()
        self.server_close()
