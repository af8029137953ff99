"""The few things that any provider can tell the runtime."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct


class Activity(StrEnum):
    IDLE = "idle"
    WORKING = "working"
    BLOCKED = "blocked"
    DONE = "done"
    ERROR = "error"


AT_REST = (Activity.IDLE, Activity.DONE, Activity.ERROR)


class Composer(StrEnum):
    EMPTY = "empty"
    DRAFT = "draft"
    ABSENT = "absent"  # a menu or a dialog has its place, or it has not been looked at


class Evidence(Struct, frozen=True):
    pass


class Reported(Evidence, frozen=True):
    """What the program says that it is doing. None withdraws what it said before."""

    activity: Activity | None
    source: str
    detail: str = ""


class ComposerSeen(Evidence, frozen=True):
    composer: Composer


class LineEntered(Evidence, frozen=True):
    """A person pressed Enter on a line of their own."""


class RanWithoutTurn(Evidence, frozen=True):
    """A command was taken, and the program is at rest again without having worked."""


class PromptTaken(Evidence, frozen=True):
    text: str


class Answered(Evidence, frozen=True):
    text: str | None
    is_revised: bool = False  # a hook of the user's, or a subagent's end, sent the turn back to work


class ToolChanged(Evidence, frozen=True):
    tool: str | None


class PermissionAsked(Evidence, frozen=True):
    """Stored in the journal: a new field needs a default."""

    summary: str
    detail: str  # the exact command or edit
    directory: str | None = None
    key: str = ""  # what its provider knows it by; with none, it is answered in the terminal


class ConversationChanged(Evidence, frozen=True):
    """The conversation that a resume should continue; None while it has nothing to continue."""

    id: str | None


class Transcribed(Evidence, frozen=True):
    """The program has added to its own record, or soon will."""

    path: str


Count = Annotated[int, Meta(ge=0, le=10**9)]
Moment = Annotated[float, Meta(ge=0, lt=2**37)]


class Said(Evidence, frozen=True):
    """This and the next four are entries of a provider's own record, each with that record's id and time.

    They are stored in the journal: a new field needs a default.
    """

    id: str
    at: Moment
    text: str
    is_reasoning: bool = False
    thread: str | None = None  # a subagent's


class ToolStarted(Evidence, frozen=True):
    id: str
    at: Moment
    name: str
    input: str
    thread: str | None = None


class ToolEnded(Evidence, frozen=True):
    id: str
    at: Moment
    output: str
    failed: bool = False
    thread: str | None = None


class Used(Evidence, frozen=True):
    """The tokens of one model call."""

    id: str
    model: str
    at: Moment
    uncached: Count
    cached: Count
    cache_written: Count
    output: Count  # with reasoning
    written_for_an_hour: Count = 0  # of `cache_written`, at a higher price
    effort: str | None = None
    thread: str | None = None


class Gap(Evidence, frozen=True):
    """The record shows that tokens were used, but not how many."""

    id: str
    at: Moment
    name: str  # the reason


Entry = Said | ToolStarted | ToolEnded | Used | Gap
