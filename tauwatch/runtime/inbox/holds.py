"""Raises an Inbox item when a message has waited long for something that only a person can clear."""

import asyncio

from tauwatch.protocol.results import ItemKind, Reason
from tauwatch.runtime.agents import explanation
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services

_FOR_A_PERSON = (Reason.ACTION_REQUIRED, Reason.USER_DRAFT, Reason.PAUSED, Reason.NO_EVIDENCE)
_SUBJECT = "held"


class Holds:
    def __init__(self, services: Services, roster: Roster, deliveries: DeliveryService, inbox: Inbox) -> None:
        self._settings, self._deliveries, self._inbox = services.settings, deliveries, inbox
        self._timers: dict[str, asyncio.TimerHandle] = {}  # kept once due, so that a hold is raised once
        services.bus.subscribe(AgentChanged, lambda event: self._check(event.agent))
        services.bus.subscribe(
            DeliveryChanged, lambda event: self._check(roster.get(event.delivery.agent_id))
        )
        for agent in roster:
            self._check(agent)

    def _held(self, agent: Agent) -> list[Delivery]:
        """Nobody waits for a watch notice to arrive."""
        return [each for each in self._deliveries.mailbox(agent).queued if not each.news]

    def _check(self, agent: Agent | None) -> None:
        if agent is None:
            return
        is_held = agent.readiness.hold in _FOR_A_PERSON and not agent.record.deleted
        if not (is_held and self._held(agent)):
            if timer := self._timers.pop(agent.id, None):
                timer.cancel()
            self._inbox.close(agent.id, _SUBJECT)
        elif agent.id not in self._timers:
            patience = self._settings.current.delivery.held_seconds
            self._timers[agent.id] = asyncio.get_running_loop().call_later(patience, self._raise, agent)

    def _raise(self, agent: Agent) -> None:
        if (reason := agent.readiness.hold) and not self._inbox.get(agent.id, _SUBJECT):
            message = self._held(agent)[0]
            title = f"a message is held: {reason.explanation}"
            body = f"{explanation.why(agent)}\n\n{message.text[:4000]}"
            self._inbox.post(agent.id, _SUBJECT, ItemKind.ACTION_NEEDED, title, body, "delivery", message.id)
