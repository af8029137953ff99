"""One message's way from the mailbox to a receipt. Pure: a delivery and an event give the next one."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.protocol.results.messages import DeliveryState as State
from tauwatch.protocol.results.messages import Phase, Reason


class Delivery(Struct, frozen=True, kw_only=True):
    """One message to one agent, and how far it has got.

    Stored in the journal: a new field needs a default.
    """

    id: str
    agent_id: str
    text: str
    created_at: float
    sender_id: str | None = None
    as_command: bool = False
    state: State = State.QUEUED
    phase: Phase = Phase.MAILBOX
    reason: Reason | None = None
    answer: str | None = None
    touched: bool = False  # some of it may have reached the pty
    written: bool = False  # all of it did
    label: str | None = None  # who it says that it is from; a person's has none
    request_id: str | None = None  # what it asks a reply to
    position: int = 0  # in its mailbox, lowest first
    fingerprint: str | None = None  # of what was first sent with its idempotency key
    news: dict[str, str] = {}  # a watch notice's, by topic
    round: int = 0  # a watch notice's number in its chain
    is_continuation: bool = False  # it tells the agent to go on with a task that was cut short
    preface: tuple[str, ...] = ()  # what tauwatch had to tell the agent when this was typed
    attachments: tuple[str, ...] = ()  # the names of files in the agent's folder for messages

    @property
    def is_from_a_person(self) -> bool:
        return not (self.label or self.sender_id)

    @property
    def retry_safe(self) -> bool:
        """Whether sending it again cannot double it."""
        return self.state in (State.FAILED, State.CANCELLED) and not self.touched

    @property
    def awaits_receipt(self) -> bool:
        """Whether a receipt would count. It does after the deadline too, and corrects the record."""
        return self.written and (self.phase is Phase.AWAITING_RECEIPT or self.is_overdue)

    @property
    def is_overdue(self) -> bool:
        return self.state is State.FAILED and self.reason in (Reason.NO_RECEIPT, Reason.SESSION_STOPPED)


class DeliveryEvent(Struct, frozen=True):
    """Something that happens to a delivery. The name of each subclass is stored in the journal."""


class Began(DeliveryEvent, frozen=True):
    """It is about to be typed. This is durable before the first byte is written."""

    preface: tuple[str, ...] = ()


class Withdrawn(DeliveryEvent, frozen=True):
    """The agent stopped being ready before the first byte."""


class Written(DeliveryEvent, frozen=True):
    receipt_expected: bool


class Quoted(DeliveryEvent, frozen=True):
    """The agent has reported its whole text, so all of it was written, whatever the journal knows."""


class TurnStarted(DeliveryEvent, frozen=True):
    pass


class TurnEnded(DeliveryEvent, frozen=True):
    answer: str | None
    reason: Reason | None = None


class Abandoned(DeliveryEvent, frozen=True):
    """No more evidence can be waited for."""

    reason: Reason


class Refused(DeliveryEvent, frozen=True):
    reason: Reason


class Cancelled(DeliveryEvent, frozen=True):
    reason: Reason | None = None


class Edited(DeliveryEvent, frozen=True):
    text: str


class Merged(DeliveryEvent, frozen=True):
    """A watch notice takes in later news."""

    text: str
    news: dict[str, str]
    round: int


class Moved(DeliveryEvent, frozen=True):
    position: int


class Requeued(DeliveryEvent, frozen=True):
    position: int


def step(delivery: Delivery, event: DeliveryEvent) -> Delivery:
    """The delivery after the event. One that does not apply returns the very same delivery."""
    match delivery.phase, event:
        case Phase.MAILBOX, Began(preface):
            return replace(delivery, phase=Phase.WRITING, touched=True, preface=preface)
        case Phase.MAILBOX, Refused(reason):
            return replace(delivery, state=State.FAILED, phase=Phase.FINISHED, reason=reason)
        case Phase.MAILBOX, Cancelled(reason):
            return replace(delivery, state=State.CANCELLED, phase=Phase.FINISHED, reason=reason)
        case Phase.MAILBOX, Edited(text):
            return replace(delivery, text=text)
        case Phase.MAILBOX, Merged(text, news, round_):
            return replace(delivery, text=text, news=news, round=round_)
        case Phase.MAILBOX, Moved(position) if position != delivery.position:
            return replace(delivery, position=position)
        case Phase.FINISHED, Requeued(position):
            untyped = replace(delivery, reason=None, answer=None, touched=False, written=False)
            return replace(untyped, state=State.QUEUED, phase=Phase.MAILBOX, position=position)
        case Phase.WRITING, Withdrawn():
            return replace(delivery, phase=Phase.MAILBOX, touched=False)
        case Phase.WRITING, Written(True):
            return replace(delivery, state=State.SUBMITTED, phase=Phase.AWAITING_RECEIPT, written=True)
        case Phase.WRITING, Written(False):
            unreceipted = Reason.NO_RECEIPT_EXPECTED
            return replace(
                delivery, state=State.SUBMITTED, phase=Phase.IN_TURN, written=True, reason=unreceipted
            )
        case Phase.FINISHED, Written(True) if delivery.reason is Reason.NO_RECEIPT and not delivery.written:
            return replace(delivery, written=True)
        case Phase.WRITING | Phase.AWAITING_RECEIPT, Abandoned(reason):
            return replace(delivery, state=State.FAILED, phase=Phase.FINISHED, reason=reason)
        case _, Quoted() if delivery.phase is Phase.WRITING or (delivery.is_overdue and not delivery.written):
            return replace(delivery, state=State.ACCEPTED, phase=Phase.IN_TURN, reason=None, written=True)
        case _, TurnStarted() if delivery.awaits_receipt:
            return replace(delivery, state=State.ACCEPTED, phase=Phase.IN_TURN, reason=None)
        case Phase.IN_TURN, TurnEnded(answer, reason):
            return replace(delivery, phase=Phase.FINISHED, answer=answer, reason=delivery.reason or reason)
    return delivery
