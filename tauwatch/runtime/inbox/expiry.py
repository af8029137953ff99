"""Closes Inbox items whose time is up."""

import asyncio

from tauwatch.protocol.results.inbox import ItemStatus
from tauwatch.runtime.inbox.inbox import Inbox, InboxChanged
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services


class Expiry:
    def __init__(self, services: Services, inbox: Inbox) -> None:
        self._now = services.now
        self._inbox = inbox
        self._timers: dict[str, asyncio.TimerHandle] = {}
        services.bus.subscribe(InboxChanged, lambda event: self.check(event.item))

    def start(self) -> None:
        for item in self._inbox.open_items():
            self.check(item)

    def check(self, item: Item) -> None:
        """Close the item if its time is up, or else see that it will be."""
        if timer := self._timers.pop(item.id, None):
            timer.cancel()
        if item.expires_at is not None and self._inbox.current(item):
            if (left := item.expires_at - self._now()) > 0:
                self._timers[item.id] = asyncio.get_running_loop().call_later(left, self.check, item)
            else:
                self._inbox.close(item.agent_id, item.subject, ItemStatus.EXPIRED)
