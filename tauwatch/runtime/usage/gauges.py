"""Each agent's model and context, and how much of each account's plan is used."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from tauwatch.common.dates import clock_time, iso_time
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.subagents import Subagents
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import ConversationChanged, GaugeReading, Window
from tauwatch.runtime.recovery.accounts import Accounts
from tauwatch.runtime.services import Services

NEAR_THE_END = 90  # percent of a window
_SAME_RESET = 120  # seconds by which two readings of one period may differ


class StoredGauges(Struct, frozen=True):
    """An agent's gauges and subagents, as the journal has them."""

    agent_id: str
    gauges: GaugeReading
    subagents: Subagents = Subagents()

    @classmethod
    def row_of(cls, agent: Agent) -> TableRow:
        return TableRow("gauges", agent.id, agent.id, True, cls(agent.id, agent.gauges, agent.subagents))


def _is_earlier_period(window: Window, than: Window) -> bool:
    return bool(window.resets_at and than.resets_at and window.resets_at < than.resets_at - _SAME_RESET)


class Gauges:
    """Stores what agents report of their context and plan, and warns as a plan nears its end."""

    def __init__(self, services: Services, roster: Roster, accounts: Accounts, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._accounts = accounts
        self._inbox = inbox
        services.bus.subscribe(events.Observed, self._observed)

    async def load(self) -> None:
        for each in await self._services.journal.load("gauges", StoredGauges):
            if agent := self._roster.get(each.agent_id):
                agent.gauges = each.gauges
                agent.subagents = each.subagents

    def _observed(self, event: events.Observed) -> None:
        match event.evidence:
            case GaugeReading() as reading:
                self.take(event.agent, reading)
            case ConversationChanged(None) if event.agent.gauges.context_used:
                self.take(event.agent, GaugeReading(context_used=0))

    def take(self, agent: Agent, reading: GaugeReading) -> None:
        before = agent.gauges
        given = {name: value for name, value in asdict(reading).items() if value not in (None, ())}
        agent.gauges = replace(before, **given)
        if agent.gauges == before:
            return
        self._services.journal.put(StoredGauges.row_of(agent))
        # An idle CLI repeats what it last heard, which another agent may have outdated.
        for window in reading.plan:
            if window not in before.plan:
                self._take_window(agent.account_id, window)
        self._services.bus.publish(events.AgentChanged(agent))

    def _take_window(self, account_id: str, window: Window) -> None:
        account = self._accounts.all[account_id]
        plan = {each.name: each for each in account.plan}
        known = plan.get(window.name, window)
        if _is_earlier_period(window, than=known):
            return
        warned = set(account.warned)
        subject = f"{account_id} {window.name}"
        is_over = window.resets_at is not None and window.resets_at <= self._services.now()
        if window.used_percent < NEAR_THE_END or is_over or _is_earlier_period(known, than=window):
            warned.discard(window.name)
        if not NEAR_THE_END <= window.used_percent < 100 or is_over:
            self._inbox.close("", subject)  # at 100, the limit has an item of its own
        elif window.name not in warned:
            warned.add(window.name)
            self._warn(account_id, subject, window)
        plan[window.name] = window
        self._accounts.change(account_id, plan=tuple(plan.values()), warned=tuple(sorted(warned)))

    def _warn(self, account_id: str, subject: str, window: Window) -> None:
        account = self._accounts.label(account_id)
        title = f"{account} has used {window.used_percent:.0f}% of its {window.name} limit"
        reset = f"It resets at {clock_time(iso_time(window.resets_at))}. " if window.resets_at else ""
        body = f"{reset}At the limit, its agents' messages wait for the reset."
        self._inbox.post("", subject, ItemKind.PROBLEM, title, body, "plan", expires_at=window.resets_at)
