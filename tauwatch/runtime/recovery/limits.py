"""Waits out usage limits.

An account is held from its first limited turn until its reset, or until a try succeeds.
"""

import shutil

from msgspec.structs import replace

from tauwatch.common.dates import clock_time, iso_time
from tauwatch.config.provider_files import built_in_clis
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.failures import Limit
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.providers.evidence import (
    Activity,
    Cause,
    PromptTaken,
    Stalled,
    ToolChanged,
    TurnError,
)
from tauwatch.runtime.recovery.accounts import Accounts
from tauwatch.runtime.recovery.alarms import Alarms
from tauwatch.runtime.services import Services

TRY_NOW = "try now"
CONTINUE_WITH = "continue with "  # and a provider
SOURCE = "limit"
# Seconds between tries; it doubles.
_FIRST_INTERVAL = 15
_LONGEST_INTERVAL = 30 * 60
_CLOCK_SKEW = 2


def interval(tries: int) -> float:
    """The seconds to wait after so many failed tries."""
    return float(min(_FIRST_INTERVAL * 2 ** min(tries, 16), _LONGEST_INTERVAL))


def after_error(limit: Limit | None, error: TurnError, agent_id: str, now: float) -> Limit:
    """The limit once an agent has met it. A reset time that has passed tells nothing."""
    was_a_try = limit is not None and limit.probe_id == agent_id
    after = limit or Limit(error, now)
    if was_a_try:
        after = replace(after, tries=after.tries + 1, probe_id=None)
    for known in (error, after.error):
        if known.resets_at and known.resets_at > now:
            return replace(after, error=known, next_try=known.resets_at + _CLOCK_SKEW)
    if limit and not was_a_try:
        return limit  # its call was already under way, or a person's own
    return replace(after, error=replace(error, resets_at=None), next_try=now + interval(after.tries))


def _is_stalled(agent: Agent) -> bool:
    return bool(agent.turn and agent.turn.stall and agent.turn.stall.cause is Cause.LIMIT)


class Limits:
    """Sets, tries and lifts each account's limit, and keeps an Inbox item for it."""

    def __init__(
        self, services: Services, accounts: Accounts, deliveries: DeliveryService, inbox: Inbox
    ) -> None:
        self._services = services
        self._accounts = accounts
        self._deliveries = deliveries
        self._inbox = inbox
        self._alarms = Alarms(services.now)
        self._trying: set[str] = set()  # agents whose latest call to the model began under the limit
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(events.TurnFinished, self._turn_finished)
        services.bus.subscribe(events.AgentDeleted, self._agent_deleted)
        inbox.on_closed(self._item_closed, source=SOURCE)

    def start(self) -> None:
        """Set the timers for stored limits. Call it once the agents have been adopted."""
        self._services.bus.subscribe(SettingsRead, lambda _: self._review())
        self._review()

    def _review(self) -> None:
        for account in self._accounts.all.values():
            if account.limit and not self._is_wanted:
                self._lift(account.id)
            elif account.limit:
                self._set_alarm(account.id, account.limit)

    @property
    def _is_wanted(self) -> bool:
        return self._services.settings.current.delivery.hold_after_failure

    def met(self, agent: Agent, error: TurnError) -> None:
        """Note that the agent's call to the model was refused for a limit."""
        before = agent.limit
        limit = after_error(before, error, agent.id, self._services.now())
        self._trying.discard(agent.id)
        if limit != before:
            self._accounts.change(agent.account_id, "limit_met", limit=limit)
            self._set_alarm(agent.account_id, limit)
            self._report(agent.account_id, limit)

    def _set_alarm(self, account_id: str, limit: Limit) -> None:
        self._alarms.set(account_id, limit.next_try, lambda: self._time_is_up(account_id))

    def _report(self, account_id: str, limit: Limit) -> None:
        until = clock_time(iso_time(limit.until))
        if limit.error.resets_at:
            title = f"{self._accounts.label(account_id)} is limited until {until}"
            then = "After the reset"
        else:
            title = f"{self._accounts.label(account_id)} is at a usage limit; the next try is at {until}"
            then = "No reset time was given, so one agent tries now and then. Once that succeeds"
        names = ", ".join(f"@{agent.name}" for agent in self._accounts.agents(account_id))
        body = (
            f"{limit.error.words}\n\nMessages to {names} wait. {then}, what was cut short goes on by itself."
        )
        if item := self._inbox.get("", account_id):
            self._inbox.change(item, "inbox_reworded", title=title, body=body)
        elif not limit.is_dismissed:
            choices = TRY_NOW, *(CONTINUE_WITH + name for name in self._other_clis(account_id))
            self._inbox.post("", account_id, ItemKind.PROBLEM, title, body, SOURCE, choices=choices)

    def _other_clis(self, account_id: str) -> list[str]:
        """The agent CLIs that its agents would find, and that are at no limit themselves."""
        limited = {each.provider for each in self._accounts.all.values() if each.limit}
        paths = [agent.secrets.environment.get("PATH") for agent in self._accounts.agents(account_id)[:1]]
        return [
            name
            for name in built_in_clis(self._services.settings.directory)
            for path in paths
            if name not in limited and shutil.which(name, path=path)
        ]

    def _item_closed(self, item: Item) -> None:
        account = self._accounts.all.get(item.subject)
        if account and account.limit:
            if (item.choice or "").startswith(CONTINUE_WITH) and self._accounts.agents(account.id):
                self._report(account.id, account.limit)  # for those that had no work waiting
            elif item.status is ItemStatus.DISMISSED:
                self._accounts.change(account.id, limit=replace(account.limit, is_dismissed=True))
            else:
                self._try(account.id, account.limit)

    def _time_is_up(self, account_id: str) -> None:
        limit = self._accounts.all[account_id].limit
        assert limit
        reset = limit.error.resets_at
        has_reset = reset is not None and reset <= self._services.now() and not limit.error.is_approximate
        probe = next((each for each in self._accounts.agents(account_id) if each.id == limit.probe_id), None)
        if has_reset or (probe and probe.turn and not probe.turn.stall):
            self._lift(account_id)
        else:
            self._try(account_id, limit)

    def _try(self, account_id: str, limit: Limit) -> None:
        """Let one agent find out. With nothing to try, the next message will."""
        candidates = [each for each in self._accounts.agents(account_id) if self._can_try(each)]
        if not candidates:
            return self._lift(account_id)
        probe = min(
            candidates,
            key=lambda each: (each.id == limit.probe_id, not (each.record.cut or _is_stalled(each))),
        )
        next_try = self._services.now() + interval(limit.tries + 1)
        limit = replace(
            limit, probe_id=probe.id, next_try=min(next_try, self._reset_ahead(limit) or next_try)
        )
        self._accounts.change(account_id, "limit_tried", limit=limit)
        self._set_alarm(account_id, limit)
        return self._retry_if_stalled(probe)

    def _reset_ahead(self, limit: Limit) -> float | None:
        reset = limit.error.resets_at
        return reset + _CLOCK_SKEW if reset and reset > self._services.now() else None

    def _can_try(self, agent: Agent) -> bool:
        mailbox = self._deliveries.mailbox(agent)
        hold = agent.readiness.hold
        if agent.record.cut:
            return hold not in (Reason.PAUSED, Reason.USER_DRAFT)  # a dialog may be the limit's own
        has_work = any(mailbox.restraint(each) in (None, Reason.USAGE_LIMIT) for each in mailbox.queued)
        return _is_stalled(agent) or (hold is None and has_work)

    def _retry_if_stalled(self, agent: Agent) -> None:
        if agent.launch and _is_stalled(agent):
            agent.launch.retry_now()

    def _lift(self, account_id: str) -> None:
        agents = self._accounts.agents(account_id)
        self._trying -= {agent.id for agent in agents}
        self._alarms.clear(account_id)
        self._accounts.change(account_id, "limit_lifted", limit=None)
        self._inbox.close("", account_id)
        for agent in agents:
            self._retry_if_stalled(agent)

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        match event.evidence:
            case Stalled(TurnError(Cause.LIMIT) as error) if agent.account_id and self._is_wanted:
                self.met(agent, error)
            case PromptTaken() | Stalled(None) if agent.limit:
                self._trying.add(agent.id)
            case ToolChanged(str()) if agent.id in self._trying and agent.limit:
                self._lift(agent.account_id)

    def _turn_finished(self, event: events.TurnFinished) -> None:
        agent = event.agent
        if agent.id in self._trying and agent.limit and event.outcome.activity is Activity.DONE:
            self._lift(agent.account_id)
        self._trying.discard(agent.id)

    def _agent_deleted(self, event: events.AgentDeleted) -> None:
        if event.agent.limit and not self._accounts.agents(event.agent.account_id):
            self._lift(event.agent.account_id)
