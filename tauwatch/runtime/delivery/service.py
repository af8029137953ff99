"""The delivery service: every way of sending ends here."""

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import DeliveryState, DeliveryView, Phase, Reason
from tauwatch.protocol.texts import check_size, inert
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, Mailbox, row
from tauwatch.runtime.delivery.transaction import Delivery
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
        bus = services.bus
        bus.subscribe(events.AgentChanged, lambda event: self.mailbox(event.agent).pump())
        bus.subscribe(events.Observed, lambda event: self.mailbox(event.agent).observe(event.evidence))
        bus.subscribe(events.TurnEnded, lambda event: self.mailbox(event.agent).end_turn(event.outcome))
        bus.subscribe(events.ProcessEnded, lambda event: self.mailbox(event.agent).process_ended())
        bus.subscribe(events.AgentDeleted, self._cancel_all)

    async def load(self) -> None:
        for delivery in await self._services.journal.load("messages", Delivery, only_open=True):
            if agent := self._roster.get(delivery.agent_id):
                self.mailbox(agent).open[delivery.id] = delivery
        for mailbox in self._mailboxes.values():
            mailbox.abandon_flights(Reason.SESSION_STOPPED)  # nobody knows how far they got

    def mailbox(self, agent: Agent) -> Mailbox:
        if agent.id not in self._mailboxes:
            self._mailboxes[agent.id] = Mailbox(agent, self._services)
        return self._mailboxes[agent.id]

    async def send(
        self,
        agent: Agent,
        text: str,
        *,
        sender_id: str | None,
        as_command: bool = False,
        only_now: bool = False,
    ) -> Delivery:
        """Returns once the message is durable. With `only_now`, it fails rather than waits."""
        delivery = Delivery(
            id=new_id("m"),
            agent_id=agent.id,
            text=text,
            created_at=self._services.now(),
            sender_id=sender_id,
            as_command=as_command,
        )
        await self._services.journal.record(agent.id, "message_sent", delivery, row(delivery))
        mailbox = self.mailbox(agent)
        obstacle = mailbox.hold or (Reason.BUSY if mailbox.queued else None)
        mailbox.open[delivery.id] = delivery
        self._services.bus.publish(DeliveryChanged(delivery))
        if agent.record.deleted:
            mailbox.apply(delivery.id, tx.Cancelled(Reason.AGENT_DELETED))
        elif only_now and obstacle:
            mailbox.apply(delivery.id, tx.Refused(obstacle))
        mailbox.pump()
        return delivery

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

    async def cancel(self, message_id: str) -> Delivery:
        mailbox = self._mailboxes.get((await self.find(message_id)).agent_id)
        if mailbox and (durable := mailbox.apply(message_id, tx.Cancelled())):
            await durable
        delivery = await self.find(message_id)
        if delivery.state is not DeliveryState.CANCELLED:
            progress = "being typed" if delivery.state is DeliveryState.QUEUED else delivery.state
            raise Failure(
                "conflict", f"Message {message_id} is {progress}.", "Only a queued one can be cancelled."
            )
        return delivery

    def _cancel_all(self, event: events.AgentDeleted) -> None:
        mailbox = self.mailbox(event.agent)
        for message_id in list(mailbox.open):
            mailbox.apply(message_id, tx.Cancelled(Reason.AGENT_DELETED))
        del self._mailboxes[event.agent.id]

    def view(self, delivery: Delivery) -> DeliveryView:
        reason, mailbox = delivery.reason, self._mailboxes.get(delivery.agent_id)
        if delivery.phase is Phase.MAILBOX and mailbox:
            is_next = all(each.id == delivery.id for each in mailbox.queued[:1])
            reason = mailbox.hold or (None if is_next else Reason.BUSY)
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
        )
