"""Frames on a session's socket: a kind byte, a 32-bit length and the payload."""

import json
import struct
from collections.abc import Iterator
from typing import Any

from tauwatch.protocol.errors import Failure

VERSION = 1
# JSON can spell one byte of a 1 MiB message as six.
MAX_FRAME = 8 * 1024 * 1024

REQUEST = b"Q"  # client: {version, command, cwd, token, environment}
RESPONSE = b"R"  # session: {result, error}; also ends an attachment
HOOK = b"H"  # hook: token, generation and the provider's payload, one after another on lines
ATTACH = b"A"  # client: {version, columns, lines, erase, cwd, environment}
TERMINAL = b"T"  # either way: terminal bytes
RESIZE = b"S"  # client: [columns, lines]
EDIT = b"E"  # session: text for $EDITOR; client: {text} or {error}
GOODBYE = b"B"  # client: it is leaving, and will restore its terminal itself
_KINDS = REQUEST + RESPONSE + HOOK + ATTACH + TERMINAL + RESIZE + EDIT + GOODBYE
# No frame: one byte before ATTACH, which carries a descriptor of the client's terminal.
LENT = b"L"

_HEADER = struct.Struct(">cI")


def frame(kind: bytes, payload: bytes) -> bytes:
    return _HEADER.pack(kind, len(payload)) + payload


def json_frame(kind: bytes, value: Any) -> bytes:
    # The standard encoder, because it alone carries the undecodable bytes of an environment.
    return frame(kind, json.dumps(value).encode())


class FrameReader:
    """Cuts a byte stream into frames, refusing a bad one from its header alone."""

    def __init__(self, limit: int = MAX_FRAME) -> None:
        self._limit = limit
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
            if length > self._limit:
                raise Failure("too_large", f"A frame may hold {self._limit} bytes, not {length}.")
            end = _HEADER.size + length
            if len(buffer) < end:
                return
            payload = bytes(buffer[_HEADER.size : end])
            del buffer[:end]
            yield kind, payload
