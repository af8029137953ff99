"""Makes a request, and sends the message that carries it."""

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.messages import Reason
from tauwatch.protocol.results.requests import RequestStatus
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.requests.request import Request


def request_for(message: Delivery) -> Request:
    return Request(
        id=message.request_id or "",
        agent_id=message.agent_id,
        asker_id=message.sender_id,
        subject=one_line(message.text),
        message_id=message.id,
        in_flight=message.id,
        created_at=message.created_at,
    )


async def deliver(
    ledger: Ledger,
    roster: Roster,
    deliveries: DeliveryService,
    message: Delivery,
    automation_id: str | None = None,
) -> None:
    agent = roster.get(message.agent_id)
    request = replace(request_for(message), automation_id=automation_id)
    if agent is None or agent.record.lifecycle is Lifecycle.EXITED:
        await ledger.settle(request, RequestStatus.FAILED, reason=Reason.AGENT_STOPPED)
    else:
        ledger.make(request)  # in the same transaction as its message
        try:
            await deliveries.send(message, refusable=True)
        except Failure:
            ledger.pending.pop(request.id, None)
            raise
