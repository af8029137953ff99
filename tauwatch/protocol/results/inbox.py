"""What the `inbox` and `notify` commands return."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct


class ItemKind(StrEnum):
    ACTION_NEEDED = "action_needed"
    APPROVAL = "approval"
    PROBLEM = "problem"
    COMPLETION = "completion"
    UPDATE = "update"

    @property
    def blocks(self) -> bool:
        return self in (ItemKind.ACTION_NEEDED, ItemKind.APPROVAL)


class ItemStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    DISMISSED = "dismissed"
    DECIDED = "decided"
    EXPIRED = "expired"


class ItemView(Struct, frozen=True):
    """One item in the Inbox."""

    id: str
    kind: ItemKind
    agent: str | None
    title: str
    body: str
    choices: tuple[str, ...]
    evidence_id: str
    evidence_source: str
    status: ItemStatus
    created_at: str
    read: bool = False
    choice: str | None = None
    directory: str | None = None  # of a permission request
    action: str | None = None  # these three, of an approval
    risk: str | None = None
    expires_at: str | None = None
    device: str | None = None  # the paired one that decided or dismissed it
    host: str | None = None
    topic: str | None = None  # of a dialog that is no permission request: question, plan, trust or other
    takes_several: bool = False  # of its choices
    takes_text: bool = False
    count: int = 1  # how often its cause has come up
    evidence_ids: tuple[str, ...] = ()  # of each message or run that it stands for


class ApprovalView(Struct, frozen=True):
    id: str
    status: Literal["pending", "decided", "expired"]
    choice: str | None
