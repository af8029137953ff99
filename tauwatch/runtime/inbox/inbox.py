"""The Inbox's items. At most one is open for each subject."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import ItemKind, ItemStatus, ItemView
from tauwatch.protocol.texts import one_line
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import Row
from tauwatch.runtime.services import Services
from tauwatch.runtime.stamps import iso_time, new_id


class Item(Struct, frozen=True, kw_only=True):
    """Stored in the journal: a new field needs a default."""

    id: str
    agent_id: str  # '' for the session's own
    subject: str
    kind: ItemKind
    title: str
    body: str
    evidence_id: str
    evidence_source: str
    created_at: float
    status: ItemStatus = ItemStatus.OPEN


class InboxChanged(Struct, frozen=True):
    item: Item


def urgency(item: Item) -> tuple[bool, int, float]:
    """What blocks an agent comes first, longest wait on top. Otherwise the newest is on top."""
    waiting = item.created_at if item.kind is ItemKind.ACTION_NEEDED else -item.created_at
    return item.status is not ItemStatus.OPEN, list(ItemKind).index(item.kind), waiting


class Inbox:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services, self._roster = services, roster
        self._open: dict[tuple[str, str], Item] = {}

    async def load(self) -> None:
        for item in await self._services.journal.load("inbox", Item, only_open=True):
            self._open[item.agent_id, item.subject] = item

    def open_items(self) -> list[Item]:
        return sorted(self._open.values(), key=urgency)

    async def all_items(self) -> list[Item]:
        return sorted(await self._services.journal.load("inbox", Item), key=urgency)

    def get(self, agent_id: str, subject: str) -> Item | None:
        return self._open.get((agent_id, subject))

    def post(
        self,
        agent_id: str,
        subject: str,
        kind: ItemKind,
        title: str,
        body: str,
        source: str,
        evidence_id: str = "",
    ) -> Item:
        self.close(agent_id, subject, ItemStatus.SUPERSEDED)
        item = Item(
            id=new_id("i"),
            agent_id=agent_id,
            subject=subject,
            kind=kind,
            title=one_line(title),
            body=body,
            evidence_id=evidence_id or new_id("e"),
            evidence_source=source,
            created_at=self._services.now(),
        )
        self._store("inbox_posted", item)
        return item

    def reword(self, item: Item, title: str, body: str) -> None:
        self._store("inbox_reworded", replace(item, title=one_line(title), body=body))

    def close(self, agent_id: str, subject: str, status: ItemStatus = ItemStatus.RESOLVED) -> None:
        if item := self.get(agent_id, subject):
            self._store("inbox_closed", replace(item, status=status))

    async def dismiss(self, item_id: str) -> Item:
        for item in self.open_items():
            if item.id == item_id:
                self.close(item.agent_id, item.subject, ItemStatus.DISMISSED)
        found = await self._services.journal.load("inbox", Item, id=item_id)
        if not found:
            raise Failure(
                "not_found", f"There is no Inbox item {item_id[:80]!r}.", "See `tauwatch inbox list`."
            )
        return found[0]

    def _store(self, event: str, item: Item) -> None:
        is_open = item.status is ItemStatus.OPEN
        if is_open:
            self._open[item.agent_id, item.subject] = item
        else:
            del self._open[item.agent_id, item.subject]
        payload = item if is_open else {"id": item.id, "status": item.status}
        self._services.journal.record(
            item.agent_id, event, payload, Row("inbox", item.id, item.agent_id, is_open, item)
        )
        self._services.bus.publish(InboxChanged(item))

    def view(self, item: Item) -> ItemView:
        return ItemView(
            id=item.id,
            kind=item.kind,
            agent=self._roster.name_of(item.agent_id),
            title=item.title,
            body=item.body,
            choices=(),
            evidence_id=item.evidence_id,
            evidence_source=item.evidence_source,
            status=item.status,
            created_at=iso_time(item.created_at),
        )
