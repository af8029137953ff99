"""Stores each entry of an agent's transcript once, prices its model calls, and keeps its sums."""

import asyncio
import json
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.protocol.results.agents import UsageView
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import Entry, Gap, Said, ToolEnded, ToolStarted, Used
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.prices import picodollars
from tauwatch.runtime.usage.sums import usage_view

_SUMS = """
    SELECT agent_id, sum(uncached + cached + cache_written + output), sum(picodollars),
        sum(calls), sum(unpriced)
    FROM spend WHERE hour = '' GROUP BY agent_id
"""
_OWN_SUMS = _SUMS.replace("GROUP BY", "AND agent_id = ? GROUP BY")
_KNOWN = "SELECT key, agent_id, at FROM captured WHERE key IN (SELECT value FROM json_each(?))"
_CALLS = "SELECT id, record FROM usage WHERE id IN (SELECT value FROM json_each(?))"

_KINDS = {ToolStarted: "tool_started", ToolEnded: "tool_ended", Used: "model_called", Gap: "usage_gap"}


class Spend(Struct, frozen=True):
    """One model call and its price.

    Stored in the journal: a new field needs a default.
    """

    call: Used
    picodollars: int | None


class ModelCalled(Struct, frozen=True):
    agent: Agent


class Spent(Struct, frozen=True):
    """The sums have been worked out again."""


def _kind(entry: Entry) -> str:
    if isinstance(entry, Said):
        return "assistant_reasoned" if entry.is_reasoning else "assistant_said"
    return _KINDS[type(entry)]


def _counts(call: Used) -> tuple[int, ...]:
    return call.uncached, call.cached, call.cache_written, call.output


class Meter:
    """Records usage in the journal, and keeps each agent's total and the session's."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self.total = UsageView()  # with deleted agents' and runs'
        self._turns: dict[str, tuple[float, dict[str, int]]] = {}  # when each began, and its calls' output
        services.bus.subscribe(events.Observed, lambda event: self._note_turn(event.agent))

    async def add_up(self) -> None:
        rows = list(await self._services.journal.read(_SUMS))
        for agent_id, *sums in rows:
            if agent := self._roster.get(agent_id):
                agent.usage = usage_view(*sums)
        self.total = usage_view(*(sum(row[column] for row in rows) for column in range(1, 5)))
        self._services.bus.publish(Spent())

    async def take(self, agent: Agent, entries: Sequence[Entry]) -> None:
        """Record those of the entries that are new.

        Nothing is awaited once they are recorded, so what the caller records next commits with them.
        """
        journal = self._services.journal
        new = dict[str, Entry]()
        for entry in entries:  # rows repeat: the first has the time, and the last the final counts
            if entry.at > agent.record.history_until and (not isinstance(entry, Said) or entry.text):
                key = f"{_kind(entry)} {entry.id}"
                new[key] = replace(entry, at=new.get(key, entry).at)
        for key, holder, at in await journal.read(_KNOWN, (json.dumps([*new]),)) if new else ():
            # Another agent's has the same time too if this one has resumed its conversation.
            if key in new and (new[key].at == at if holder != agent.id else not isinstance(new[key], Used)):
                del new[key]
        spends = await self._new_spends(agent.id, [each for each in new.values() if isinstance(each, Used)])
        for entry in new.values():
            if not isinstance(entry, Used):
                journal.record(agent.id, _kind(entry), entry, at=entry.at)
        for key, spend in spends.items():
            journal.record(
                agent.id,
                "model_called",
                spend,
                TableRow("usage", key, agent.id, False, spend),
                at=spend.call.at,
            )
            self._update_throughput(agent, spend.call)
        if spends:
            self._services.bus.publish(ModelCalled(agent))
            self._services.tasks.start(self.add_up())

    async def take_calls(self, run_id: str, calls: list[Used]) -> UsageView:
        """Record those of a run's model calls that are new, and return all that it has used."""
        journal = self._services.journal
        if spends := await self._new_spends(run_id, calls):
            for key, spend in spends.items():
                journal.put(TableRow("usage", key, run_id, False, spend))
            await self.add_up()
        sums = (usage_view(*row[1:]) for row in await journal.read(_OWN_SUMS, (run_id,)))
        return next(sums, UsageView())

    async def _new_spends(self, owner_id: str, calls: list[Used]) -> dict[str, Spend]:
        """Price the calls that are new or changed. A call's price stays unless its counts change."""
        if not (latest := {f"{owner_id} {each.id}": each for each in calls}):
            return {}
        for key, record in await self._services.journal.read(_CALLS, (json.dumps([*latest]),)):
            if _counts(stored := Used(**json.loads(record)["call"])) == _counts(latest[key]):
                del latest[key]
            else:
                latest[key] = replace(latest[key], at=stored.at)
        rates = self._services.settings.current.prices
        return await asyncio.to_thread(
            lambda: {key: Spend(call, picodollars(call, rates)) for key, call in latest.items()}
        )

    def _note_turn(self, agent: Agent) -> None:
        if (agent.turn is None) == (agent.id in self._turns):
            agent.throughput = None
            if not self._turns.pop(agent.id, None):
                self._turns[agent.id] = self._services.now(), {}

    def _update_throughput(self, agent: Agent, call: Used) -> None:
        if (turn := self._turns.get(agent.id)) and call.at > turn[0]:
            turn[1][call.id] = call.output
            agent.throughput = sum(turn[1].values()) / (self._services.now() - turn[0])
