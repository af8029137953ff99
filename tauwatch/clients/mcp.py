"""A stdio MCP server whose tools are the commands that the table opens to agents.

The official package takes over a second to import, which every agent would pay at launch.
"""

import contextlib
import json
import os
import socket
import sys
import threading
from typing import Any

import msgspec

from tauwatch import __version__
from tauwatch.clients import tools
from tauwatch.clients.connection import reach, wait_for_start
from tauwatch.clients.execution import call
from tauwatch.clients.waiting import Wait
from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_NO_METHOD = -32601
_INVALID_PARAMS = -32602
_INSTRUCTIONS = (
    "Work with the other coding agents in this tauwatch session. `send` returns at once; `ask` waits for "
    "a reply. When a message to you carries a request id, answer it with `reply`."
)


class Message(msgspec.Struct):
    method: str | None = None
    id: int | str | None = None
    params: dict[str, Any] | None = None


class McpServer:
    def __init__(self, session_id: str, in_run: bool) -> None:
        self._session_id = session_id
        self._tools = tools.served(in_run)
        self._instructions = "End this run by calling `finish`." if in_run else _INSTRUCTIONS
        self._writing = threading.Lock()
        self._calls: dict[int | str, socket.socket | None] = {}  # closing one ends its wait in the session
        self._threads: list[threading.Thread] = []

    def serve(self) -> None:
        while line := sys.stdin.buffer.readline(framing.MAX_FRAME):
            if len(line) == framing.MAX_FRAME:
                while line and not line.endswith(b"\n"):
                    line = sys.stdin.buffer.readline(framing.MAX_FRAME)
                self._fail(None, _INVALID_REQUEST, "A message may hold 8 MiB.")
            elif line.strip():
                self._receive(line)
        for thread in self._threads:
            thread.join(1 / len(self._threads))  # quick calls may finish; nobody is left for a long one

    def _receive(self, line: bytes) -> None:
        try:
            message = msgspec.convert(json.loads(line), Message)  # which takes half an emoji, and so its id
        except msgspec.ValidationError as error:
            return self._fail(None, _INVALID_REQUEST, str(error))
        except (ValueError, RecursionError) as error:
            return self._fail(None, _PARSE_ERROR, str(error))
        params = message.params or {}
        match message.method, message.id:
            case "notifications/cancelled", _ if isinstance(cancelled := params.get("requestId"), int | str):
                if connection := self._calls.pop(cancelled, None):
                    with contextlib.suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)
            case (None, _) | (_, None):
                pass  # a response or a notification
            case "initialize", id:
                wanted = params.get("protocolVersion")
                greeting: dict[str, Any] = {
                    "protocolVersion": wanted if wanted in VERSIONS else VERSIONS[0],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "tauwatch", "version": __version__},
                    "instructions": self._instructions,
                }
                self._send(id, result=greeting)
            case "ping", id:
                self._send(id, result={})
            case "tools/list", id:
                self._send(id, result={"tools": tools.describe(self._tools)})
            case "tools/call", int() | str() as id:
                self._call(id, params.get("name"), params.get("arguments") or {})
            case method, id:
                self._fail(id, _NO_METHOD, f"There is no method {method!r:.80}.")
        return None

    def _call(self, id: int | str, name: object, arguments: object) -> None:
        if not isinstance(name, str) or name not in self._tools:
            return self._fail(id, _INVALID_PARAMS, f"There is no tool {name!r:.80}.")
        try:
            command = tools.command(self._tools, name, arguments)
        except Failure as failure:
            return self._conclude(id, None, failure)
        self._calls[id] = None
        patience = Wait(self._directory, getattr(command, "timeout", None))

        def connect() -> socket.socket:
            if id not in self._calls:
                raise Failure("failed", "The call was cancelled.")
            connection = self._calls[id] = self._connect(patience)
            return connection

        def wait() -> None:
            result = failure = None
            try:
                result = call(command, self._directory, connect, wait=patience)
            except Failure as error:
                result = error.result
                failure = error
            if self._calls.pop(id, False) is not False:
                self._conclude(id, result, failure)

        self._threads = [*filter(threading.Thread.is_alive, self._threads)]
        self._threads.append(threading.Thread(target=wait, daemon=True))
        return self._threads[-1].start()

    @property
    def _directory(self) -> str:
        # A CLI gives its servers few variables, and those that locate the session may not be among them.
        given = os.environ.get("TAUWATCH_SESSION_DIR", "")
        return (
            given
            if os.path.basename(given) == self._session_id
            else paths.session_directory(self._session_id)
        )

    def _connect(self, wait: Wait) -> socket.socket:
        wait_for_start(self._directory, wait)
        with contextlib.suppress(OSError):
            return sockets.connect(os.path.join(self._directory, paths.SOCKET), None)
        return reach(self._session_id)

    def _conclude(self, id: int | str, result: Any, failure: Failure | None) -> None:
        if failure:
            result = {"error": failure.as_json(), "result": result}
        content = [{"type": "text", "text": json.dumps(result, ensure_ascii=False)}]
        # Without this, Gemini CLI takes the text for it, and then refuses what is not an object.
        wrapped = {} if isinstance(result, dict) else {"structuredContent": {"result": result}}
        self._send(id, result={"content": content, "isError": failure is not None, **wrapped})

    def _fail(self, id: int | str | None, code: int, message: str) -> None:
        self._send(id, error={"code": code, "message": message})

    def _send(self, id: int | str | None, **outcome: object) -> None:
        with self._writing:
            sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", "id": id, **outcome}).encode() + b"\n")
            sys.stdout.buffer.flush()


def serve(session_id: str, in_run: bool) -> None:
    os.environ["TAUWATCH_ROLE"] = "agent"  # whoever started it, a model chooses the calls
    McpServer(session_id, in_run).serve()
