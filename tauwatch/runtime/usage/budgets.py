"""Once a budget is passed, the user is told, and only their own messages are delivered."""

from tauwatch.protocol.results import ItemKind, UsageView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.settings import SettingsRead
from tauwatch.runtime.usage.meter import Meter, Spent

_SUBJECT = "budget"


class Budgets:
    def __init__(self, services: Services, roster: Roster, meter: Meter, inbox: Inbox) -> None:
        self._services, self._roster, self._meter, self._inbox = services, roster, meter, inbox
        self._passed: dict[str, float] = {}  # the limits that have been reported; '' is the session's
        services.bus.subscribe(Spent, lambda _: self.check_all())
        services.bus.subscribe(SettingsRead, lambda _: self.check_all())
        services.bus.subscribe(AgentChanged, lambda event: self._check(event.agent))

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
        is_over = self._is_passed(agent.id, agent.usage, limit, remedy) or "" in self._passed
        if is_over != agent.is_over_budget:
            agent.is_over_budget = is_over
            self._services.bus.publish(AgentChanged(agent))

    def _is_passed(self, owner: str, usage: UsageView, limit: float | None, remedy: str) -> bool:
        if limit is None or (usage.cost or 0) <= limit:
            self._passed.pop(owner, None)
            self._inbox.close(owner, _SUBJECT)
        elif self._passed.get(owner) != limit:
            self._passed[owner] = limit
            title = f"has passed its budget of ${limit:,.2f}"
            if (known := self._inbox.get(owner, _SUBJECT)) is None or known.title != title:
                body = (
                    f"It has cost ${usage.cost:,.2f}. Messages from agents and from tauwatch now wait. "
                    f"Yours go, and no turn is stopped. {remedy} to carry on."
                )
                self._inbox.post(owner, _SUBJECT, ItemKind.PROBLEM, title, body, "usage")
        return owner in self._passed
