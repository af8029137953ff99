"""What the `graph` commands return."""

from msgspec import Struct


class EdgeView(Struct, frozen=True):
    watcher: str
    target: str
    quiet: bool


class WatchRow(Struct, frozen=True):
    agent: str
    via: str | None  # None on a direct row
    watching: str | None


class WatchRows(Struct, frozen=True):
    rows: list[WatchRow]
    hidden: int
    active: int


class TalkView(Struct, frozen=True):
    sender: str
    recipient: str
    messages: int
    last_at: str
