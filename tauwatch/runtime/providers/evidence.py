"""The few things that any provider can tell the runtime."""

from enum import StrEnum

from msgspec import Struct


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


class Used(Evidence, frozen=True):
    """The tokens of one model call. Stored in the journal: a new field needs a default."""

    id: str
    model: str
    at: float
    uncached: int
    cached: int
    cache_written: int
    output: int
