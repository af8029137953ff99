"""Evidence: the events by which an observer tells the runtime what its program is doing."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct


class Activity(StrEnum):
    """What a program is doing. It is blocked while it waits for a person."""

    IDLE = "idle"
    WORKING = "working"
    BLOCKED = "blocked"
    DONE = "done"
    ERROR = "error"


AT_REST = (Activity.IDLE, Activity.DONE, Activity.ERROR)


class ComposerState(StrEnum):
    """What a program's prompt box holds."""

    EMPTY = "empty"
    DRAFT = "draft"
    ABSENT = "absent"  # a menu or a dialog has its place, or it has not been looked at


class Evidence(Struct, frozen=True):
    """The base of all that an observer can emit."""


class Cause(StrEnum):
    """The kinds of failure, by what helps against them."""

    LIMIT = "limit"  # the plan or the quota is used up: wait for its reset
    PASSING = "passing"  # overload, a server error or the network: try again soon
    LASTING = "lasting"  # anything else: ask a person


class TurnError(Struct, frozen=True):
    """Why a turn cannot go on. Stored in the journal: a new field needs a default."""

    cause: Cause
    words: str  # the provider's
    status: int | None = None  # of HTTP
    resets_at: float | None = None  # of a limit
    is_approximate: bool = False  # `resets_at` may be too early
    is_stopped_to_retry: bool = False  # tauwatch ended its wait for a limit, so this is no news of one
    lost_prompt: str | None = None  # the CLI has dropped it from the conversation


class Reported(Evidence, frozen=True):
    """What the program says that it is doing. None withdraws what it said before."""

    activity: Activity | None
    source: str
    detail: str = ""
    error: TurnError | None = None


class Stalled(Evidence, frozen=True):
    """The turn is open, and the CLI waits to call the model again. None says that it has gone on."""

    error: TurnError | None


class ComposerSeen(Evidence, frozen=True):
    """The prompt box was seen in this state."""

    composer: ComposerState


class LineEntered(Evidence, frozen=True):
    """A person pressed Enter on a line of their own."""


class RanWithoutTurn(Evidence, frozen=True):
    """A command was taken, and the program is at rest again without having worked."""


class PromptTaken(Evidence, frozen=True):
    """The program has taken a prompt with this text. For a message, that is its receipt."""

    text: str


class Answered(Evidence, frozen=True):
    """The program has given its answer for this turn."""

    text: str | None
    is_revised: bool = False  # a hook of the user's, or a subagent's end, sent the turn back to work


class ToolChanged(Evidence, frozen=True):
    """The program has begun to use a tool. None says that it has finished."""

    tool: str | None


class ShellTerms(Struct, frozen=True):
    """All that decides how a command runs, beside its text and its directory.

    Stored in the journal: a new field needs a default.
    """

    leaves_sandbox: bool = False
    options: tuple[str, ...] = ()  # in words, which are the same for every CLI


class PermissionAsked(Evidence, frozen=True):
    """The program asks for permission to use a tool. Stored in the journal: a new field needs a default."""

    summary: str
    detail: str  # the exact command or edit
    directory: str | None = None
    key: str = ""  # what its provider knows it by; with none, it is answered in the terminal
    command: str | None = None  # the exact text, if the request is for a shell command
    terms: ShellTerms | None = None  # of that command, if they and its directory are known for sure
    is_edit: bool = False  # its detail has a diff


class Topic(StrEnum):
    """The kinds of thing that a dialog can ask about."""

    QUESTION = "question"
    PLAN = "plan"  # its body is Markdown
    TRUST = "trust"
    OTHER = "other"  # its body is the lines on the screen


class QuestionAsked(Evidence, frozen=True):
    """What a dialog asks, other than permission. Stored in the journal: a new field needs a default."""

    topic: Topic
    title: str  # if empty, what the program reported
    body: str
    choices: tuple[str, ...] = ()
    takes_several: bool = False
    takes_text: bool = False
    sends_text: bool = False  # the dialog has no field for it, so it goes as a message
    key: str = ""  # what its provider knows it by
    blocks: bool = True  # else the program goes on, and takes the answer as a message


class Answer(Struct, frozen=True):
    """A person's answer to a `QuestionAsked`."""

    choices: tuple[str, ...]
    text: str = ""


class ConversationChanged(Evidence, frozen=True):
    """The conversation that a resume should continue; None while it has nothing to continue."""

    id: str | None


class DirectoryChanged(Evidence, frozen=True):
    """The directory in which the program now works, and in which it is to be resumed."""

    directory: str


class ModeChanged(Evidence, frozen=True):
    """The permission mode has changed since the launch. `mode` is the name that the CLI's flag takes."""

    mode: str


class ModelChanged(Evidence, frozen=True):
    """A person has switched the model. `model` is the name that the CLI's flag takes.

    A fallback is no switch.
    """

    model: str


class BackgroundJobs(Evidence, frozen=True):
    """How many of the program's commands and subagents run on while it is at rest."""

    count: int


class Transcribed(Evidence, frozen=True):
    """The program has added to its transcript, or soon will."""

    path: str


Count = Annotated[int, Meta(ge=0, le=10**9)]
Moment = Annotated[float, Meta(ge=0, lt=2**37)]


class Said(Evidence, frozen=True):
    """Text or reasoning that the model has written.

    This and the next four are entries of a CLI's transcript, each with the id and the time that it has there.
    They are stored in the journal: a new field needs a default.
    """

    id: str
    at: Moment
    text: str
    is_reasoning: bool = False
    thread: str | None = None  # a subagent's


class ToolStarted(Evidence, frozen=True):
    """The model has called a tool."""

    id: str
    at: Moment
    name: str
    input: str
    thread: str | None = None


class ToolEnded(Evidence, frozen=True):
    """A tool has given its result."""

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
    is_fast: bool = False  # in fast mode, which has its own prices


class Gap(Evidence, frozen=True):
    """The transcript shows that tokens were used, but not how many."""

    id: str
    at: Moment
    name: str  # the reason


class Window(Struct, frozen=True):
    """How much is used of one period of a plan, such as five hours.

    Stored in the journal: a new field needs a default.
    """

    name: str
    used_percent: float
    resets_at: Moment | None = None


class GaugeReading(Evidence, frozen=True):
    """What the CLI says of its model, its context and its plan. What it leaves out is as before.

    Stored in the journal: a new field needs a default.
    """

    model: str | None = None
    context_used: Count | None = None
    context_size: Count | None = None
    plan: tuple[Window, ...] = ()


class SubagentSeen(Evidence, frozen=True):
    """What a transcript says of one of the CLI's own subagents. What it leaves out is as before."""

    thread: str
    at: Moment
    is_running: bool | None = None
    task: str = ""
    is_background: bool = False  # it can outlast its agent's turn


Entry = Said | ToolStarted | ToolEnded | Used | Gap
Finding = Entry | GaugeReading | SubagentSeen  # all that a transcript can hold
