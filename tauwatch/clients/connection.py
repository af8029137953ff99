"""Reaching a session, and starting it when asked to."""

import fcntl
import json
import os
import socket
import sys
from typing import IO, Any

from tauwatch.protocol import framing, paths, sockets
from tauwatch.protocol.errors import Failure


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def reach(session_id: str, timeout: float | None = None) -> socket.socket:
    try:
        return sockets.connect(os.path.join(paths.session_directory(session_id), paths.SOCKET), timeout)
    except (FileNotFoundError, ConnectionRefusedError, NotADirectoryError):
        start = "tauwatch" if session_id == "main" else f"tauwatch -s {session_id}"
        raise Failure(
            "no_session", f"Session {session_id!r} is not running.", f"Start it with `{start}`."
        ) from None


def _lock(session_id: str) -> IO[str]:
    """Held while the session is started, or its journal is used without it."""
    directory = paths.session_directory(session_id)
    for private in (paths.state_directory(), paths.sessions_directory(), directory):
        os.makedirs(private, mode=0o700, exist_ok=True)
    lock = open(os.path.join(directory, "start.lock"), "w")  # noqa: SIM115 (the caller closes it)
    fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


def reach_or_start(session_id: str) -> socket.socket:
    with _lock(session_id):
        try:
            return reach(session_id)  # whoever comes second finds the session running
        except Failure:
            _run_host("session", session_id)
    return reach(session_id)


def request_offline(session_id: str, command: dict[str, Any]) -> Any:
    """Run one command, with the session if it is running and else without."""
    with _lock(session_id):
        try:
            connection = reach(session_id)
        except Failure:
            return _run_host("offline", session_id, json.dumps(_request_body(command)).encode())
    with connection:
        return request(connection, command)


def _run_host(module: str, session_id: str, given: bytes = b"") -> Any:
    import subprocess

    directory = paths.session_directory(session_id)
    log_path = os.path.join(directory, "session.log")
    where = [session_id, directory, paths.config_directory(), working_directory()]
    with open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
        # The session closes its standard output once it listens, or writes there why it cannot.
        verdict = subprocess.run(
            [sys.executable, "-P", "-m", f"tauwatch.host.{module}", *where],
            input=given,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=directory,
            # If an agent starts a session, deleting that agent must not end it.
            env={
                key: value
                for key, value in os.environ.items()
                if key not in ("TAUWATCH_TOKEN", "TAUWATCH_ROLE")
            },
            start_new_session=True,
        ).stdout
    if not verdict:
        raise Failure("failed", f"Session {session_id!r} did not start.", f"See {log_path}.")
    return unpack(verdict)


def unpack(response: bytes) -> Any:
    """The result in a response, or the failure in it raised."""
    body = json.loads(response)
    if error := body.get("error"):
        raise Failure(error["code"], error["message"], error["hint"], result=body.get("result"))
    return body.get("result")


def _request_body(command: dict[str, Any]) -> dict[str, Any]:
    return {
        "version": framing.VERSION,
        "command": command,
        "cwd": working_directory(),
        "environment": dict(os.environ),
    }


def request(connection: socket.socket, command: dict[str, Any]) -> Any:
    """Run one command and return its result as JSON values."""
    reader = framing.FrameReader(limit=2**32)
    try:
        connection.sendall(framing.json_frame(framing.REQUEST, _request_body(command)))
        while data := connection.recv(1 << 20):
            for _, payload in reader.feed(data):
                return unpack(payload)
    except ConnectionError:
        pass
    raise Failure(
        "no_session", "The session ended before it answered.", "Start it and check whether the command ran."
    )
