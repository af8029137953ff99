"""Connects to a session's socket, starts the session when asked to, and sends it requests."""

import contextlib
import fcntl
import json
import os
import select
import socket
import sys
from typing import IO, Any

from tauwatch import __version__
from tauwatch.clients.waiting import Note as Note
from tauwatch.clients.waiting import Wait
from tauwatch.common import paths, sockets
from tauwatch.common.errors import TO_UPGRADE, UNKNOWN_COMMAND, Failure
from tauwatch.common.locks import take_lock
from tauwatch.protocol import framing, roles

_START_LOCK = "start.lock"


class CutOff(Failure):
    """The connection closed before the response came, so the command may or may not have run."""

    def __init__(self) -> None:
        hint = "Start it and check whether the command ran."
        super().__init__("no_session", "The session ended before it answered.", hint)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return paths.DELETED


def reach(session_id: str, timeout: float | None = None) -> socket.socket:
    """Connect to a running session, or fail with `no_session`."""
    try:
        return sockets.connect(os.path.join(paths.session_directory(session_id), paths.SOCKET), timeout)
    except (FileNotFoundError, ConnectionRefusedError, NotADirectoryError):
        start = "tauwatch" if session_id == "main" else f"tauwatch -s {session_id}"
        hint = f"Start it with `{start}`."
        if os.path.exists(os.path.join(paths.session_directory(session_id), paths.RUNNING)):
            hint = f"It was cut off, and its agents may still run. `{start}` takes them over."
        raise Failure("no_session", f"Session {session_id!r} is not running.", hint) from None


def is_running(session_id: str) -> bool:
    try:
        reach(session_id).close()
    except Failure:
        return False
    return True


def start_lock(session_id: str, wait: Wait | None = None) -> IO[str]:
    """Take the session's start lock.

    It is held while the session is started or restarted, or its journal is used without it.
    """
    directory = paths.session_directory(session_id)
    for private in (paths.state_directory(), paths.sessions_directory(), directory):
        os.makedirs(private, mode=0o700, exist_ok=True)
    lock = open(os.path.join(directory, _START_LOCK), "w")  # noqa: SIM115 (the caller closes it)
    try:
        take_lock(lock, fcntl.LOCK_EX, (wait or Wait()).for_a_start)
    except Failure:
        lock.close()
        raise
    return lock


def wait_for_start(directory: str, wait: Wait | None = None) -> None:
    """Return once nobody is starting or restarting the session there."""
    with contextlib.suppress(OSError), open(os.path.join(directory, _START_LOCK)) as lock:
        take_lock(lock, fcntl.LOCK_SH, (wait or Wait()).for_a_start)


def reach_when_started(session_id: str, wait: Wait | None = None) -> socket.socket:
    """Connect to a session, waiting for it if another client is starting it."""
    try:
        return reach(session_id)
    except Failure:
        wait_for_start(paths.session_directory(session_id), wait)
    return reach(session_id)


def start(session_id: str, root: str | None = None) -> None:
    """Start the session process. The caller holds the start lock."""
    _run_host("session", session_id, root=root or paths.check_directory(working_directory()))


def reach_or_start(session_id: str, wait: Wait | None = None) -> socket.socket:
    with start_lock(session_id, wait):
        try:
            return reach(session_id)  # whoever comes second finds the session running
        except Failure:
            start(session_id, interrupted_root(session_id))
    return reach(session_id)


def interrupted_root(session_id: str) -> str | None:
    """The project root of a session that nobody has asked to stop."""
    try:
        with open(os.path.join(paths.session_directory(session_id), paths.RUNNING), "rb") as file:
            return os.fsdecode(file.read())
    except FileNotFoundError:
        return None


def reach_to_attach(session_id: str, *, is_returning: bool) -> socket.socket:
    """Connect for an attach, and start the session if this client may.

    A client that lost its connection revives a session that crashed, but not one that was stopped.
    """
    if not (is_returning or roles.device_of(os.environ)[1]):
        return reach_or_start(session_id)
    with start_lock(session_id):
        if not is_running(session_id) and (root := interrupted_root(session_id)) is not None:
            start(session_id, root)
    return reach(session_id)


def request_offline(session_id: str, command: dict[str, Any], wait: Wait | None = None) -> Any:
    """Run one command, with the session if it is running and else without."""
    with start_lock(session_id, wait):
        try:
            connection = reach(session_id)
        except Failure:
            return _run_host("offline", session_id, json.dumps(greeting() | {"command": command}).encode())
    with connection:
        return request(connection, command, wait=wait)


def _run_host(module: str, session_id: str, given: bytes = b"", root: str | None = None) -> Any:
    import subprocess

    directory = paths.session_directory(session_id)
    log_path = os.path.join(directory, "session.log")
    where = [session_id, directory, paths.config_directory(), root or working_directory()]
    # If an agent starts a session, deleting that agent must not end it.
    personal = ("TAUWATCH_TOKEN", "TAUWATCH_ROLE", roles.DEVICE)
    environment = {key: value for key, value in os.environ.items() if key not in personal}
    if environment.get("TAUWATCH_HOME"):  # a relative one would mean something else there
        environment["TAUWATCH_HOME"] = paths.config_directory()
    with open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
        # The session closes its standard output once it listens, or writes there why it cannot.
        response = subprocess.run(
            [sys.executable, "-P", "-m", f"tauwatch.host.{module}", *where],
            input=given,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=directory,
            env=environment,
            start_new_session=True,
        ).stdout
    if not response:
        raise Failure("failed", f"Session {session_id!r} did not start.", f"See {log_path}.")
    return framing.unpack(response)


def greeting() -> dict[str, Any]:
    """What this client says of itself in the first frame of a connection."""
    return {
        "version": framing.VERSION,
        "release": __version__,
        "cwd": working_directory(),
        "environment": dict(os.environ),
    }


def _send(connection: socket.socket, data: bytes, wait: Wait | None) -> None:
    if wait is None:
        connection.sendall(data)
        return
    rest = memoryview(data)
    while rest:
        wait.until_ready(connection, select.POLLOUT)
        with contextlib.suppress(BlockingIOError):
            rest = rest[connection.send(rest, socket.MSG_DONTWAIT) :]


def _receive(connection: socket.socket, wait: Wait | None) -> bytes:
    if wait:
        wait.until_ready(connection, select.POLLIN)
    return connection.recv(1 << 20)


def exchange(connection: socket.socket, kind: bytes, body: dict[str, Any], wait: Wait | None = None) -> Any:
    """Send one frame and return the result in its response.

    Without `wait`, only the socket's own timeout ends the wait.
    """
    reader = framing.FrameReader(limit=2**32)
    note = wait.note if wait else None
    with contextlib.suppress(ConnectionError):
        _send(connection, framing.json_frame(kind, body | {"takes_notes": note is not None}), wait)
        while data := _receive(connection, wait):
            for answer_kind, payload in reader.feed(data):
                if answer_kind != framing.NOTE:
                    return framing.unpack(payload)
                if note:
                    note(payload.decode())
    raise CutOff


def request(
    connection: socket.socket, command: dict[str, Any], key: object = None, wait: Wait | None = None
) -> Any:
    """Run one command and return its result as JSON values."""
    try:
        return exchange(connection, framing.REQUEST, greeting() | {"command": command, "key": key}, wait)
    except Failure as failure:
        if not failure.message.startswith(UNKNOWN_COMMAND):
            raise
        message = f"The session runs another version of tauwatch. {failure.message}"
        raise Failure("version_mismatch", message, TO_UPGRADE) from None
