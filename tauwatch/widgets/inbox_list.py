"""The Inbox's list: its rows, and where its cursor goes as items come and go."""

import time
from collections.abc import Sequence

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.formatting.tool_calls import request_first
from tauwatch.runtime.port import Item
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import spread
from tauwatch.widgets.row_list import RowList

_GLANCE = 0.5
_NARROW = 60


class InboxList(RowList[Item]):
    """A list whose cursor never lets a key that was meant for one item answer another."""

    def __init__(self, client: Client, at: str | None = None) -> None:
        """`at` is the item to start on."""
        super().__init__(self._row, lambda item: item.id)
        self._client = client
        self._first = at
        self._was_drawn = False
        self._shifted_at = 0.0  # when another item last came under the cursor by itself
        self._closed_here: str | None = None  # the last one; a host's is listed until its news comes
        self._answered: Item | None = None  # while the cursor looks for what is next after it
        self.has_jumped = False  # the cursor has gone to its item by itself

    def sender(self, item: Item) -> str:
        name = self._client.port.agents.name_of(item.agent_id)
        return f"@{name}" if name else "session"

    def _row(self, item: Item, width: int) -> Text:
        mark, kind, style = labels.KINDS[item.kind]
        unread = "  " if item.is_read else "• "
        sender_style = "" if item.is_read else "bold"
        timing = Text.assemble((f" {self._client.port.inbox.timing(item):>3}", "dim"))
        command = item.permission and item.permission.command
        if command and width <= _NARROW:
            left = Text.assemble(unread, (f"{mark} ", style), one_line(command))
            sender = Text.assemble(" ", (one_line(self.sender(item), 11), sender_style))
            return spread(left, sender + timing, width)
        left = Text.assemble(
            unread,
            (f"{mark} {kind:<10}" if width > _NARROW else f"{mark} ", style),
            (f"{self.sender(item):<11} ", sender_style),
            request_first(item.title),
        )
        return spread(left, timing, width)

    def show_items(self, items: Sequence[Item], empty: str) -> None:
        before = self.current
        # A request that closes keeps its place, or a key meant for it would answer the next one.
        keeps = bool(
            before
            and before.takes_an_answer
            and before.id != self._closed_here
            and not self._client.port.inbox.is_open(before)
        )
        answered = self._answered
        blocker = self._next_blocker(items) or self._outcome(answered, items) if answered else None
        self.show(items, at=blocker if self._was_drawn else self._first, empty=empty, keep_current=keeps)
        now = self.current
        if self._was_drawn and now and (not before or (now.id, now.choices) != (before.id, before.choices)):
            self._shifted_at = time.monotonic()
            self.has_jumped = blocker is not None
        if blocker:
            self._answered = None
        self._was_drawn = True

    def _next_blocker(self, items: Sequence[Item]) -> str | None:
        """The first item that blocks from the cursor down, or else from the top."""
        above = {item.id for item in self.rows[: self._cursor]}
        blockers = [item.id for item in items if item.kind.blocks and item.id != self._closed_here]
        return next((each for each in blockers if each not in above), blockers[0] if blockers else None)

    def _outcome(self, answered: Item, items: Sequence[Item]) -> str | None:
        """A new item of the agent that was answered, which the user is likely waiting for."""
        known = {item.id for item in self.rows}
        return next(
            (each.id for each in items if each.agent_id == answered.agent_id and each.id not in known), None
        )

    def note_closed(self, item: Item, is_answered: bool) -> None:
        """Note that the user has closed an item. After an answer, the cursor goes to the next that blocks.

        If there is none, it goes to the first that comes, or to that agent's next, unless a key comes first.
        """
        self._closed_here = item.id
        now = self.current
        is_still_there = now is None or now.id == item.id
        self._answered = item if is_answered and is_still_there else None

    def note_key(self, key: str) -> None:
        self._answered = None
        if key in ("up", "down", "j", "k", "home", "end"):
            self._shifted_at = 0

    @property
    def has_just_shifted(self) -> bool:
        """Whether a key that comes now may have been meant for the item that was here before."""
        return time.monotonic() - self._shifted_at <= _GLANCE
