"""The Inbox as the UI sees it, with the items of other hosts."""

from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Mapping
from typing import Any

from tauwatch.common.durations import brief_duration
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxRead
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.runtime.alerts.alerts import AlertListener
from tauwatch.runtime.inbox.item import Item, urgency
from tauwatch.runtime.runtime import Runtime


class InboxView:
    def __init__(self, runtime: Runtime, execute: Callable[[Command], Coroutine[Any, Any, object]]) -> None:
        self._runtime = runtime
        self._execute = execute

    def open_items(self) -> list[Item]:
        here = self._runtime.inbox.open_items()
        elsewhere = self._runtime.hosts.items
        return sorted(here + elsewhere, key=urgency) if elsewhere else here

    @property
    def news(self) -> Mapping[ItemKind, int]:
        """How many items of each kind call for attention."""
        return self._runtime.inbox.news + Counter(
            item.kind for item in self._runtime.hosts.items if item.is_news
        )

    @property
    def has_rules(self) -> bool:
        return bool(self._runtime.rules.in_force())

    def view(self, item: Item) -> ItemView:
        return self._runtime.hosts.view(item)

    def is_open(self, item: Item) -> bool:
        return bool(self._runtime.inbox.current(item) or self._runtime.hosts.current(item.id))

    def timing(self, item: Item) -> str:
        now = self._runtime.services.now()
        if item.expires_at is None:
            return brief_duration(now - item.created_at)
        return f"{brief_duration(item.expires_at - now).replace('now', '<1m')} left"

    def mark_seen(self, agent_ids: Collection[str]) -> None:
        inbox = self._runtime.inbox
        hosts = self._runtime.hosts
        for item in (each for agent_id in agent_ids for each in inbox.items_of(agent_id)):
            if item.shows_in_terminal:
                inbox.change(item, "inbox_marked", is_read=True)
        for item in hosts.items:
            if item.agent_id in agent_ids and item.shows_in_terminal and not item.is_read:
                hosts.assume_changed(item.id, item.status, is_read=True)
                self._runtime.services.tasks.start(self._execute(InboxRead(item.id)))

    def subscribe_alerts(self, listener: AlertListener) -> Callable[[], None]:
        """Send alerts to the listener, and return the function that stops them."""
        self._runtime.alerts.listeners.append(listener)
        return lambda: self._runtime.alerts.listeners.remove(listener)
