"""Asks a person whether to retry or skip a turn that has failed for good.

What was queued behind it waits until they have chosen.
"""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.failures import FailedTurn
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.sources import FAILED_TURN
from tauwatch.runtime.providers.evidence import Activity, PromptTaken, TurnError
from tauwatch.runtime.recovery import wording
from tauwatch.runtime.services import Services

RETRY = "retry"
SKIP = "skip"


class Skipped(Struct, frozen=True):
    """A person has given up the message whose turn failed."""

    message_id: str


def _body(failed: FailedTurn) -> str:
    error = failed.error
    waiting = len(failed.held)
    paragraphs = [
        f"Status {error.status}: {error.words}" if error.status else error.words,
        failed.task and f"The message was: {failed.task}",
        failed.earlier and f"{failed.earlier} more failed before it; see `message list`.",
        f"{waiting} {'message waits' if waiting == 1 else 'messages wait'} behind it. "
        "`retry` tries it again, ahead of the queue; `skip` goes on without it.",
    ]
    return "\n\n".join(each for each in paragraphs if isinstance(each, str) and each)


class Failures:
    """Holds an agent's queue after a failed turn, and carries out the choice on its Inbox item."""

    def __init__(self, services: Services, roster: Roster, deliveries: DeliveryService, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._deliveries = deliveries
        self._inbox = inbox
        self._prompts: dict[str, str] = {}  # each agent's last
        # Ahead of the mailboxes, while the turn's message is still open.
        services.bus.subscribe(events.TurnFinished, self._turn_finished, first=True)
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(DeliveryChanged, self._delivery_changed)
        inbox.on_closed(self._item_closed, subject=FAILED_TURN)

    def start(self) -> None:
        """Follow the settings, and carry out what was chosen just before a crash."""
        self._services.bus.subscribe(SettingsRead, lambda _: self._settings_read())
        self._settings_read()
        for agent in self._roster:
            if failed := agent.record.failed_turn:
                self._services.tasks.start(self._apply_choice(agent, failed.item_id))

    def _settings_read(self) -> None:
        if not self._services.settings.current.delivery.hold_after_failure:
            for agent in self._roster:
                if agent.record.failed_turn:
                    self._inbox.close(agent.id, FAILED_TURN)

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, PromptTaken) and not wording.is_continuation(event.evidence.text):
            self._prompts[event.agent.id] = event.evidence.text

    def report(self, agent: Agent, error: TurnError) -> None:
        """Hold the agent's queued messages, and post the item that offers retry and skip."""
        mailbox = self._deliveries.mailbox(agent)
        before = agent.record.failed_turn
        message = next((each for each in mailbox.under_way if not each.is_continuation), None)
        failed = FailedTurn(
            error=error,
            item_id=new_id("i"),
            message_id=message.id if message else None,
            task=one_line(message.text) if message else "",
            held=tuple(each.id for each in mailbox.queued if not each.is_continuation),
            prompt=None if message else self._prompts.get(agent.id),
            earlier=before.earlier + 1 if before else 0,
        )
        self._roster.store(agent, "turn_failed", failed_turn=failed)
        if before and before.message_id not in (None, failed.message_id):
            self._services.bus.publish(Skipped(str(before.message_id)))  # its item is superseded
        title = f"turn failed: {error.words}"
        self._inbox.post(
            *(agent.id, FAILED_TURN, ItemKind.PROBLEM, title, _body(failed), agent.readiness.source),
            id=failed.item_id,
            choices=(RETRY, SKIP),
        )

    def _hold(self, agent: Agent, held: tuple[str, ...]) -> None:
        failed = agent.record.failed_turn
        if failed and failed.held != held:
            failed = replace(failed, held=held)
            self._roster.store(agent, "hold_changed", failed_turn=failed)
            if item := self._inbox.get(agent.id, FAILED_TURN):
                self._inbox.change(item, "inbox_reworded", body=_body(failed))

    def _turn_finished(self, event: events.TurnFinished) -> None:
        """A success releases the queue. The item stays, unless a person was at the terminal to see it."""
        agent = event.agent
        if agent.record.failed_turn and event.outcome.activity is Activity.DONE:
            self._hold(agent, ())
            if not self._deliveries.mailbox(agent).under_way:
                self._inbox.close(agent.id, FAILED_TURN)

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        delivery = event.delivery
        agent = self._roster.get(delivery.agent_id)
        if agent is None or (failed := agent.record.failed_turn) is None:
            return
        queued = {each.id for each in self._deliveries.mailbox(agent).queued}
        self._hold(agent, tuple(each for each in failed.held if each in queued))
        if delivery.id == failed.message_id and delivery.id in queued:  # by `message retry`
            self._inbox.close(agent.id, FAILED_TURN)

    def _item_closed(self, item: Item) -> None:
        if agent := self._roster.get(item.agent_id):
            self._services.tasks.start(self._apply_choice(agent, item.id))

    async def _apply_choice(self, agent: Agent, item_id: str) -> None:
        """Do what was chosen on a closed item. Dismissing it is to skip."""
        item = await self._inbox.stored(item_id)
        failed = agent.record.failed_turn
        if failed is None or (item and item.status is ItemStatus.OPEN):
            return
        message = await self._deliveries.find(failed.message_id) if failed.message_id else None
        if (
            agent.record.deleted
            or not agent.record.failed_turn
            or agent.record.failed_turn.item_id != item_id
        ):
            return
        choice = item and (SKIP if item.status is ItemStatus.DISMISSED else item.choice)
        if choice == RETRY and message is None:  # its prompt was typed in the terminal
            text = failed.prompt or wording.continuation(failed.error)
            self._roster.store(agent, "hold_changed", failed_turn=replace(failed, item_id=""))  # only once
            await self._deliveries.send(self._deliveries.draft(agent, text), first=True)
        self._roster.store(agent, "failure_settled", failed_turn=None)
        if choice == SKIP and message:
            self._services.bus.publish(Skipped(message.id))
        elif choice == RETRY and message:
            self._deliveries.mailbox(agent).requeue(message, first=True)
        self._services.bus.publish(events.AgentChanged(agent))
