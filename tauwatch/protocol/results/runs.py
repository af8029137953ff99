"""What the `run` and `events` commands return."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from tauwatch.protocol.results.agents import UsageView


class RunState(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class RunView(Struct, frozen=True, kw_only=True):
    """One run of a profile. It is stored in the journal too, so a new field needs a default."""

    run_id: str
    state: RunState = RunState.RUNNING
    profile: str
    provider: str
    presentation: str
    scope: str
    agent: str | None
    commits: int = 0
    error: str | None = None
    rolled_back: bool = False
    created_at: str
    ended_at: str | None = None
    workspace: str
    memory: str  # where the scope's persist/ is kept
    usage: UsageView = UsageView()


class Event(Struct, frozen=True):
    """One entry in the event stream of a session or a run."""

    seq: int
    at: str
    type: str  # there may be more in later releases
    data: dict[str, Any]
    run_id: str | None = None
    agent: str | None = None


class EventPage(Struct, frozen=True):
    events: list[Event]
    last: int  # to pass as `after`


class RunFile(Struct, frozen=True):
    path: str
    size: int
