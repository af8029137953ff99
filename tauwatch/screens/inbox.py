"""The Inbox screen: everything that needs the user, most urgent first, above the chosen item in full."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.formatting import amounts
from tauwatch.protocol import roles
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxDismiss, InboxRead, InboxResolve, InboxUnread
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.protocol.results.tasks import KEPT_DAYS, PASS_ON, TASK_SOURCE, Goal
from tauwatch.runtime.port import Item
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.git.screen import BASE_TAB, TURNS_TAB, GitScreen
from tauwatch.screens.list_screen import ListScreen
from tauwatch.screens.review_with import ReviewWith
from tauwatch.screens.rivals import RivalsScreen, rivals_of
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.inbox_detail import LONGEST_BODY, detail
from tauwatch.widgets.line import Line, key_hints, spread
from tauwatch.widgets.row_list import RowList

_GLANCE = 0.5
_CHOICE_KEYS = {
    Goal.HAND_BACK: "H",
    PASS_ON: "H",
    Goal.FINISH: "F",
    Goal.PULL_REQUEST: "P",
    Goal.DISCARD: "X",
}


def _is_about_work(item: Item) -> bool:
    """Whether its choices are tauwatch's own for an agent's work, each of which has a letter."""
    return item.evidence_source == TASK_SOURCE or (
        item.kind is ItemKind.COMPLETION and PASS_ON in item.choices
    )


class InboxScreen(ListScreen[Item]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "permit('allow')"),
        Binding("Y", "permit('allow', True)"),
        Binding("n", "permit('deny')"),
        *(Binding(str(index + 1), f"choose({index})") for index in range(9)),
        *(Binding(key, f"choose_by_key({key!r})") for key in dict.fromkeys(_CHOICE_KEYS.values())),
        Binding("g", "show_work('diff')"),
        Binding("R", "show_work('review')"),
        Binding("C", "show_work('rivals')"),
        Binding("s", "send_ticked"),
        Binding("t", "type_answer"),
        Binding("d,x,delete", "dismiss_item"),
        Binding("u", "mark"),
        Binding("U", "only_unread"),
        Binding("space", "page(1)"),
        Binding("b", "page(-1)"),
    ]

    def __init__(self, client: Client, at: str | None = None) -> None:
        super().__init__(client, RowList[Item](self._row, lambda item: item.id))
        self._first = at
        self._pane = VerticalScroll(Static(), can_focus=False)
        self._keys = Line(self._hints).add_class("inset")
        self._field = Field(placeholder="your answer")
        self._typing_for: Item | None = None
        self._ticked: dict[str, tuple[str, ...]] = {}  # by item, where a question takes several
        self._detailed: ItemView | None = None
        self._was_drawn = False
        self._awaited: set[str] = set()
        self._to_discard: str | None = None  # the item for which `y` would confirm that
        self._only_unread = False
        self._shifted_at = 0.0  # when another item last came under the cursor by itself

    def compose(self) -> ComposeResult:
        yield from super().compose()
        self._field.display = False
        yield from (self.rows, self._pane, self._field, Static(classes="notice"), self._keys)

    def agent_of(self, row: Item) -> str:
        return row.agent_id

    def heading(self, width: int) -> Text:
        news = self.client.port.inbox.news
        counts = amounts.workload(0, self.client.need_you)
        counts += [
            f"{news[kind]} finished" if kind is ItemKind.COMPLETION else counted(news[kind], kind)
            for kind in ItemKind
            if news[kind] and not kind.blocks
        ]
        title = " Inbox, unread " if self._only_unread else " Inbox "
        return Text.assemble(
            (title, "reverse bold"),
            " ",
            labels.outages(self.client.port.agents.hosts()),
            (" · ".join(counts), "dim"),
        )

    def _hints(self, width: int) -> Text:
        item = self.rows.current
        keys = []
        if self.rows.is_stale:
            return Text("That request has closed. Move on, or press Esc.", "bold")
        if self._typing_for:
            return key_hints(("Enter", "send"), ("Esc", "back"), width=width)
        if item:
            keys = self._answer_keys(item)
        if self.client.port.caller.inbox_only:
            keys += [("d", "dismiss"), ("Esc", "leave"), ("/", "filter")]
        else:
            keys += [("Enter", "open"), ("d", "dismiss"), ("Esc", "back"), ("m", "reply"), ("/", "filter")]
        keys += [
            ("u", "unread" if item and item.is_read else "read"),
            ("U", "only unread"),
            ("Space", "read on"),
        ]
        return key_hints(*keys, width=width)

    def _answer_keys(self, item: Item) -> list[tuple[str, str]]:
        if item.permission:
            return [("y", "allow"), ("n", "deny")] if item.choices else []
        if _is_about_work(item):
            return self._work_keys(item)
        if item.kind is ItemKind.COMPLETION and not item.choices:
            agent = self.client.agent(item.agent_id)
            return [("g", "diff")] if agent and agent.branch else []
        view = self.client.port.inbox.view(item)
        digits = "1" if len(item.choices) == 1 else f"1-{min(len(item.choices), 9)}"
        keys = [(digits, "tick"), ("s", "send")] if view.takes_several else [(digits, "choose")]
        keys = keys if item.choices else []
        if view.takes_text and not self.client.port.caller.inbox_only:
            keys.append(("t", "send back with a comment" if view.topic == "plan" else "type an answer"))
        return keys

    def _work_keys(self, item: Item) -> list[tuple[str, str]]:
        keys = [(_CHOICE_KEYS[each], str(each)) for each in item.choices]
        if Goal.DISCARD in item.choices and not self.client.port.caller.inbox_only:
            compare = [("C", "compare")] if rivals_of(self.client, item.agent_id) else []
            return [*compare, ("g", "diff"), *keys[:-1], ("R", "review"), keys[-1]]
        return keys

    def _sender(self, item: Item) -> str:
        name = self.client.port.agents.name_of(item.agent_id)
        return f"@{name}" if name else "session"

    def _row(self, item: Item, width: int) -> Text:
        mark, kind, style = labels.KINDS[item.kind]
        left = Text.assemble(
            "  " if item.is_read else "• ",
            (f"{mark} {kind:<10}" if width > 60 else f"{mark} ", style),
            (f"{self._sender(item):<11} ", "" if item.is_read else "bold"),
            item.title,
        )
        return spread(left, Text.assemble((f" {self.client.port.inbox.timing(item):>3}", "dim")), width)

    def redraw(self) -> None:
        items = self.client.port.inbox.open_items()
        wanted = self.wanted
        current = self.rows.current
        if wanted or self._only_unread:
            items = [
                item
                for item in items
                if not (self._only_unread and item.is_read)
                and wanted in f"{self._sender(item)} {labels.KINDS[item.kind][1]} {item.title}".lower()
            ]
        # A request that closes keeps its place, or a key meant for it would answer the next one.
        keeps = bool(current and current.takes_an_answer and not self.client.port.inbox.is_open(current))
        empty = "Nothing matches." if wanted else "Nothing needs you. Esc goes back."
        self.rows.show(items, at=None if self._was_drawn else self._first, empty=empty, keep_current=keeps)
        if (
            self._was_drawn
            and (now := self.rows.current)
            and (not current or (now.id, now.choices) != (current.id, current.choices))
        ):
            self._shifted_at = time.monotonic()
        self._was_drawn = True
        self.rows.styles.height = min(max(len(self.rows.rows), 3), max(self.app.size.height // 2 - 2, 3)) + 1
        super().redraw()

    def on_row_list_highlighted(self) -> None:
        item = self.client.port.inbox.view(self.rows.current) if self.rows.current else None
        if item != self._detailed:
            if not (item and self._detailed and item.id == self._detailed.id):
                self._pane.scroll_home(animate=False)
            self._detailed = item
            self._show_detail()
        self._keys.redraw()

    def _show_detail(self) -> None:
        item = self._detailed
        self._pane.query_one(Static).update(detail(item, self._ticked.get(item.id, ())) if item else "")

    def action_page(self, direction: int) -> None:
        self._pane.scroll_relative(y=direction * (self._pane.size.height - 1), animate=False, immediate=True)
        self.say("")

    def _lines_unseen(self, item: ItemView) -> int:
        console = self.app.console
        size = self._pane.scrollable_content_region.size
        lines = console.render_lines(detail(item), console.options.update_width(max(size.width, 1)))
        return len(lines) - size.height - int(self._pane.scroll_y)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down", "j", "k", "home", "end"):
            self._shifted_at = 0
        if self._to_discard and event.key not in ("y", "n"):
            self._to_discard = None
            self.say("")

    def _has_been_seen(self, item: Item) -> bool:
        """A key that comes as an item appears was meant for the one before it."""
        if time.monotonic() - self._shifted_at > _GLANCE and self._detailed and self._detailed.id == item.id:
            return True
        self.say("That has only just come up. Look, and press again.")
        return False

    def on_row_list_chosen(self) -> None:
        if item := self.rows.current:
            self.app.run_worker(self.client.port.execute(InboxRead(item.id)), exit_on_error=False)

    async def _close(self, item: Item, command: Command) -> None:
        """A key that is pressed again while the answer is awaited must not reach the next item."""
        if item.id not in self._awaited:
            self._awaited.add(item.id)
            await self.wait_briefly(self._await_closing(item, command))

    async def _await_closing(self, item: Item, command: Command) -> None:
        is_closed = await self.attempt(command)
        self._awaited.remove(item.id)
        if is_closed and self.is_attached:
            self._field.value = ""
            self.redraw()
            if self.rows.current and self.rows.current.id == item.id:
                self.rows.drop_stale()
                self._shifted_at = time.monotonic()
        if self.is_attached:
            self.redraw()

    async def action_permit(self, choice: str, unread: bool = False) -> None:
        item = self.rows.current
        if to_discard := self._to_discard:
            self._to_discard = None
            self.say("")
            if item and item.id == to_discard and choice == "allow":
                await self._close(item, InboxResolve(item.id, Goal.DISCARD))
        elif not (item and item.permission and item.choices):
            self.say("That is no permission request. Enter goes to its agent.")
        elif not self._has_been_seen(item):
            return
        elif (
            choice == "allow"
            and not unread
            and (lines := self._lines_unseen(self.client.port.inbox.view(item))) > 0
        ):
            self.say(f"{lines} more line(s). Space reads on; Y allows it unread.")
        elif choice == "allow" and not unread and len(item.body) > LONGEST_BODY:
            self.say("It is too long to show whole. Enter goes to its terminal; Y allows it unread.")
        else:
            await self._close(item, InboxResolve(item.id, choice))

    async def action_choose(self, index: int) -> None:
        item = self.rows.current
        if not (item and not item.permission and index < len(item.choices) and self._has_been_seen(item)):
            return
        choice = item.choices[index]
        if self.client.port.inbox.view(item).takes_several:
            ticked = set(self._ticked.get(item.id, ())) ^ {choice}
            self._ticked = {item.id: tuple(each for each in item.choices if each in ticked)}
            self._show_detail()
        elif choice == Goal.DISCARD and _is_about_work(item):
            self._to_discard = item.id
            self.say(f"Discard it? Git keeps the work for {KEPT_DAYS} days.  y yes  n no", "bold")
        else:
            await self._close(item, InboxResolve(item.id, choice))

    async def action_choose_by_key(self, key: str) -> None:
        if (item := self.rows.current) and _is_about_work(item):
            keys = [_CHOICE_KEYS.get(each) for each in item.choices]
            if key in keys:
                await self.action_choose(keys.index(key))

    def action_show_work(self, what: str) -> None:
        """Open a screen about the work of the item's agent."""
        item = self.rows.current
        if self.client.port.caller.inbox_only:
            return self.say(str(roles.inbox_only()))
        if item is None or self.client.agent(item.agent_id) is None:
            return self.say("That is about no agent.")
        screens: dict[str, Callable[[Client, str], Dialog]] = {
            "diff": partial(GitScreen, tab=BASE_TAB if _is_about_work(item) else TURNS_TAB),
            "review": ReviewWith,
            "rivals": RivalsScreen,
        }
        try:
            screen = screens[what](self.client, item.agent_id)
        except Failure as failure:
            return self.say(str(failure))
        self.client.select(item.agent_id)
        self.app.switch_screen(screen)
        return None

    async def action_send_ticked(self) -> None:
        if (item := self.rows.current) and (ticked := self._ticked.get(item.id)):
            await self._close(item, InboxResolve(item.id, ticked[0], ticked[1:]))

    def action_type_answer(self) -> None:
        item = self.rows.current
        if self.client.port.caller.inbox_only:
            self.say("This device may pick among choices, and type no text.")
        elif item and self.client.port.inbox.view(item).takes_text and self._has_been_seen(item):
            self._set_typing(item)

    def _set_typing(self, item: Item | None) -> None:
        self._typing_for = item
        self._field.display = item is not None
        target = self._field if item else self.rows
        target.focus()
        self._keys.redraw()

    async def on_input_submitted(self, event: Field.Submitted) -> None:
        """The text goes to the item for which it was begun, and stays in the field if that fails."""
        if event.input is self._field and (item := self._typing_for) and event.value.strip():
            self._set_typing(None)
            await self._close(
                item, InboxResolve(item.id, more=self._ticked.get(item.id, ()), text=event.value)
            )

    def action_close(self) -> None:
        if self._typing_for:
            self._set_typing(None)
        else:
            super().action_close()

    async def action_dismiss_item(self) -> None:
        if item := self.rows.current:
            await self._close(item, InboxDismiss(item.id))

    async def action_mark(self) -> None:
        if item := self.rows.current:
            await self.wait_briefly(
                self.attempt(InboxUnread(item.id) if item.is_read else InboxRead(item.id))
            )
            self.redraw()

    def action_only_unread(self) -> None:
        self._only_unread = not self._only_unread
        self.redraw()
