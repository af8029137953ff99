"""The first frame that a client sends on a connection, and how it is decoded and checked."""

import json
from typing import Annotated, Any, TypeVar

import msgspec

from tauwatch import __version__
from tauwatch.common.errors import TO_UPGRADE, Failure
from tauwatch.protocol import framing
from tauwatch.runtime.hosts.queries import Query

G = TypeVar("G", bound="Greeting")
_IN_ANY_VERSION = ("session start", "session kill")  # so that any session can be listed and stopped
_LARGEST_SIDE = 1000


class Greeting(msgspec.Struct, frozen=True, kw_only=True):
    """What every client says of itself: its versions, directory and environment."""

    version: int
    cwd: str
    environment: dict[str, str]
    release: str | None = None

    @property
    def upgrade_note(self) -> str:
        if self.release in (None, __version__):
            return ""
        return f"This session runs tauwatch {__version__}, and your client {self.release}. {TO_UPGRADE}"


class ClientRequest(Greeting, frozen=True, kw_only=True):
    """A greeting that asks for one command to be run."""

    command: dict[str, Any]
    key: str | None = None
    takes_notes: bool = False
    # A device that is paired with the machine that asks.
    for_device: Annotated[str, msgspec.Meta(max_length=200)] | None = None


class AttachRequest(Greeting, frozen=True, kw_only=True):
    """A greeting that asks for the UI, and describes the client's terminal."""

    columns: int
    lines: int
    erase: int
    keeps_view: bool = False
    edits_files: bool = False
    has_clipboard: bool = False
    view: str = ""


class MirrorRequest(Greeting, frozen=True, kw_only=True):
    """A greeting from another host that asks to be shown one agent's terminal."""

    agent: str


class QueryRequest(Greeting, frozen=True, kw_only=True):
    """A greeting from another host that asks something for one of its screens."""

    query: Query


def decode(payload: bytes, kind: type[G], *, any_version: bool = False) -> G:
    try:
        body = json.loads(payload)
        if body["version"] != framing.VERSION and not (
            any_version or body.get("command", {}).get("command") in _IN_ANY_VERSION
        ):
            message = f"The session runs tauwatch {__version__}, which cannot talk to this client."
            raise Failure("version_mismatch", message, TO_UPGRADE)
        return msgspec.convert(body, kind)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.ValidationError):
        raise Failure("bad_frame", "The frame is not a valid request.", "Use the tauwatch command.") from None


def clamp_size(columns: int, lines: int) -> tuple[int, int]:
    return min(max(columns, 1), _LARGEST_SIDE), min(max(lines, 1), _LARGEST_SIDE)


def decode_size(payload: bytes) -> tuple[int, int]:
    try:
        return clamp_size(*msgspec.json.decode(payload, type=tuple[int, int]))
    except msgspec.DecodeError:
        raise Failure("bad_frame", "The client sent a malformed frame.") from None
