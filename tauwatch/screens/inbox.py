"""The Inbox screen: everything that needs the user, most urgent first, above the chosen item in full."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.formatting import amounts
from tauwatch.protocol import roles
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxDismiss, InboxRead, InboxResolve, InboxUnread
from tauwatch.protocol.commands.rules import RuleAdd
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.tasks import KEPT_DAYS, Goal
from tauwatch.runtime.port import Item
from tauwatch.screens.automations import AutomationsScreen
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.git.screen import BASE_TAB, TURNS_TAB, GitScreen
from tauwatch.screens.inbox_keys import CHOICE_KEYS, footer_keys, is_about_work, next_step
from tauwatch.screens.list_screen import ListScreen
from tauwatch.screens.review_with import ReviewWith
from tauwatch.screens.rivals import RivalsScreen
from tauwatch.screens.runs import RunsScreen
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.inbox_detail import LONGEST_BODY, InboxDetail
from tauwatch.widgets.inbox_list import InboxList
from tauwatch.widgets.line import Line, key_hints
from tauwatch.widgets.row_list import RowList

# The screens that have more on an item that is no agent's, by the item's source.
_SCREENS: dict[str, Callable[[Client, str], Dialog]] = {"automation": AutomationsScreen, "run": RunsScreen}


class InboxScreen(ListScreen[Item]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree"),
        Binding("Y", "agree(True)"),
        Binding("n", "refuse"),
        Binding("A", "always_allow"),
        Binding("r", "app.command('rules')"),
        *(Binding(str(index + 1), f"choose({index})") for index in range(9)),
        *(Binding(key, f"choose_by_key({key!r})") for key in dict.fromkeys(CHOICE_KEYS.values())),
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
        self._list = InboxList(client, at)
        super().__init__(client, self._list)
        self._pane = InboxDetail(client)
        self._keys = Line(self._hints).add_class("inset")
        self._field = Field(placeholder="your answer")
        self._typing_for: Item | None = None
        self._ticked: dict[str, tuple[str, ...]] = {}  # by item, where a question takes several
        self._awaited: set[str] = set()
        self._to_discard: str | None = None  # the item for which `y` would confirm that
        self._only_unread = False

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
        if self.rows.is_stale:
            return Text("That request has closed. Move on, or press Esc.", "bold")
        if self._typing_for:
            return key_hints(("Enter", "send"), ("Esc", "back"), width=width)
        return key_hints(*footer_keys(self.client, self.rows.current), width=width)

    def redraw(self) -> None:
        items = self.client.port.inbox.open_items()
        wanted = self.wanted
        if wanted or self._only_unread:
            items = [
                item
                for item in items
                if not (self._only_unread and item.is_read)
                and wanted in f"{self._list.sender(item)} {labels.KINDS[item.kind][1]} {item.title}".lower()
            ]
        self._list.show_items(items, "Nothing matches." if wanted else "Nothing needs you. Esc goes back.")
        self.rows.styles.height = min(max(len(self.rows.rows), 3), max(self.app.size.height // 2 - 2, 3)) + 1
        super().redraw()

    def on_row_list_highlighted(self) -> None:
        item = self.rows.current
        self._pane.show(item, self._ticked.get(item.id, ()) if item else ())
        self._keys.redraw()

    def action_page(self, direction: int) -> None:
        self._pane.turn_page(direction)
        self.say("")

    def on_key(self, event: events.Key) -> None:
        self._list.note_key(event.key)
        if self._to_discard and event.key not in ("y", "n"):
            self._to_discard = None
            self.say("")

    def _has_been_seen(self, item: Item) -> bool:
        """A key that comes as an item appears was meant for the one before it."""
        if not self._list.has_just_shifted and self._pane.item and self._pane.item.id == item.id:
            return True
        self.say("That has only just come up. Look, and press again.")
        return False

    def _has_been_read(self, item: Item) -> bool:
        if (lines := self._pane.lines_unseen) > 0:
            self.say(f"{lines} more line(s). Space reads on; Y allows it unread.")
        elif len(item.body) > LONGEST_BODY:
            self.say("It is too long to show whole. Enter goes to its terminal; Y allows it unread.")
        else:
            return True
        return False

    @on(RowList.Chosen)
    def _open(self, event: RowList.Chosen) -> None:
        if item := self.rows.current:
            self.app.run_worker(self.client.port.execute(InboxRead(item.id)), exit_on_error=False)
            screen = None if item.agent_id else _SCREENS.get(item.evidence_source)
            if screen and not self.client.port.caller.inbox_only:
                event.prevent_default()
                self.app.switch_screen(screen(self.client, item.evidence_id))

    async def _close(self, item: Item, command: Command) -> None:
        """A key that is pressed again while the answer is awaited must not reach the next item."""
        if item.id not in self._awaited:
            self._awaited.add(item.id)
            await self.wait_briefly(self._await_closing(item, command))

    async def _await_closing(self, item: Item, command: Command) -> None:
        is_closed = await self._try(item, command)
        self._awaited.remove(item.id)
        if is_closed:
            self._list.note_closed(item, is_answered=not isinstance(command, InboxDismiss))
        if is_closed and self.is_attached:
            self._field.value = ""
        if self.is_attached:
            self.redraw()

    async def _try(self, item: Item, command: Command) -> bool:
        """Run a command on an item. If it fails, say why, and what to press."""
        try:
            await self.client.port.execute(command)
        except Failure as failure:
            self._refuse(item, failure)
            return False
        self.say("")
        return True

    def _refuse(self, item: Item, failure: Failure) -> None:
        is_for_a_shell = "`" in failure.hint or "--" in failure.hint
        hint = "" if is_for_a_shell else failure.hint
        can_go = self.client.agent(item.agent_id) and not self.client.port.caller.inbox_only
        step = "Enter goes to its agent." if can_go else "Esc goes back."
        self.say(" ".join(filter(None, (failure.message, hint, step))))

    async def _settle_discard(self, is_confirmed: bool) -> None:
        item = self.rows.current
        is_meant = item is not None and item.id == self._to_discard
        self._to_discard = None
        self.say("")
        if item and is_meant and is_confirmed:
            await self._close(item, InboxResolve(item.id, Goal.DISCARD))

    def _yes_and_no(self, item: Item) -> tuple[str, str] | None:
        """The choices for which `y` and `n` stand, if those keys may answer the item now."""
        if item.yes_and_no is None:
            self.say(f"That takes no yes or no. {next_step(self.client, item)}")
            return None
        return item.yes_and_no if self._has_been_seen(item) else None

    async def action_agree(self, unread: bool = False) -> None:
        item = self.rows.current
        if self._to_discard:
            await self._settle_discard(is_confirmed=True)
        elif item and (choices := self._yes_and_no(item)) and (unread or self._has_been_read(item)):
            await self._close(item, InboxResolve(item.id, choices[0]))

    async def action_refuse(self) -> None:
        item = self.rows.current
        if self._to_discard:
            await self._settle_discard(is_confirmed=False)
        elif item and (choices := self._yes_and_no(item)):
            await self._close(item, InboxResolve(item.id, choices[1]))

    async def action_always_allow(self) -> None:
        if (item := self.rows.current) is None:
            return
        if self.client.port.caller.inbox_only:
            self.say(f"This device may make no rule. {next_step(self.client, item)}")
        elif item.rule_scope is None:
            why = "A rule needs a shell command in the project, with its directory and sandbox known."
            self.say(f"{why} {next_step(self.client, item)}")
        elif self._has_been_seen(item) and self._has_been_read(item):
            await self._close(item, RuleAdd(item.id))

    async def action_choose(self, index: int) -> None:
        item = self.rows.current
        if not (item and not item.permission and index < len(item.choices) and self._has_been_seen(item)):
            return
        choice = item.choices[index]
        if self.client.port.inbox.view(item).takes_several:
            ticked = set(self._ticked.get(item.id, ())) ^ {choice}
            self._ticked = {item.id: tuple(each for each in item.choices if each in ticked)}
            self.on_row_list_highlighted()
        elif choice == Goal.DISCARD and is_about_work(item):
            self._to_discard = item.id
            self.say(f"Discard it? Git keeps the work for {KEPT_DAYS} days.  y yes  n no", "bold")
        else:
            await self._close(item, InboxResolve(item.id, choice))

    async def action_choose_by_key(self, key: str) -> None:
        if (item := self.rows.current) and is_about_work(item):
            keys = [CHOICE_KEYS.get(each) for each in item.choices]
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
            "diff": partial(GitScreen, tab=BASE_TAB if is_about_work(item) else TURNS_TAB),
            "review": ReviewWith,
            "rivals": RivalsScreen,
        }
        try:
            screen = screens[what](self.client, item.agent_id)
        except Failure as failure:
            return self._refuse(item, failure)
        self.client.select(item.agent_id)
        self.app.switch_screen(screen)
        return None

    async def action_send_ticked(self) -> None:
        if (item := self.rows.current) and (ticked := self._ticked.get(item.id)):
            await self._close(item, InboxResolve(item.id, ticked[0], ticked[1:]))

    def action_type_answer(self) -> None:
        item = self.rows.current
        takes_text = item and (item.takes_follow_up or self.client.port.inbox.view(item).takes_text)
        if not self.client.port.caller.may_type:
            self.say(roles.types_no_text().message)
        elif item and takes_text and self._has_been_seen(item):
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
            command = InboxResolve(item.id, more=self._ticked.get(item.id, ()), text=event.value)
            if item.takes_follow_up:
                await self.wait_briefly(self._follow_up(item, command))
            else:
                await self._close(item, command)

    async def _follow_up(self, item: Item, command: InboxResolve) -> None:
        """Its item stays open until the agent takes the message."""
        if await self._try(item, command) and self.is_attached:
            self._field.value = ""
            self.say("Your follow-up is queued.", "bold")

    def action_close(self) -> None:
        if self._typing_for:
            self._set_typing(None)
        else:
            super().action_close()

    async def action_dismiss_item(self) -> None:
        item = self.rows.current
        if item and (not self._list.has_jumped or self._has_been_seen(item)):
            await self._close(item, InboxDismiss(item.id))

    async def action_mark(self) -> None:
        if item := self.rows.current:
            await self.wait_briefly(
                self._try(item, InboxUnread(item.id) if item.is_read else InboxRead(item.id))
            )
            self.redraw()

    def action_only_unread(self) -> None:
        self._only_unread = not self._only_unread
        self.redraw()
