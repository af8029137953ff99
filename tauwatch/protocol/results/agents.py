"""What the `agent` commands return."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

from tauwatch.protocol.results.messages import Reason


class Lifecycle(StrEnum):
    """Whether an agent's process runs."""

    LIVE = "live"
    PAUSED = "paused"
    EXITED = "exited"
    ASLEEP = "asleep"  # as paused, but a message or a key resumes it


class InputState(StrEnum):
    """Whether an agent can take a message now, as far as tauwatch has observed."""

    BOOTING = "booting"
    READY = "ready"
    BUSY = "busy"
    ACTION_REQUIRED = "action_required"
    UNKNOWN = "unknown"
    UNAVAILABLE = "unavailable"

    @property
    def is_running(self) -> bool:
        return self in (InputState.BUSY, InputState.ACTION_REQUIRED)


class InputView(Struct, frozen=True):
    """An agent's input state, and the evidence for it."""

    generation: int
    state: InputState
    ready_evidence: str | None
    observed_at: str


class WorkStatus(StrEnum):
    """What an agent says of its own work, with `tauwatch status`."""

    UNREPORTED = "unreported"
    WORKING = "working"
    WAITING = "waiting"
    BLOCKED = "blocked"
    DONE = "done"
    UNKNOWN = "unknown"


class WorkView(Struct, frozen=True):
    status: WorkStatus = WorkStatus.UNREPORTED
    title: str | None = None


class UsageView(Struct, frozen=True):
    tokens: int = 0
    cost: float | None = None  # dollars, of the calls whose model has a known price
    cost_is_complete: bool = True


class ContextView(Struct, frozen=True):
    """How full the model's context window is, in tokens."""

    used: int
    size: int | None


class PlanWindow(Struct, frozen=True):
    """How much of one period's allowance an account has used."""

    window: str  # its length, such as 5h or 7d
    used_percent: float
    resets_at: str | None


class Navigation(StrEnum):
    """When the picker and the next-agent keys offer an agent: always, while it runs a turn, or never."""

    ACTIVE = "active"
    ACTIVE_AUTO = "active-auto"
    SUSPENDED = "suspended"


Then = Literal["ask", "land", "pr"]
Verdict = Literal["passed", "failed"]


class TaskView(Struct, frozen=True):
    """The task that an agent was started with, and what had come of it when the agent was last at rest."""

    title: str
    then: Then
    waiting: bool  # it has not been launched yet
    rivals: str | None  # the same for all the agents that were given it
    added: int | None  # lines
    removed: int | None
    check: Verdict | None


class PullRequestView(Struct, frozen=True):
    url: str
    number: int
    state: Literal["open", "merged", "closed"] = "open"
    checks: Verdict | Literal["pending"] | None = None


class Stage(StrEnum):
    """What tauwatch is doing with an agent's work."""

    APPROVAL = "awaiting_approval"
    QUEUED = "waiting_to_land"
    COMMITTING = "committing"
    MERGING = "merging"
    CHECKING = "checking"
    LANDING = "landing"
    PUSHING = "pushing"
    REMOVING = "removing"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class AgentView(Struct, frozen=True, kw_only=True):
    """One agent, as commands and the UI show it."""

    id: str
    name: str
    provider: str
    cwd: str
    pid: int | None
    lifecycle: Lifecycle
    input: InputView
    work: WorkView = WorkView()
    navigation: Navigation
    parent: str | None
    model: str | None
    conversation_id: str | None
    exit_code: int | None
    agent_class: str | None = field(name="class", default=None)
    usage: UsageView = UsageView()
    host: str | None = None
    budget: float | None = None  # its own, in dollars
    limited_until: str | None = None  # when its account's usage limit resets, or is next tried
    retrying: str | None = None  # what its CLI says while it waits for the model
    active_model: str | None = None
    context: ContextView | None = None
    plan: tuple[PlanWindow, ...] | None = None
    background_jobs: int = 0  # commands and subagents of its CLI that run on between turns
    task: TaskView | None = None
    stage: Stage | None = None
    check_output: str | None = None  # the last line, while a check runs
    pull_request: PullRequestView | None = None

    @property
    def is_running(self) -> bool:
        return self.input.state.is_running

    @property
    def is_offered(self) -> bool:
        """Whether the picker and the next-agent keys offer this agent."""
        return self.navigation is Navigation.ACTIVE or (
            self.navigation is Navigation.ACTIVE_AUTO and self.is_running
        )


class AgentMetrics(Struct, frozen=True):
    """What an agent's process tree uses. All but `turns` are None while it has no process."""

    agent: str
    cpu_percent: float | None = None  # of one core
    memory_bytes: int | None = None  # resident
    uptime_seconds: int | None = None  # of this launch
    turns: int | None = None  # of all its launches; None if its host gives no answer


class ScreenText(Struct, frozen=True):
    agent: str
    text: str


class Explanation(Struct, frozen=True):
    """Why an agent is in its input state, and what its next message waits for."""

    agent: str
    provider: str
    state: InputState
    since: str
    why: str
    evidence: dict[str, str]
    queued: int
    next_message: str | None
    waits_for: Reason | None


class WatchEvent(Struct, frozen=True, kw_only=True):
    cursor: str
    at: str
    kind: str  # status, transcript, delivery or output
    event: str
    state: str | None = None
    id: str | None = None  # of a message or a request
    text: str | None = None


class WatchPage(Struct, frozen=True):
    """One batch of the events of `agent watch`, with the cursor to go on from."""

    agent: str
    cursor: str
    events: list[WatchEvent]
    more: bool  # further events are already there
    reached: bool  # the state that was waited for


class ConversationView(Struct, frozen=True):
    """A conversation that an agent CLI has stored."""

    id: str
    provider: str
    title: str  # or else its first prompt
    directory: str
    updated_at: str
