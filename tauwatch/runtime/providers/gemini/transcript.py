"""How a Gemini CLI transcript ends. Its hook joins all of a turn's text, some twice, and omits errors."""

import os
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

_BLOCK = 256 * 1024


class TranscriptEnd(msgspec.Struct, frozen=True):
    answer: str | None = None  # None if the model did not have the last word
    error: str | None = None


class _Header(msgspec.Struct, frozen=True, rename="camel"):
    session_id: str | None = None


class _Row(msgspec.Struct, frozen=True, rename="camel"):
    type: str = ""
    content: Any = None
    tool_calls: list[msgspec.Raw] = []


def _lines_backwards(file: BinaryIO) -> Iterator[bytes]:
    end = file.seek(0, os.SEEK_END)
    rest = b""
    while end:
        start = file.seek(max(end - _BLOCK, 0))
        rest, *lines = (file.read(end - start) + rest).split(b"\n")
        yield from reversed(lines)
        end = start
    yield rest


def read_conversation_id(path: str) -> str | None:
    """The id under which the transcript can be resumed. None if it is missing, or has none."""
    try:
        with open(path, "rb") as file:
            return msgspec.json.decode(file.readline(), type=_Header).session_id
    except (OSError, ValueError):
        return None


def read_ending(path: str) -> TranscriptEnd | None:
    """None if the transcript is missing, or not in a form that is known."""
    try:
        with open(path, "rb") as file:
            for line in filter(None, _lines_backwards(file)):
                match msgspec.json.decode(line, type=_Row):
                    case _Row("gemini", str(text), []):
                        return TranscriptEnd(answer=text)
                    case _Row("error", str(text)):
                        return TranscriptEnd(error=text)
                    case _Row("user") | _Row("gemini", _, [_, *_]):
                        return TranscriptEnd()
                    case _Row("gemini"):
                        break
    except (OSError, ValueError):
        pass
    return None
