"""Tells a person of a message that waits for something that will not end by itself.

Its Inbox item offers the ways out: to send it anyway, or to clear the agent's prompt box.
"""

import asyncio
import re

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents import explanation
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.inbox.inbox import Inbox, InboxChanged
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.sources import EXIT, FAILED_TURN
from tauwatch.runtime.services import Services

SUBJECT = "held"
SEND_ANYWAY = "send anyway"
CLEAR = "clear it"
_FOR_A_PERSON = (Reason.ACTION_REQUIRED, Reason.USER_DRAFT, Reason.PAUSED, Reason.NO_EVIDENCE)
_LOOK_EVERY = 1.0
# Of the screen around the cursor.
_ROWS_ABOVE = 8
_ROWS_BELOW = 5
_ANIMATION = re.compile("[\u2800-\u28ff]")
_LEFTOVER = "an earlier message is left in its prompt box"
_STILL = "it says that it is busy, but its screen stands still"


def lines_shown(agent: Agent) -> str:
    """The part of its screen that a hold rests on."""
    if agent.launch is None:
        return ""
    emulator = agent.launch.pane.emulator
    rows = [_ANIMATION.sub(" ", row).rstrip() for row in emulator.display]
    above, below = (
        list(filter(None, part)) for part in (rows[: emulator.cursor.y + 1], rows[emulator.cursor.y + 1 :])
    )
    return "\n".join(above[-_ROWS_ABOVE:] + below[:_ROWS_BELOW])


def _may_work_silently(agent: Agent) -> bool:
    """Whether the agent can be at work while its screen stands still.

    An agent CLI's work shows on its screen. In a shell, a program that reads keys waits for a person.
    """
    if agent.provider.is_personal:
        return agent.launch is not None and agent.launch.pane.in_line_mode
    return not agent.provider.is_assistant


def _choices(agent: Agent) -> tuple[str, ...]:
    launch = agent.launch
    hold = agent.readiness.hold
    if launch is None or hold in (None, Reason.ACTION_REQUIRED) or launch.pane.has_draft:
        return ()
    if launch.driver.observer.has_leftover:
        return (CLEAR,)
    return () if launch.driver.observer.shows_dialog else (SEND_ANYWAY,)


class Holds:
    """Times how long each agent's queue has been held, and posts an item once that is too long."""

    def __init__(self, services: Services, roster: Roster, deliveries: DeliveryService, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._deliveries = deliveries
        self._inbox = inbox
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._since: dict[str, tuple[object, float]] = {}  # what holds each agent's queue, and from when
        self._posted: dict[str, tuple[str, tuple[str, ...]]] = {}  # so that one that is dismissed stays away

    def start(self) -> None:
        bus = self._services.bus
        bus.subscribe(AgentChanged, lambda event: self._check(event.agent))
        bus.subscribe(DeliveryChanged, lambda event: self._check(self._roster.get(event.delivery.agent_id)))
        bus.subscribe(InboxChanged, self._item_changed)
        for agent in self._roster:
            self._check(agent)

    def _item_changed(self, event: InboxChanged) -> None:
        if event.item.subject == EXIT:
            self._check(self._roster.get(event.item.agent_id))

    def _held(self, agent: Agent) -> list[Delivery]:
        """The queued messages that a person should be told of.

        Nobody waits for a watch notice to arrive. A limit and an exit have an item of their own, and so has
        a failure, unless that has left its message in the prompt box.
        """
        if self._inbox.get(agent.id, EXIT):
            return []
        mailbox = self._deliveries.mailbox(agent)
        counted = (None, Reason.AFTER_FAILURE) if agent.readiness.hold is Reason.USER_DRAFT else (None,)
        return [each for each in mailbox.queued if not each.news and mailbox.restraint(each) in counted]

    def _check(self, agent: Agent | None) -> None:
        if agent is None:
            return
        hold = None if agent.record.deleted or agent.record.is_waiting else agent.readiness.hold
        if not (hold in (*_FOR_A_PERSON, Reason.BUSY) and self._held(agent)):
            if timer := self._timers.pop(agent.id, None):
                timer.cancel()
            self._since.pop(agent.id, None)
            self._withdraw(agent)
        elif agent.id not in self._timers:
            self._timers[agent.id] = asyncio.get_running_loop().call_later(0, self._look, agent)

    def _withdraw(self, agent: Agent) -> None:
        self._posted.pop(agent.id, None)
        self._inbox.close(agent.id, SUBJECT)

    def _look(self, agent: Agent) -> None:
        patience = self._services.settings.current.delivery.held_seconds
        loop = asyncio.get_running_loop()
        launch = agent.launch
        hold = agent.readiness.hold
        self._timers[agent.id] = loop.call_later(min(_LOOK_EVERY, patience), self._look, agent)
        if hold is None:
            return
        is_silent_work = hold is Reason.BUSY and _may_work_silently(agent)
        state = (launch.pane.ring.offset if hold is Reason.BUSY and launch else None, is_silent_work)
        before, since = self._since.get(agent.id, (state, loop.time()))
        if before != state or is_silent_work or (agent.turn and agent.turn.stall):
            since = loop.time()
            self._withdraw(agent)
        self._since[agent.id] = state, since
        # While it is busy, the text in its box is a message on its way in.
        is_leftover = hold is not Reason.BUSY and launch and launch.driver.observer.has_leftover
        if is_leftover or loop.time() - since >= patience:
            self._post(
                agent, _LEFTOVER if is_leftover else _STILL if hold is Reason.BUSY else hold.explanation
            )

    def _post(self, agent: Agent, cause: str) -> None:
        title = f"a message is held: {cause}"
        choices = _choices(agent)
        item = self._inbox.get(agent.id, SUBJECT)
        lines = lines_shown(agent)
        known = (item.title, item.choices) if item else self._posted.get(agent.id)
        self._posted[agent.id] = title, choices
        if known == (title, choices):
            return
        message = self._held(agent)[0]
        why = "Nobody has typed there since." if cause == _LEFTOVER else explanation.why(agent)
        body = "\n\n".join(filter(None, (why, lines, f"The message: {message.text[:4000]}")))
        self._inbox.post(
            *(agent.id, SUBJECT, ItemKind.ACTION_NEEDED, title, body, "delivery", message.id),
            choices=choices,
            screen=lines,
        )

    async def resolve(self, item: Item, choice: str, device: str | None) -> Item:
        """Carry out a person's choice, if the agent's screen is still as the item showed it."""
        agent = self._roster.find(item.agent_id)

        def is_as_shown() -> bool:
            return choice in _choices(agent) and lines_shown(agent) == item.screen

        if agent.launch:
            await agent.launch.pane.settled()
        if (now := self._inbox.current(item)) is None or agent.launch is None or not is_as_shown():
            if now:
                self._withdraw(agent)  # it comes back, with the lines that show now
            raise Failure(
                "conflict", f"@{agent.name}'s screen has changed, so nothing was typed.", "Look again."
            )
        decided = self._inbox.decide(now, "hold_overruled", choice, device)
        self._posted.pop(agent.id, None)
        if choice == CLEAR:
            agent.launch.driver.observer.clear_leftover()
            self._inbox.close(agent.id, FAILED_TURN, ItemStatus.DISMISSED)  # which skips that message
        else:
            self._deliveries.mailbox(agent).send_anyway(is_as_shown)
        return decided
