"""`tauwatch --stdio`: the far end of an ssh connection, and an ordinary client of the session here.

The first frame is one that a session would take, with the session's id added. It runs with this
process's directory and environment. If that frame is a CHANNEL, so are all others, each standing for a
connection of its own.
"""

import contextlib
import json
import os
import selectors
import socket
import threading
from collections.abc import Iterator
from typing import Any

from tauwatch.clients import connection, identity
from tauwatch.common.errors import Failure
from tauwatch.common.full_screen import TERMINAL_VARIABLES
from tauwatch.config import hosts
from tauwatch.protocol import framing


def _write(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]


@contextlib.contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Failure("bad_frame", "The frame is not a valid request.", "Use `tauwatch --host`.") from None


def _decode_opening_frame(payload: bytes) -> tuple[str, dict[str, Any]]:
    with _well_formed():
        body = dict(json.loads(payload))
        if body["version"] != framing.VERSION:
            hint = "Install the same version on both."
            raise Failure("version_mismatch", "The two machines run different versions of tauwatch.", hint)
        theirs = body.get("environment", {})
        terminal = {name: str(theirs[name]) for name in TERMINAL_VARIABLES if name in theirs}
        greeting = connection.greeting()
        greeting["environment"] |= terminal
        return identity.check_session(str(body["session"])), body | greeting


def _run(payload: bytes) -> None:
    from tauwatch.clients.execution import execute
    from tauwatch.protocol.parsing import from_wire

    def end_with_the_caller() -> None:
        while os.read(0, 65536):
            pass
        os._exit(0)

    def pass_on(note: str) -> None:
        _write(framing.frame(framing.NOTE, note.encode()))

    session_id, body = _decode_opening_frame(payload)
    command = from_wire(body.get("command"))
    if command.waits or command.only_looks:
        threading.Thread(target=end_with_the_caller, daemon=True).start()
    result = execute(
        command,
        session_id,
        body.get("key"),
        bool(body.get("is_repeat")),
        note=pass_on if body.get("takes_notes") else None,
    )
    _write(framing.response_frame(result))


def _connect(kind: bytes, payload: bytes) -> socket.socket:
    session_id, body = _decode_opening_frame(payload)
    if kind == framing.ATTACH:
        session = connection.reach_to_attach(session_id, is_returning=bool(body.get("is_returning")))
    elif kind in (framing.REQUEST, framing.FOLLOW, framing.MIRROR, framing.QUERY):
        session = connection.reach_when_started(session_id)
    else:
        raise Failure("bad_frame", "A connection cannot start with that frame.", "Use `tauwatch --host`.")
    session.sendall(framing.json_frame(kind, body))
    return session


class _Relay:
    """Passes frames between standard input and output and the sessions on this machine."""

    def __init__(self) -> None:
        self._selector = selectors.PollSelector()  # epoll refuses a plain file
        self._selector.register(0, selectors.EVENT_READ)
        self._reader = framing.FrameReader(framing.MAX_FRAME + 64)
        self._sessions: dict[int | None, socket.socket] = {}  # by channel

    def run(self) -> None:
        while True:
            for key, _ in self._selector.select():
                if key.fd == 0:
                    if not (data := os.read(0, 65536)):
                        return None
                    for kind, payload in self._reader.feed(data):
                        if kind == framing.REQUEST and not self._sessions:
                            return _run(payload)
                        self._take(kind, payload)
                elif self._sessions.get(key.data) is key.fileobj and not self._pass_back(key.data):
                    return None

    def _take(self, kind: bytes, payload: bytes) -> None:
        if kind != framing.CHANNEL:
            if None in self._sessions:
                self._send(None, framing.frame(kind, payload))
            else:
                self._open(None, kind, payload)
            return
        number, opens, data = framing.from_channel(payload)
        if opens:
            try:
                self._open(number, *next(framing.FrameReader().feed(data), (b"", b"")))
            except Failure as failure:
                _write(framing.channel_frame(number, framing.response_frame(None, failure)))
        elif number in self._sessions:
            if data:
                self._send(number, data)
            else:
                self._close(number)

    def _open(self, number: int | None, kind: bytes, payload: bytes) -> None:
        session = _connect(kind, payload)
        self._sessions[number] = session
        self._selector.register(session, selectors.EVENT_READ, number)

    def _send(self, number: int | None, data: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # its last words are still to be read
            self._sessions[number].sendall(data)

    def _close(self, number: int | None) -> None:
        session = self._sessions.pop(number)
        self._selector.unregister(session)
        session.close()

    def _pass_back(self, number: int | None) -> bool:
        """Pass what a session sent to the other machine. Returns whether to go on."""
        data = b""
        with contextlib.suppress(ConnectionError):
            data = self._sessions[number].recv(65536)
        _write(data if number is None else framing.channel_frame(number, data))
        if not data:
            self._close(number)
        return bool(data) or number is not None


def serve() -> None:
    _write(hosts.GREETING)
    try:
        _Relay().run()
    except Failure as failure:
        _write(framing.response_frame(failure.result, failure))
