"""An Inbox item, and the order in which items are listed."""

from collections.abc import Sequence

from msgspec import Struct

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus, ItemView
from tauwatch.runtime.inbox.rule_scope import RuleScope
from tauwatch.runtime.providers.evidence import PermissionAsked, QuestionAsked

_MOST_LISTED = 50
_GATE_SOURCES = ("automation", "project", "worktree")
_RANKS = {kind: 0 if kind.blocks else rank for rank, kind in enumerate(ItemKind)}


class Item(Struct, frozen=True, kw_only=True):
    """One thing that a person should know of or decide.

    Stored in the journal: a new field needs a default.
    """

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
    device: str | None = None  # the paired one that closed it
    permission: PermissionAsked | None = None
    rule_scope: RuleScope | None = None  # of the rule that can be made from that request
    question: QuestionAsked | None = None
    screen: str | None = None  # the lines that its choices rest on
    action: str | None = None
    risk: str | None = None
    expires_at: float | None = None
    count: int = 1  # how often its cause has come up
    gathered: tuple[str, ...] = ()  # the messages or runs that it stands for, `evidence_id` last

    @property
    def evidence_ids(self) -> tuple[str, ...]:
        return self.gathered or (self.evidence_id,)

    @property
    def bare_title(self) -> str:
        """The title without the count."""
        return self.title.removeprefix(f"{self.count:,} times: ")

    @property
    def is_news(self) -> bool:
        """Whether it still calls for attention. What is wrong or undecided does so until it is dealt with."""
        is_for_reading = self.kind in (ItemKind.COMPLETION, ItemKind.UPDATE) and not self.choices
        return not (self.is_read and is_for_reading)

    @property
    def is_answered(self) -> bool:
        """Whether a person closed it, with a choice or by dismissing it."""
        return self.status in (ItemStatus.DECIDED, ItemStatus.DISMISSED)

    @property
    def takes_an_answer(self) -> bool:
        return bool(self.choices or (self.question and self.question.takes_text))

    @property
    def takes_follow_up(self) -> bool:
        """Whether it tells of an agent's finished work, to which a person may send a next message."""
        return self.kind is ItemKind.COMPLETION and self.agent_id.partition("@")[0] not in ("", "session")

    @property
    def yes_and_no(self) -> tuple[str, str] | None:
        """The choices that agree and refuse, if it is a permission request or one of tauwatch's own gates.

        Choices that an agent has named may mean anything, whatever they are called.
        """
        is_gate = self.kind is ItemKind.APPROVAL and self.evidence_source in _GATE_SOURCES
        if (self.permission or is_gate) and len(self.choices) == 2:
            return self.choices[0], self.choices[1]
        return None

    @property
    def shows_in_terminal(self) -> bool:
        """A reply to a request is a completion too, but shows in none."""
        return self.kind is ItemKind.COMPLETION and self.evidence_source != "request"

    def view(self, agent: str | None, host: str | None = None) -> ItemView:
        return ItemView(
            id=self.id,
            kind=self.kind,
            agent=agent,
            title=self.title,
            body=self.body,
            choices=self.choices,
            evidence_id=self.evidence_id,
            evidence_source=self.evidence_source,
            status=self.status,
            created_at=iso_time(self.created_at),
            read=self.is_read,
            choice=self.choice,
            directory=self.permission.directory if self.permission else None,
            action=self.action,
            risk=self.risk,
            expires_at=None if self.expires_at is None else iso_time(self.expires_at),
            device=self.device,
            host=host,
            topic=self.question.topic.value if self.question else None,
            takes_several=bool(self.question and self.question.takes_several),
            takes_text=bool(self.question and self.question.takes_text),
            count=self.count,
            evidence_ids=self.evidence_ids,
        )


def listed(ids: Sequence[str]) -> str:
    """Name the latest of an item's messages or runs, for its body."""
    earlier = f"{len(ids) - _MOST_LISTED:,} earlier ones, " if len(ids) > _MOST_LISTED else ""
    return earlier + ", ".join(ids[-_MOST_LISTED:])


def urgency(item: Item) -> tuple[bool, int, float, str]:
    """The key by which items are sorted.

    What blocks an agent comes first, longest wait on top. Otherwise the newest is on top.
    """
    waiting = item.created_at if item.kind.blocks else -item.created_at
    return item.status is not ItemStatus.OPEN, _RANKS[item.kind], waiting, item.id
