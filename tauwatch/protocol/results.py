"""What commands return. These names and values are public: add, never rename."""

from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct, field


class Lifecycle(StrEnum):
    LIVE = "live"
    PAUSED = "paused"
    EXITED = "exited"


class InputState(StrEnum):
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
    generation: int
    state: InputState
    ready_evidence: str | None
    observed_at: str


class WorkStatus(StrEnum):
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
    ACTIVE = "active"
    ACTIVE_AUTO = "active-auto"
    SUSPENDED = "suspended"


class AgentView(Struct, frozen=True, kw_only=True):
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

    @property
    def is_running(self) -> bool:
        return self.input.state.is_running

    @property
    def is_offered(self) -> bool:
        """By the picker and the ring."""
        return self.navigation is Navigation.ACTIVE or (
            self.navigation is Navigation.ACTIVE_AUTO and self.is_running
        )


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


class TeamView(Struct, frozen=True):
    name: str
    members: tuple[str, ...]


class Neighbours(Struct, frozen=True):
    agent: str
    neighbours: tuple[str, ...]


USUAL_COLUMNS = ("state", "time", "queue", "cpu", "memory", "branch", "title")
COLUMNS = (*USUAL_COLUMNS, "provider", "project", "team")
SortKey = Literal["order", "name", "state", "time", "queue", "cpu", "memory"]


class WatchlistView(Struct, frozen=True):
    name: str
    members: tuple[str, ...]
    columns: tuple[str, ...] = USUAL_COLUMNS
    sort: SortKey = "order"


class ScreenText(Struct, frozen=True):
    agent: str
    text: str


class DeliveryState(StrEnum):
    QUEUED = "queued"
    SUBMITTED = "submitted"
    ACCEPTED = "provider_accepted"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Phase(StrEnum):
    MAILBOX = "mailbox"
    WRITING = "writing"
    AWAITING_RECEIPT = "awaiting_receipt"
    IN_TURN = "in_turn"
    FINISHED = "finished"


class Reason(StrEnum):
    # What a queued message waits for.
    BOOTING = "booting"
    BUSY = "busy"
    ACTION_REQUIRED = "action_required"
    USER_DRAFT = "user_draft"
    PAUSED = "paused"
    NO_EVIDENCE = "no_evidence"
    DISK_FULL = "disk_full"
    BUDGET = "budget"
    SETUP = "setup"
    USAGE_LIMIT = "usage_limit"
    AFTER_FAILURE = "after_failure"
    # Why a delivery, or its turn, ended as it did.
    NO_RECEIPT = "no_receipt"
    NO_RECEIPT_EXPECTED = "no_receipt_expected"
    LINE_MODE = "line_mode"
    AGENT_STOPPED = "agent_stopped"
    AGENT_DELETED = "agent_deleted"
    SESSION_STOPPED = "session_stopped"
    INTERRUPTED = "interrupted"
    TURN_FAILED = "turn_failed"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Reason.BOOTING: "the agent is starting",
    Reason.BUSY: "the agent is busy",
    Reason.ACTION_REQUIRED: "the agent needs you first",
    Reason.USER_DRAFT: "there is a draft in its terminal",
    Reason.PAUSED: "the agent is not running",
    Reason.NO_EVIDENCE: "no sign that it is at its prompt",
    Reason.DISK_FULL: "the disk is full, or the journal is locked",
    Reason.BUDGET: "a budget holds it",
    Reason.SETUP: "its worktree is not set up yet",
    Reason.USAGE_LIMIT: "its account is at a usage limit",
    Reason.AFTER_FAILURE: "the turn before it failed",
    Reason.NO_RECEIPT: "it was typed, but the agent reported no turn for it",
    Reason.NO_RECEIPT_EXPECTED: "it was typed; no receipt is given for this",
    Reason.LINE_MODE: "the program reads short single lines and would cut this text",
    Reason.AGENT_STOPPED: "the agent stopped",
    Reason.AGENT_DELETED: "the agent was deleted",
    Reason.SESSION_STOPPED: "the session stopped before a receipt came",
    Reason.INTERRUPTED: "its turn was interrupted",
    Reason.TURN_FAILED: "its turn ended in an error",
}


class DeliveryView(Struct, frozen=True):
    message_id: str
    agent: str
    delivery_state: DeliveryState
    delivery_phase: Phase
    reason: Reason | None
    retry_safe: bool
    answer: str | None
    text: str
    sender: str | None
    created_at: str
    queue_position: int | None = None  # 1 goes next
    request_id: str | None = None


class RequestStatus(StrEnum):
    PENDING = "pending"
    DONE = "done"
    BLOCKED = "blocked"
    FAILED = "failed"
    CANCELLED = "cancelled"


class RequestView(Struct, frozen=True):
    request_id: str
    agent: str
    status: RequestStatus
    reply: str | None
    reason: Reason | None  # why it ended without a reply
    asker: str | None
    subject: str
    message_id: str
    reminded: bool
    created_at: str


class Explanation(Struct, frozen=True):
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
    agent: str
    cursor: str
    events: list[WatchEvent]
    more: bool  # further events are already there
    reached: bool  # the state that was waited for


class ItemKind(StrEnum):
    ACTION_NEEDED = "action_needed"
    APPROVAL = "approval"
    PROBLEM = "problem"
    COMPLETION = "completion"
    UPDATE = "update"

    @property
    def blocks(self) -> bool:
        return self in (ItemKind.ACTION_NEEDED, ItemKind.APPROVAL)


class ItemStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    DISMISSED = "dismissed"
    DECIDED = "decided"
    EXPIRED = "expired"


class ItemView(Struct, frozen=True):
    id: str
    kind: ItemKind
    agent: str | None
    title: str
    body: str
    choices: tuple[str, ...]
    evidence_id: str
    evidence_source: str
    status: ItemStatus
    created_at: str
    read: bool = False
    choice: str | None = None
    directory: str | None = None  # of a permission request
    action: str | None = None  # these three, of an approval
    risk: str | None = None
    expires_at: str | None = None
    device: str | None = None  # the paired one that decided or dismissed it
    host: str | None = None
    topic: str | None = None  # of a dialog that is no permission request: question, plan, trust or other
    takes_several: bool = False  # of its choices
    takes_text: bool = False
    count: int = 1  # how often its cause has come up
    evidence_ids: tuple[str, ...] = ()  # of each message or run that it stands for


class ApprovalView(Struct, frozen=True):
    id: str
    status: Literal["pending", "decided", "expired"]
    choice: str | None


class SessionView(Struct, frozen=True):
    session_id: str
    project_root: str
    pid: int


class HostView(Struct, frozen=True):
    name: str
    destination: str
    session_id: str
    state: Literal["up", "down", "connecting", "unknown"] = "unknown"  # unknown while no session follows it
    reason: str | None = None  # why it is down


class DeviceView(Struct, frozen=True):
    name: str
    role: str
    key_type: str
    fingerprint: str
    connections: int


class SettingView(Struct, frozen=True):
    key: str
    value: Any
    default: Any
    choices: tuple[str, ...]
    help: str


class Finding(Struct, frozen=True):
    check: str
    status: Literal["ok", "note", "warning", "problem"]
    detail: str
    fix: str | None = None


class CheckView(Struct, frozen=True):
    check: str
    ok: bool
    detail: str


class TimelineEntry(Struct, frozen=True, kw_only=True):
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
