"""The delivery service: every way of sending ends here."""

import asyncio
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_size, safe_text
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.messages import DeliveryView, Phase, Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, Mailbox, Queue, row
from tauwatch.runtime.delivery.rate import RateLimit
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.journal.journal import DiskChanged, TableRow
from tauwatch.runtime.providers.evidence import Cause
from tauwatch.runtime.services import Services


def still_queued(agent_name: str | None) -> str:
    """What is said to one who waits for a message that is held after a failure."""
    return f"The message to @{agent_name} is still queued, behind a turn that failed."


RELEASE_HINT = "Do not send it again: `retry` or `skip` in the Inbox lets it go."


def check_message(text: str) -> None:
    check_size(text.encode())
    if not safe_text(text).strip():
        raise Failure("bad_input", "The message is empty.", "Give it some text.")


class DeliveryService:
    """Keeps a mailbox for each agent, and stores, finds and shows messages."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._mailboxes: dict[str, Mailbox] = {}
        self.rate = RateLimit(services)
        self.keyed = asyncio.Lock()  # held from looking up an idempotency key to storing its message
        bus = services.bus
        bus.subscribe(events.AgentChanged, lambda event: self.mailbox(event.agent).pump())
        bus.subscribe(events.Observed, lambda event: self.mailbox(event.agent).observe(event.evidence))
        bus.subscribe(events.TurnFinished, lambda event: self.mailbox(event.agent).end_turn(event.outcome))
        bus.subscribe(events.ProcessEnded, lambda event: self.mailbox(event.agent).process_ended())
        bus.subscribe(events.Adopted, lambda event: self.mailbox(event.agent).inherit())
        bus.subscribe(DeliveryChanged, self._note_told, first=True)  # before the next message can begin
        bus.subscribe(DiskChanged, self._pump_all)
        bus.subscribe(events.AgentDeleted, self._cancel_all)

    async def load(self) -> None:
        unfinished = await self._services.journal.load("messages", Delivery, only_open=True)
        for delivery in sorted(unfinished, key=lambda each: each.position):
            if agent := self._roster.get(delivery.agent_id):
                self.mailbox(agent).open[delivery.id] = delivery
        for agent in self._roster:
            if agent.record.lifecycle is not Lifecycle.LIVE:
                self.mailbox(agent).process_ended()

    @property
    def is_typing(self) -> bool:
        return any(mailbox.is_typing for mailbox in self._mailboxes.values())

    def _note_told(self, event: DeliveryChanged) -> None:
        delivery = event.delivery
        if (
            delivery.preface
            and delivery.phase is Phase.IN_TURN
            and (agent := self._roster.get(delivery.agent_id))
        ):
            untold = tuple(each for each in agent.record.untold if each not in delivery.preface)
            self._roster.store(agent, "agent_told", untold=untold)

    def _pump_all(self, _: DiskChanged) -> None:
        for mailbox in self._mailboxes.values():
            mailbox.pump()

    def mailbox(self, agent: Agent) -> Mailbox:
        if agent.id not in self._mailboxes:
            self._mailboxes[agent.id] = Mailbox(agent, self._services)
        return self._mailboxes[agent.id]

    def draft(self, agent: Agent, text: str, caller: Caller | None = None, **fields: Any) -> Delivery:
        """A message that is not yet sent."""
        if caller and caller.is_agent:
            name = self._roster.name_of(caller.agent_id)
            fields |= {"sender_id": caller.agent_id, "label": f"agent {name}" if name else "an outside agent"}
        message_id = caller.id_for("m", agent.id) if caller else new_id("m")
        return Delivery(
            id=message_id, agent_id=agent.id, text=text, created_at=self._services.now(), **fields
        )

    async def send(
        self,
        delivery: Delivery,
        *rows: TableRow,
        only_now: bool = False,
        refusable: bool = False,
        first: bool = False,
    ) -> Delivery:
        """Queue a message, and return it once that is durable.

        With `only_now`, it fails rather than waits. On a full disk it is refused if it is `refusable`, and
        otherwise stored later. `rows` commit with it. With `first`, it goes to the head of the queue.
        """
        agent = self._roster.find(delivery.agent_id)
        mailbox = self.mailbox(agent)
        delivery = replace(delivery, position=mailbox.next_position())
        try:
            await self._services.journal.record(
                agent.id, "message_sent", delivery, row(delivery), *rows, or_drop=refusable
            )
        except Failure as failure:
            if refusable or failure.code != "disk_full":
                raise
        obstacle = mailbox.obstacle(delivery)
        mailbox.open[delivery.id] = delivery
        if first:
            mailbox.move(delivery.id, 0)
        self._services.bus.publish(DeliveryChanged(mailbox.open[delivery.id]))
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

    def is_held_after_failure(self, agent_id: str, message_id: str) -> bool:
        delivery = self.current(agent_id, message_id)
        if delivery is None or delivery.phase is not Phase.MAILBOX:
            return False
        return self._mailboxes[agent_id].restraint(delivery) is Reason.AFTER_FAILURE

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

    async def stored(self, drafts: list[Delivery]) -> dict[str, Delivery]:
        """Those of the drafts that were sent before, as they are now."""
        journal = self._services.journal
        return {
            old.id: old for each in drafts for old in await journal.load("messages", Delivery, id=each.id)
        }

    async def history(self, agent: Agent | None, latest: int | None) -> list[Delivery]:
        """An agent's messages, or everyone's.

        With `latest`, only so many of those that have left the queue, and then the queue.
        """
        load = partial(
            self._services.journal.load, "messages", Delivery, agent_id=agent.id if agent else None
        )
        if latest is None:
            return await load()
        # What is unfinished is at hand, and a long queue would take longer to read again.
        unfinished = [
            delivery
            for agent_id, mailbox in self._mailboxes.items()
            if agent is None or agent.id == agent_id
            for delivery in mailbox.open.values()
        ]
        finished = await load(only_closed=True, latest=latest)
        current = {each.id: each for each in (*unfinished, *finished)}
        by_age = sorted(current.values(), key=attrgetter("created_at"))
        past = [each for each in by_age if each.phase is not Phase.MAILBOX]
        return past[max(len(past) - latest, 0) :] + [each for each in by_age if each.phase is Phase.MAILBOX]

    def _cancel_all(self, event: events.AgentDeleted) -> None:
        mailbox = self.mailbox(event.agent)
        for message_id in list(mailbox.open):
            mailbox.apply(message_id, tx.Cancelled(Reason.AGENT_DELETED))
        del self._mailboxes[event.agent.id]

    def view(self, delivery: Delivery) -> DeliveryView:
        return self._view(delivery, {})

    async def views(self, deliveries: Iterable[Delivery]) -> list[DeliveryView]:
        """As `view`, for any number of messages, with one look at each queue."""
        queues: dict[str, Queue] = {}
        return [self._view(each, queues) async for each in in_slices(deliveries, self._services.pacing)]

    def _view(self, delivery: Delivery, queues: dict[str, Queue]) -> DeliveryView:
        """`queues` keeps those that have been looked at, by agent."""
        reason = delivery.reason
        place = None
        mailbox = self._mailboxes.get(delivery.agent_id)
        if delivery.phase is Phase.MAILBOX and mailbox:
            if delivery.agent_id not in queues:
                queues[delivery.agent_id] = mailbox.queue()
            queue = queues[delivery.agent_id]
            place = queue.places.get(delivery.id)
            reason = mailbox.obstacle(delivery, queue) if place else None
        elif delivery.phase is Phase.IN_TURN and (agent := self._roster.get(delivery.agent_id)):
            error = agent.record.cut.error if agent.record.cut else agent.turn and agent.turn.stall
            if error and error.cause is Cause.LIMIT:
                reason = Reason.USAGE_LIMIT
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
            attachments=delivery.attachments,
        )
