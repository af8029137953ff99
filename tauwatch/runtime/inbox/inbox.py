"""Keeps the Inbox: the list of all that needs a person's attention or decision.

An item belongs to an agent, or to the session under the id '', and has a subject, which is a key that its
poster picks. At most one item is open for each owner and subject.

To ask a person something, `post` an item with choices. The answer is stored in the item by `decide`.
Hear of it with `on_closed`, which also serves items that were posted before a restart, or await it with
`until_closed`.
"""

import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus, ItemView
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.inbox.item import Item, urgency
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.services import Services


class InboxChanged(Struct, frozen=True):
    """An item has been posted, changed or closed."""

    item: Item
    is_new: bool
    has_closed: bool = False


class Inbox:
    """The open items, with the ways to post, change and close them.

    Every redraw reads it, so its order and its counts are kept up rather than worked out.
    """

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._open: dict[str, dict[str, Item]] = {}  # by agent and subject
        self._by_id: dict[str, Item] = {}
        self._ordered: list[Item] = []
        self._headlines: dict[str, Item | None] = {}
        self.news: Counter[ItemKind] = Counter()

    async def load(self) -> None:
        for item in sorted(await self._services.journal.load("inbox", Item, only_open=True), key=urgency):
            self._index(item)

    def open_items(self) -> list[Item]:
        return list(self._ordered)

    async def all_items(self) -> list[Item]:
        """Every item, open or closed, oldest first."""
        return await self._services.journal.load("inbox", Item)

    def items_of(self, agent_id: str) -> list[Item]:
        return list(self._open.get(agent_id, {}).values())

    def headline(self, agent_id: str) -> Item | None:
        """The agent's most urgent news."""
        if agent_id not in self._headlines:
            news = (item for item in self.items_of(agent_id) if item.is_news)
            self._headlines[agent_id] = min(news, key=urgency, default=None)
        return self._headlines[agent_id]

    def get(self, agent_id: str, subject: str) -> Item | None:
        return self._open.get(agent_id, {}).get(subject)

    def current(self, item: Item) -> Item | None:
        """The same item as it is now, unless it has closed."""
        return self._by_id.get(item.id)

    async def stored(self, item_id: str) -> Item | None:
        """Find an item, open or closed. It is up to date on return, since a closed one never reopens."""
        if item_id in self._by_id:
            return self._by_id[item_id]
        found = await self._services.journal.load("inbox", Item, id=item_id)
        return self._by_id.get(item_id, found[0] if found else None)

    async def find(self, item_id: str) -> Item:
        if item := await self.stored(item_id):
            return item
        raise Failure("not_found", f"There is no Inbox item {item_id[:80]!r}.", "See `tauwatch inbox list`.")

    async def find_open(self, item_id: str) -> Item:
        item = await self.find(item_id)
        if item.status is not ItemStatus.OPEN:
            outcome = f"decided: {item.choice}" if item.choice else item.status
            raise Failure("conflict", f"That item is already {outcome}.", "Nothing was sent.")
        return item

    def post(
        self,
        agent_id: str,
        subject: str,
        kind: ItemKind,
        title: str,
        body: str,
        source: str,
        evidence_id: str = "",
        id: str = "",
        **details: Any,
    ) -> Item:
        """Add an item, which supersedes any open one of the same owner and subject.

        If its kind is turned off in the settings, it is stored as dismissed, unless it has choices.
        """
        self.close(agent_id, subject, ItemStatus.SUPERSEDED)
        is_wanted = self._services.settings.current.inbox.of(kind) != "off" or details.get("choices")
        item = Item(
            id=id or new_id("i"),
            agent_id=agent_id,
            subject=subject,
            kind=kind,
            title=one_line(title),
            body=body,
            evidence_id=evidence_id or new_id("e"),
            evidence_source=source,
            created_at=self._services.now(),
            status=ItemStatus.OPEN if is_wanted else ItemStatus.DISMISSED,
            **details,
        )
        return self._store("inbox_posted", item, item)

    def tally_problem(
        self,
        subject: str,
        title: str,
        body: str,
        source: str,
        evidence_id: str,
        choices: tuple[str, ...] = (),
    ) -> Item:
        """Post a problem that can recur. While its item is open, that counts it, with no further alert."""
        if (item := self.get("", subject)) is None:
            return self.post("", subject, ItemKind.PROBLEM, title, body, source, evidence_id, choices=choices)
        count = item.count + 1
        title = one_line(f"{count:,} times: {title}")
        return self.change(
            item,
            "inbox_changed",
            count=count,
            title=title,
            body=body,
            evidence_id=evidence_id,
            choices=choices,
        )

    def gather_problem(
        self,
        agent_id: str,
        subject: str,
        title: str,
        body: str,
        source: str,
        evidence_ids: Sequence[str],
        choices: tuple[str, ...] = (),
    ) -> None:
        """One item for all the messages or runs that one cause has failed. With none left, it closes.

        Unlike a tally, it knows each of them, so that each can be dealt with by itself.
        """
        if not evidence_ids:
            self.close(agent_id, subject)
            return
        count = len(evidence_ids)
        title = one_line(f"{count:,} times: {title}" if count > 1 else title)
        latest = evidence_ids[-1]
        details: dict[str, Any] = {"count": count, "gathered": tuple(evidence_ids), "choices": choices}
        if item := self.get(agent_id, subject):
            self.change(item, "inbox_changed", title=title, body=body, evidence_id=latest, **details)
        else:
            self.post(agent_id, subject, ItemKind.PROBLEM, title, body, source, latest, **details)

    def problem_about(self, agent_id: str, source: str, evidence_id: str) -> Item | None:
        """The open problem that stands for that message or run, perhaps among others."""
        problems = (item for item in self.items_of(agent_id) if item.kind is ItemKind.PROBLEM)
        of_source = (item for item in problems if item.evidence_source == source)
        return next((item for item in of_source if evidence_id in item.evidence_ids), None)

    def note_file_fault(self, subject: str, file_name: str, fault: str | None) -> None:
        """Keep one item open while a config file has a fault. Only another fault gets a new one."""
        known = self.get("", subject)
        if fault is None:
            self.close("", subject)
        elif known is None or known.body != fault:
            self.post("", subject, ItemKind.PROBLEM, f"{file_name} was not applied", fault, "config")

    def change(self, item: Item, event: str, **changes: Any) -> Item:
        """Change an item's fields, and record that as `event`. `item` must be its current state."""
        after = replace(item, **changes)
        if after == item:
            return item
        return self._store(event, {"id": item.id, "evidence_id": item.evidence_id, **changes}, after)

    def close(self, agent_id: str, subject: str, status: ItemStatus = ItemStatus.RESOLVED) -> None:
        if item := self.get(agent_id, subject):
            self.change(item, "inbox_closed", status=status)

    def decide(self, item: Item, event: str, choice: str, device: str | None) -> Item:
        """Close the item with a person's choice, which was made on that paired device, if on any."""
        return self.change(item, event, status=ItemStatus.DECIDED, choice=choice, device=device)

    def on_closed(
        self, callback: Callable[[Item], object], *, subject: str | None = None, source: str | None = None
    ) -> None:
        """Call back with each item of that subject or source as it closes, answered or not."""

        def changed(event: InboxChanged) -> None:
            item = event.item
            if (
                event.has_closed
                and subject in (None, item.subject)
                and source in (None, item.evidence_source)
            ):
                callback(item)

        self._services.bus.subscribe(InboxChanged, changed)

    async def until_closed(self, item: Item, timeout: float | None = None) -> Item:
        """Wait for the item to close, and return it as it is then. Raises a `Failure` on a timeout."""
        await self._services.bus.until(lambda: not self.current(item), timeout, "a decision")
        return await self.find(item.id)

    def _store(self, event: str, payload: object, item: Item) -> Item:
        if before := self.current(item):
            del self._open[item.agent_id][item.subject], self._by_id[item.id]
            del self._ordered[bisect.bisect_left(self._ordered, urgency(before), key=urgency)]
            self.news[before.kind] -= before.is_news
            self._headlines.pop(item.agent_id, None)
        if is_open := item.status is ItemStatus.OPEN:
            self._index(item)
        row = TableRow("inbox", item.id, item.agent_id, is_open, item)
        self._services.journal.record(item.agent_id, event, payload, row)
        self._services.bus.publish(
            InboxChanged(item, is_open and before is None, not is_open and before is not None)
        )
        return item

    def _index(self, item: Item) -> None:
        self._open.setdefault(item.agent_id, {})[item.subject] = self._by_id[item.id] = item
        bisect.insort(self._ordered, item, key=urgency)
        self.news[item.kind] += item.is_news
        self._headlines.pop(item.agent_id, None)

    def view(self, item: Item) -> ItemView:
        return item.view(self._roster.name_of(item.agent_id))
