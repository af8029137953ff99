"""What `ask` and the `request` commands return."""

from enum import StrEnum

from msgspec import Struct

from tauwatch.protocol.results.messages import Reason


class RequestStatus(StrEnum):
    PENDING = "pending"
    DONE = "done"
    BLOCKED = "blocked"
    FAILED = "failed"
    CANCELLED = "cancelled"


class RequestView(Struct, frozen=True):
    """A question that was put to an agent with `ask`, and its reply."""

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
