"""The record of one request, and the event for a change to it."""

from msgspec import Struct

from tauwatch.protocol.results.messages import Reason
from tauwatch.protocol.results.requests import RequestStatus


class Request(Struct, frozen=True, kw_only=True):
    """A task that was given with `ask`, and its reply.

    Stored in the journal: a new field needs a default.
    """

    id: str
    agent_id: str
    asker_id: str | None
    subject: str
    message_id: str
    created_at: float
    status: RequestStatus = RequestStatus.PENDING
    reply: str | None = None
    replier_id: str | None = None
    reason: Reason | None = None
    in_flight: str | None = None  # its message or its reminder, until that one's turn has ended
    ignored: int = 0  # turns that ended without a reply, up to two
    chat_answer: str | None = None  # how the first of those ended
    reminded_answer: str | None = None  # and the second
    undelivered: bool = False  # it ended because its message did
    unreported: bool = False  # it has ended, and its asker does not know yet
    notice_id: str | None = None  # the message that tells it
    automation_id: str | None = None  # the run that asked, which fetches the outcome itself

    @property
    def is_pending(self) -> bool:
        return self.status is RequestStatus.PENDING

    @property
    def outcome(self) -> str:
        if self.reply is not None:
            return self.reply
        return f"No reply: {self.reason.explanation if self.reason else 'it was cancelled'}."


class RequestChanged(Struct, frozen=True):
    request: Request
