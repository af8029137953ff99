"""What the `automation` and `schedule` commands return."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

Missed = Literal["skip", "once"]
Overlap = Literal["skip", "queue"]


class State(StrEnum):
    """The state of an automation's run, or of one of its steps. A run is never pending or skipped."""

    PENDING = "pending"
    RUNNING = "running"
    AWAITING_APPROVAL = "awaiting_approval"
    COMPLETED = "completed"
    SKIPPED = "skipped"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_active(self) -> bool:
        return self in (State.RUNNING, State.AWAITING_APPROVAL)

    @property
    def has_ended(self) -> bool:
        return not self.is_active and self is not State.PENDING


class Fault(Struct, frozen=True):
    """One mistake in a blueprint, and where it is."""

    file: str
    step: str | None
    field: str | None
    message: str

    def __str__(self) -> str:
        place = filter(None, (self.file, self.step and f"step {self.step}", self.field))
        return f"{', '.join(place)}: {self.message}"


class BlueprintView(Struct, frozen=True):
    """A blueprint: the file that defines an automation."""

    name: str
    description: str = ""
    inputs: dict[str, str | None] = {}  # their defaults; None for one that must be given
    steps: int = 0
    origin: Literal["shipped", "edited", "yours"] = "yours"
    path: str = ""  # where the user's file is, or would be
    faults: tuple[Fault, ...] = ()


class StepView(Struct, frozen=True, kw_only=True):
    """One step of an automation's run. It is stored in the journal too, so a new field needs a default."""

    state: State = State.PENDING
    output: str = ""
    truncated: bool = False
    error: str | None = None
    kind: str
    needs: tuple[str, ...] = ()
    parent: str | None = None  # the loop or automation step that it is part of
    attempts: int = 0
    started_at: str | None = None
    ended_at: str | None = None
    prompt: str | None = None  # an approval's
    decided_by: str | None = None
    agent: str | None = None
    directory: str | None = None  # that agent's
    request_id: str | None = None
    run_id: str | None = None  # a profile's


class AutomationSummary(Struct, frozen=True, kw_only=True):
    """An automation's run, without its steps.

    It is stored in the journal too, so a new field needs a default.
    """

    run_id: str
    state: State = State.RUNNING
    name: str
    directory: str
    schedule: str | None = None
    error: str | None = None
    created_at: str
    ended_at: str | None = None


class AutomationView(AutomationSummary, frozen=True, kw_only=True):
    """An automation's run, with its inputs and steps."""

    inputs: dict[str, str]
    steps: dict[str, StepView]


class ScheduleView(Struct, frozen=True, kw_only=True):
    """A schedule that runs a blueprint. It is stored in the journal too, so a new field needs a default."""

    name: str
    blueprint: str
    state: Literal["active", "paused", "finished"] = "active"
    next_at: str | None = None  # in its zone
    cron: str | None = None
    every: float | None = None  # seconds
    at: str | None = None
    zone: str
    missed: Missed = "skip"
    overlap: Overlap = "skip"
    inputs: dict[str, str] = {}
    directory: str
    queued: int = 0
    skipped: int = 0
    last_run: str | None = None

    @property
    def rule(self) -> str:
        if self.every is None:
            return self.cron or f"at {self.at}"
        units = (("d", 86400), ("h", 3600), ("m", 60))
        unit, length = next((each for each in units if self.every % each[1] == 0), ("s", 1))
        return f"every {self.every / length:g}{unit}"
