"""The wire format of a session's socket. A frame is a kind byte, a 32-bit length and the payload."""

import json
import struct
from collections.abc import Iterator
from typing import Any

from tauwatch.common.errors import Failure

VERSION = 1
# JSON can spell one byte of a 1 MiB message as six.
MAX_FRAME = 8 * 1024 * 1024
MAX_ATTACHED_FRAME = 13 * MAX_FRAME  # the same for a file of 16 MiB, back from $EDITOR

# A greeting is {version, release, cwd, environment}.
REQUEST = b"Q"  # client: a greeting with {command, key, takes_notes}
NOTE = b"N"  # session, with `takes_notes`: a line for the person who waits, before the response
RESPONSE = b"R"  # session: {result, error}; also ends an attachment
HOOK = b"H"  # hook: token, generation and, unless that is spooled, the provider's payload, on lines
ATTACH = b"A"  # client: a greeting with {columns, lines, erase, keeps_view, view, edits_files, has_clipboard}
TERMINAL = b"T"  # either way: terminal bytes
RESIZE = b"S"  # client, or a mirrored terminal: [columns, lines]
# session: text for $EDITOR, with `edits_files` after a file name and NUL; client: {text} or {error}
EDIT = b"E"
COPY = b"Y"  # session, with `has_clipboard`: text for it; client: whether it took the text
GOODBYE = b"B"  # client: it is leaving, and will restore its terminal itself
VIEW = b"V"  # session: what the client is to hand to the next session process as `view`
HAND_OVER = b"X"  # client: a greeting; the session exits and leaves its agents. Frozen, for upgrades
# Between hosts.
FOLLOW = b"F"  # client: a greeting; session: news of its agents and Inbox, again and again
MIRROR = b"M"  # client: a greeting with {agent}; session: whether that runs, and its screen's checkpoint
QUERY = b"W"  # client: a greeting with {query}; session: for a watch, each change
TAKEN = b"K"  # a mirror: how many more bytes it has shown; a watch: it is ready for the next change
CHANNEL = b"C"  # either way: a number, whether this opens it, and bytes of that connection; none close it
_KINDS = b"QNRHATSEYBVXFMWKC"
# No frame: one byte before ATTACH, which carries a descriptor of the client's terminal.
LENT = b"L"

_HEADER = struct.Struct(">cI")


def frame(kind: bytes, payload: bytes) -> bytes:
    return _HEADER.pack(kind, len(payload)) + payload


def json_frame(kind: bytes, value: Any) -> bytes:
    # The standard encoder, because it alone carries the undecodable bytes of an environment.
    return frame(kind, json.dumps(value).encode())


def channel_frame(number: int, data: bytes, *, opens: bool = False) -> bytes:
    return frame(CHANNEL, number.to_bytes(4) + bytes([opens]) + data)


def from_channel(payload: bytes) -> tuple[int, bool, bytes]:
    """The channel's number, whether this frame opens it, and its data."""
    return int.from_bytes(payload[:4]), payload[4:5] == b"\1", payload[5:]


def response_frame(result: object, failure: Failure | None = None) -> bytes:
    return json_frame(RESPONSE, {"result": result, "error": failure and failure.as_json()})


def list_piece(entries: list[Any]) -> bytes:
    """Some entries of a list, for `list_response`."""
    return json.dumps(entries)[1:-1].encode()


def list_response(pieces: list[bytes]) -> Iterator[bytes]:
    """The response frame for a list, bit by bit."""
    start = b'{"error": null, "result": ['
    end = b"]}"
    commas = max(len(pieces) - 1, 0)
    yield _HEADER.pack(RESPONSE, len(start) + sum(map(len, pieces)) + commas + len(end)) + start
    for number, piece in enumerate(pieces):
        yield b"," + piece if number else piece
    yield end


def unpack(response: bytes) -> Any:
    """The result in a response, or the failure in it raised."""
    body = json.loads(response)
    if error := body.get("error"):
        raise Failure(error["code"], error["message"], error["hint"], result=body.get("result"))
    return body.get("result")


class FrameReader:
    """Cuts a byte stream into frames, refusing a bad one from its header alone."""

    def __init__(self, limit: int = MAX_FRAME) -> None:
        self.limit = limit
        self._buffer = bytearray()

    def feed(self, data: bytes | memoryview) -> Iterator[tuple[bytes, bytes]]:
        buffer = self._buffer
        buffer += data
        while buffer:
            if buffer[0] not in _KINDS:
                raise Failure("bad_frame", "That is not a tauwatch frame.", "Use the tauwatch command.")
            if len(buffer) < _HEADER.size:
                return
            kind, length = _HEADER.unpack_from(buffer)
            if length > self.limit:
                raise Failure("too_large", f"A frame may hold {self.limit} bytes, not {length}.")
            end = _HEADER.size + length
            if len(buffer) < end:
                return
            payload = bytes(buffer[_HEADER.size : end])
            del buffer[:end]
            yield kind, payload
