"""Accounts: the agents that share a provider's credentials, and so its plan and its limits."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.failures import Limit
from tauwatch.runtime.agents.readiness import Launched
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import Window
from tauwatch.runtime.services import Services


class Account(Struct, frozen=True):
    """One set of a provider's credentials, with its usage limit and plan.

    Stored in the journal: a new field needs a default.
    """

    id: str  # a digest, so it gives no credential away
    provider: str
    limit: Limit | None = None
    plan: tuple[Window, ...] = ()
    warned: tuple[str, ...] = ()  # the windows whose end the Inbox has warned of


class Accounts:
    """Keeps each account, and shows its limit and its plan on its agents."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self.all: dict[str, Account] = {}
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(events.AgentCreated, lambda event: self.assign(event.agent))

    async def load(self) -> None:
        self.all = {each.id: each for each in await self._services.journal.load("accounts", Account)}
        for agent in self._roster:
            self.assign(agent)

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, Launched):
            self.assign(event.agent)

    def assign(self, agent: Agent) -> None:
        """Give the agent the account that its provider and its environment lead to."""
        record = agent.record
        if agent.provider.is_assistant:
            identity = agent.provider.account(agent.secrets.environment, record.model, record.args)
            agent.account_id = f"account.{digest(record.provider, identity)}"
            account = self.all.setdefault(agent.account_id, Account(agent.account_id, record.provider))
            agent.limit = account.limit
            agent.plan = account.plan

    def agents(self, account_id: str) -> list[Agent]:
        return [agent for agent in self._roster if agent.account_id == account_id]

    def label(self, account_id: str) -> str:
        """The provider's name, and with it the first agent's where the provider has several accounts."""
        provider = self.all[account_id].provider
        agents = self.agents(account_id)
        in_use = {agent.account_id for agent in self._roster if agent.record.provider == provider}
        return f"{provider} (@{agents[0].name})" if len(in_use) > 1 and agents else provider

    def change(self, account_id: str, event: str | None = None, **changes: Any) -> None:
        account = self.all[account_id] = replace(self.all[account_id], **changes)
        row = TableRow("accounts", account.id, "", True, account)
        if event:
            self._services.journal.record("", event, account, row)
        else:
            self._services.journal.put(row)
        agents = self.agents(account_id)
        for agent in agents:
            agent.limit = account.limit
            agent.plan = account.plan
        for agent in agents:
            self._services.bus.publish(events.AgentChanged(agent))
