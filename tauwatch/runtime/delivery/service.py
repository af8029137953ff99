"""The delivery service: every way of sending ends here."""

import asyncio
from typing import Any

from msgspec.structs import replace

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import DeliveryView, Phase, Reason
from tauwatch.protocol.texts import check_size, inert
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, Mailbox, row
from tauwatch.runtime.delivery.rate import RateLimit
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.dispatch import Caller
from tauwatch.runtime.services import Services
from tauwatch.runtime.stamps import iso_time, new_id


def check_message(text: str) -> None:
    check_size(text.encode())
    if not inert(text).strip():
        raise Failure("bad_input", "The message is empty.", "Give it some text.")


class DeliveryService:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services, self._roster = services, roster
        self._mailboxes: dict[str, Mailbox] = {}
        self.rate = RateLimit(services)
        self.keyed = asyncio.Lock()  # held from looking up an idempotency key to storing its message
        bus = services.bus
        bus.subscribe(events.AgentChanged, lambda event: self.mailbox(event.agent).pump())
        bus.subscribe(events.Observed, lambda event: self.mailbox(event.agent).observe(event.evidence))
        bus.subscribe(events.TurnEnded, lambda event: self.mailbox(event.agent).end_turn(event.outcome))
        bus.subscribe(events.ProcessEnded, lambda event: self.mailbox(event.agent).process_ended())
        bus.subscribe(events.AgentDeleted, self._cancel_all)

    async def load(self) -> None:
        unfinished = await self._services.journal.load("messages", Delivery, only_open=True)
        for delivery in sorted(unfinished, key=lambda each: each.position):
            if agent := self._roster.get(delivery.agent_id):
                self.mailbox(agent).open[delivery.id] = delivery
        for mailbox in self._mailboxes.values():
            mailbox.abandon_flights(Reason.SESSION_STOPPED)  # nobody knows how far they got

    def mailbox(self, agent: Agent) -> Mailbox:
        if agent.id not in self._mailboxes:
            self._mailboxes[agent.id] = Mailbox(agent, self._services)
        return self._mailboxes[agent.id]

    def draft(self, agent: Agent, text: str, caller: Caller | None = None, **fields: Any) -> Delivery:
        """A message that is not yet sent."""
        if caller and caller.is_agent:
            name = self._roster.name_of(caller.agent_id)
            fields |= {"sender_id": caller.agent_id, "label": f"agent {name}" if name else "an outside agent"}
        return Delivery(
            id=new_id("m"), agent_id=agent.id, text=text, created_at=self._services.now(), **fields
        )

    async def send(self, delivery: Delivery, *, only_now: bool = False) -> Delivery:
        """Returns it as queued, once that is durable. With `only_now`, it fails rather than waits."""
        agent = self._roster.find(delivery.agent_id)
        mailbox = self.mailbox(agent)
        delivery = replace(delivery, position=mailbox.next_position())
        await self._services.journal.record(agent.id, "message_sent", delivery, row(delivery))
        obstacle = mailbox.obstacle
        mailbox.open[delivery.id] = delivery
        self._services.bus.publish(DeliveryChanged(delivery))
        if agent.record.deleted:
            mailbox.apply(delivery.id, tx.Cancelled(Reason.AGENT_DELETED))
        elif only_now and obstacle:
            mailbox.apply(delivery.id, tx.Refused(obstacle))
        mailbox.pump()
        return delivery

    def requeue(self, delivery: Delivery) -> None:
        self.mailbox(self._roster.find(delivery.agent_id)).requeue(delivery)

    def current(self, agent_id: str, message_id: str) -> Delivery | None:
        """The message as it is at this moment, unless it has finished."""
        mailbox = self._mailboxes.get(agent_id)
        return mailbox.open.get(message_id) if mailbox else None

    def withdraw(self, agent_id: str, message_id: str) -> None:
        """Cancel the message if it is still queued."""
        if mailbox := self._mailboxes.get(agent_id):
            mailbox.apply(message_id, tx.Cancelled())

    async def find(self, message_id: str) -> Delivery:
        found = await self._services.journal.load("messages", Delivery, id=message_id)
        if not found:
            raise Failure(
                "not_found", f"There is no message {message_id[:80]!r}.", "See `tauwatch message list`."
            )
        return found[0]

    async def history(self, agent: Agent | None, latest: int = -1) -> list[Delivery]:
        agent_id = agent.id if agent else None
        return await self._services.journal.load("messages", Delivery, agent_id=agent_id, latest=latest)

    def _cancel_all(self, event: events.AgentDeleted) -> None:
        mailbox = self.mailbox(event.agent)
        for message_id in list(mailbox.open):
            mailbox.apply(message_id, tx.Cancelled(Reason.AGENT_DELETED))
        del self._mailboxes[event.agent.id]

    def view(self, delivery: Delivery) -> DeliveryView:
        reason, place, mailbox = delivery.reason, None, self._mailboxes.get(delivery.agent_id)
        if delivery.phase is Phase.MAILBOX and mailbox:
            places = enumerate(mailbox.queued, start=1)
            place = next((number for number, each in places if each.id == delivery.id), None)
            reason = (mailbox.hold or (None if place == 1 else Reason.BUSY)) if place else None
        return DeliveryView(
            message_id=delivery.id,
            agent=self._roster.name_of(delivery.agent_id) or delivery.agent_id,
            delivery_state=delivery.state,
            delivery_phase=delivery.phase,
            reason=reason,
            retry_safe=delivery.retry_safe,
            answer=delivery.answer,
            text=delivery.text,
            sender=self._roster.name_of(delivery.sender_id),
            created_at=iso_time(delivery.created_at),
            queue_position=place,
            request_id=delivery.request_id,
        )
