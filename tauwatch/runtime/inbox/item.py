"""One thing in the Inbox."""

from msgspec import Struct

from tauwatch.protocol.results import ItemKind, ItemStatus
from tauwatch.runtime.providers.evidence import PermissionAsked

_RANKS = {kind: 0 if kind.blocks else rank for rank, kind in enumerate(ItemKind)}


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
    is_read: bool = False
    choices: tuple[str, ...] = ()
    choice: str | None = None
    permission: PermissionAsked | None = None
    action: str | None = None
    risk: str | None = None
    expires_at: float | None = None

    @property
    def is_news(self) -> bool:
        """Whether it still calls for attention. What is wrong does so until it is dealt with."""
        return not self.is_read or self.kind not in (ItemKind.COMPLETION, ItemKind.UPDATE)


def urgency(item: Item) -> tuple[bool, int, float, str]:
    """What blocks an agent comes first, longest wait on top. Otherwise the newest is on top."""
    waiting = item.created_at if item.kind.blocks else -item.created_at
    return item.status is not ItemStatus.OPEN, _RANKS[item.kind], waiting, item.id
