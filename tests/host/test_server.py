import json
import struct

import pytest

from tauwatch.protocol.framing import ATTACH, HOOK, REQUEST, RESIZE, VERSION, frame, json_frame

GREETING = {"version": VERSION, "cwd": "/", "environment": {}}
FRAMES = {
    "garbage": (b"GET / HTTP/1.1\r\n\r\n", "bad_frame"),
    "oversized": (REQUEST + struct.pack(">I", 2**31), "too_large"),
    "not JSON": (frame(REQUEST, b"\xff{"), "bad_frame"),
    "not an object": (json_frame(REQUEST, [1]), "bad_frame"),
    "deeply nested": (frame(REQUEST, b"[" * 200_000), "bad_frame"),
    "out of place": (json_frame(RESIZE, [80, 24]), "bad_frame"),
    "half a greeting": (json_frame(ATTACH, GREETING), "bad_frame"),
    "other version": (json_frame(REQUEST, GREETING | {"version": 0}), "version_mismatch"),
    "unknown command": (json_frame(REQUEST, GREETING | {"command": {"command": "dance"}}), "bad_usage"),
    "wrong type": (json_frame(REQUEST, GREETING | {"command": {"command": "send", "to": 1}}), "bad_usage"),
    "over 1 MiB": (
        json_frame(REQUEST, GREETING | {"command": {"command": "send", "to": "bot", "text": "é" * 600_000}}),
        "too_large",
    ),
}


def exchange(session, data):
    with session.connect() as connection:
        connection.sendall(data)
        return connection.makefile("rb").read()


def test_bad_frame_gets_an_error_and_the_session_goes_on(session):
    session.puppet()
    codes = {
        name: json.loads(exchange(session, data)[5:])["error"]["code"] for name, (data, _) in FRAMES.items()
    }
    assert codes == {name: code for name, (_, code) in FRAMES.items()}
    assert session.call("message list") == []


@pytest.mark.parametrize("payload", [b"", b"token\n1\n{}", b"\xff\n\n"])
def test_stray_hook_is_ignored(session, payload):
    assert exchange(session, frame(HOOK, payload)) == b""
    assert session.call("agent list") == []


def test_half_sent_frame_holds_up_nobody(session):
    with session.connect() as stalled:
        stalled.sendall(REQUEST + struct.pack(">I", 100) + b"{")
        assert session.call("agent list") == []
