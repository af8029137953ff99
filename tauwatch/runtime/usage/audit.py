"""Notices an answer for which no model call turns up, as when its transcript is missing."""

import asyncio
from collections import Counter

from tauwatch.runtime.agents import events
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.meter import ModelCalled

_TURNS_UP_WITHIN = 30.0


class Audit:
    """Counts each agent's answers that have no usage, and records them as a gap."""

    def __init__(self, services: Services) -> None:
        self._journal = services.journal
        self._has_called: set[str] = set()  # since its last answer
        self._owed: Counter[str] = Counter()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        services.bus.subscribe(ModelCalled, lambda event: self._called(event.agent.id))
        services.bus.subscribe(events.Adopted, lambda event: self._called(event.agent.id))
        services.bus.subscribe(events.TurnFinished, self._turn_finished)

    def _called(self, agent_id: str) -> None:
        if not self._owed.pop(agent_id, 0):
            self._has_called.add(agent_id)

    def _turn_finished(self, event: events.TurnFinished) -> None:
        agent = event.agent
        outcome = event.outcome
        if agent.provider.is_assistant and outcome.activity is Activity.DONE and outcome.text is not None:
            if agent.id not in self._has_called:
                self._owed[agent.id] += 1
                if timer := self._timers.get(agent.id):
                    timer.cancel()
                self._timers[agent.id] = asyncio.get_running_loop().call_later(
                    _TURNS_UP_WITHIN, self.settle, agent.id
                )
            self._has_called.discard(agent.id)

    def settle(self, agent_id: str) -> None:
        if count := self._owed.pop(agent_id, 0):
            self._journal.record(agent_id, "usage_gap", {"name": "answers_without_usage", "count": count})
