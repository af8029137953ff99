"""Each agent's model calls: stored once, priced when first seen, and summed."""

import asyncio
from pathlib import Path

from msgspec import Struct

from tauwatch.protocol.results import UsageView
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import Row
from tauwatch.runtime.providers.evidence import Transcribed, Used
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.prices import PICO, picodollars
from tauwatch.runtime.usage.transcripts import Transcripts

_LAGS = (0.3, 3)  # seconds; a transcript trails the hook that names it
_TOTALS = """
    SELECT agent_id, sum(json_extract(record, '$.call.uncached') + json_extract(record, '$.call.cached')
            + json_extract(record, '$.call.cache_written') + json_extract(record, '$.call.output')),
        sum(json_extract(record, '$.picodollars')), count(json_extract(record, '$.picodollars')) = count(*)
    FROM usage {} GROUP BY agent_id
"""


class Spend(Struct, frozen=True):
    """Stored in the journal: a new field needs a default."""

    call: Used
    picodollars: int | None


class _Account:
    def __init__(self, agent: Agent) -> None:
        self.transcripts = Transcripts(agent.provider.records) if agent.provider.records else None
        self.paths: set[Path] = set()
        self.timers: list[asyncio.TimerHandle] = []
        self.turn_began: float | None = None
        self.in_turn: dict[str, Used] = {}


class Meter:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services, self._roster = services, roster
        self._accounts: dict[str, _Account] = {}
        self._one_at_a_time = asyncio.Lock()
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(events.TurnEnded, lambda event: self._read_soon(event.agent))
        services.bus.subscribe(events.AgentDeleted, lambda event: self._accounts.pop(event.agent.id, None))

    async def load(self) -> None:
        await self._sum("")

    async def _sum(self, where: str, *values: str) -> None:
        for agent_id, tokens, cost, is_complete in await self._services.journal.read(
            _TOTALS.format(where), values
        ):
            if agent := self._roster.get(agent_id):
                agent.usage = UsageView(tokens, None if cost is None else cost / PICO, bool(is_complete))

    def _observed(self, event: events.Observed) -> None:
        agent, evidence = event.agent, event.evidence
        if not agent.provider.is_assistant:
            return
        account = self._accounts.get(agent.id) or self._accounts.setdefault(agent.id, _Account(agent))
        if (agent.turn is None) != (account.turn_began is None):
            account.turn_began = self._services.now() if agent.turn else None
            account.in_turn, agent.throughput = {}, None
        if isinstance(evidence, Transcribed):
            account.paths.add(Path(evidence.path))
            self._read_soon(agent)
        elif isinstance(evidence, Used):
            self._services.tasks.start(self._take(agent, account, [evidence]))

    def _read_soon(self, agent: Agent) -> None:
        if (account := self._accounts.get(agent.id)) and account.paths:
            for timer in account.timers[1:]:
                timer.cancel()
            later = asyncio.get_running_loop().call_later
            account.timers = [
                later(lag, lambda: self._services.tasks.start(self._take(agent, account, [])))
                for lag in _LAGS
            ]

    async def _take(self, agent: Agent, account: _Account, calls: list[Used]) -> None:
        journal = self._services.journal
        async with self._one_at_a_time:
            if account.transcripts:
                calls += await asyncio.to_thread(account.transcripts.new_calls, list(account.paths))
            changed = False
            for call in {
                each.id: each for each in calls
            }.values():  # a call's rows repeat, and the last is final
                key = f"{agent.id} {call.id}"
                if [call] != [each.call for each in await journal.load("usage", Spend, id=key)]:
                    spend, changed = Spend(call, await asyncio.to_thread(picodollars, call)), True
                    journal.record(agent.id, "model_called", spend, Row("usage", key, agent.id, False, spend))
                    self._pace(agent, account, call)
            if changed:
                await self._sum("WHERE agent_id = ?", agent.id)
                self._services.bus.publish(events.AgentChanged(agent))

    def _pace(self, agent: Agent, account: _Account, call: Used) -> None:
        if account.turn_began is not None and call.at > account.turn_began:
            account.in_turn[call.id] = call
            written = sum(each.output for each in account.in_turn.values())
            agent.throughput = written / (self._services.now() - account.turn_began)
