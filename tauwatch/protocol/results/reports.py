"""What `search`, `agent timeline` and the `journal` commands return."""

from msgspec import Struct


class CheckView(Struct, frozen=True):
    """The outcome of one check of `journal check` or `remote check`."""

    check: str
    ok: bool
    detail: str


class TimelineEntry(Struct, frozen=True, kw_only=True):
    """One line of an agent's timeline, made from one event of the journal."""

    event: int
    at: str
    agent: str
    thread: str | None = None  # a subagent's
    kind: str
    name: str | None = None
    status: str | None = None
    duration_ms: int | None = None
    ref: str | None = None  # what other entries know it by
    cause: str | None = None  # the `ref` of what it follows from
    peer: str | None = None  # who sent, got or decided it
    text: str = ""


class Hit(Struct, frozen=True):
    """One match of `search`."""

    event: int
    at: str
    agent: str
    agent_id: str
    kind: str
    snippet: str


class Backup(Struct, frozen=True):
    path: str
    bytes: int


class Pruned(Struct, frozen=True):
    before: str
    events: int
