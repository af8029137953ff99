"""What commands return. These names and values are public: add, never rename."""

from enum import StrEnum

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


class AgentView(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    provider: str
    cwd: str
    pid: int | None
    lifecycle: Lifecycle
    input: InputView
    work: WorkView = WorkView()
    navigation: str = "active"
    parent: str | None
    model: str | None
    conversation_id: str | None
    exit_code: int | None
    agent_class: str | None = field(name="class", default=None)


class TeamView(Struct, frozen=True):
    name: str
    members: tuple[str, ...]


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
    """In the order that the Inbox lists them."""

    ACTION_NEEDED = "action_needed"
    PROBLEM = "problem"
    COMPLETION = "completion"
    UPDATE = "update"


class ItemStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    DISMISSED = "dismissed"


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


class SessionView(Struct, frozen=True):
    session_id: str
    project_root: str
    pid: int
