"""Enforces the spending limits of agents and of the session.

Once a budget is passed, the user is told, and only their own messages are delivered.
"""

import asyncio

from tauwatch.protocol.results.agents import UsageView
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, TurnFinished
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.capture import Capture
from tauwatch.runtime.usage.meter import Meter, Spent

_SUBJECT = "budget"
_RECORD_LAG = 0.5  # seconds by which a transcript may trail the end of a turn


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 else f"${amount:.6f}".rstrip("0").rstrip(".")


class Budgets:
    """Compares what has been spent with each budget, and marks the agents that are over one."""

    def __init__(
        self, services: Services, roster: Roster, meter: Meter, capture: Capture, inbox: Inbox
    ) -> None:
        self._capture = capture
        self._services = services
        self._roster = roster
        self._meter = meter
        self._inbox = inbox
        self._passed: dict[str, float] = {}  # the limits that have been reported; '' is the session's

    @property
    def is_session_over(self) -> bool:
        return "" in self._passed

    def start(self) -> None:
        bus = self._services.bus
        bus.subscribe(TurnFinished, self._turn_finished)
        bus.subscribe(Spent, lambda _: self.check_all())
        bus.subscribe(SettingsRead, lambda _: self.check_all())
        bus.subscribe(AgentChanged, lambda event: self._check(event.agent))
        self.check_all()

    def _turn_finished(self, event: TurnFinished) -> None:
        """The next automatic message waits until this turn's cost is known."""
        agent = event.agent
        limits = self._services.settings.current.budget
        if agent.provider.is_assistant and {agent.record.budget, limits.agent, limits.session} != {None}:
            agent.turns_unbilled += 1
            self._services.tasks.start(self._bill(agent))

    async def _bill(self, agent: Agent) -> None:
        try:
            await asyncio.sleep(_RECORD_LAG)
            await self._capture.finish([agent])
            await self._meter.add_up()
        finally:
            agent.turns_unbilled -= 1
        self._services.bus.publish(AgentChanged(agent))

    def check_all(self) -> None:
        limit = self._services.settings.current.budget.session
        self._is_passed("", self._meter.total, limit, "Raise budget.session in config.toml")
        for agent in self._roster:
            self._check(agent)

    def _check(self, agent: Agent) -> None:
        if agent.record.deleted:
            return
        own = agent.record.budget
        limit = self._services.settings.current.budget.agent if own is None else own
        remedy = f"Run `agent set {agent.name} budget=DOLLARS`"
        is_over = self._is_passed(agent.id, agent.usage, limit, remedy) or self.is_session_over
        if is_over != agent.is_over_budget:
            agent.is_over_budget = is_over
            self._services.bus.publish(AgentChanged(agent))

    def _is_passed(self, owner: str, usage: UsageView, limit: float | None, remedy: str) -> bool:
        if limit is None or (usage.cost or 0) <= limit:
            self._passed.pop(owner, None)
            self._inbox.close(owner, _SUBJECT)
        elif self._passed.get(owner) != limit:
            self._passed[owner] = limit
            title = f"has passed its budget of {_dollars(limit)}"
            if (known := self._inbox.get(owner, _SUBJECT)) is None or known.title != title:
                held = "Messages from agents and from tauwatch" + ", and automations' runs," * (not owner)
                body = (
                    f"It has cost {_dollars(usage.cost or 0)}. {held} now wait. "
                    f"Yours go, and no turn is stopped. {remedy} to carry on."
                )
                self._inbox.post(owner, _SUBJECT, ItemKind.PROBLEM, title, body, "usage")
        return owner in self._passed
