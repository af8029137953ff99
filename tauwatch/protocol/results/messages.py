"""What `send` and the `message` commands return."""

from enum import StrEnum

from msgspec import Struct


class DeliveryState(StrEnum):
    """How far a message has come, or how its delivery ended."""

    QUEUED = "queued"
    SUBMITTED = "submitted"
    ACCEPTED = "provider_accepted"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Phase(StrEnum):
    """The step of its delivery that a message is in."""

    MAILBOX = "mailbox"
    WRITING = "writing"
    AWAITING_RECEIPT = "awaiting_receipt"
    IN_TURN = "in_turn"
    FINISHED = "finished"


class Reason(StrEnum):
    """Why a message waits, or why its delivery or turn ended as it did."""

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
    NO_SLOT = "no_slot"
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
    Reason.NO_SLOT: "its task waits for a free slot",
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
    """One message, and its delivery to one agent."""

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
    attachments: tuple[str, ...] = ()  # the names under which the agent has them
