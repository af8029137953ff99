"""Everything that needs the user, most urgent first, above the chosen item in full."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tauwatch.protocol.commands.inbox import InboxDismiss
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import ItemKind, ItemView
from tauwatch.protocol.texts import inert
from tauwatch.runtime.port import InboxEntry
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.keymap import BARE_BINDINGS
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter, Line
from tauwatch.widgets.row_list import RowList

_LONGEST_BODY = 20_000  # laying out more would stall every terminal in the session


def _detail(item: ItemView) -> RenderableType:
    _, kind, style = labels.KINDS[item.kind]
    heading = Text.assemble((f"@{item.agent}  " if item.agent else "", "bold cyan"), (kind, style), "\n")
    body = inert(item.body[:_LONGEST_BODY])
    if len(item.body) > _LONGEST_BODY:
        body += "\n\n… `tauwatch inbox list --json` has the rest."
    if item.kind is ItemKind.COMPLETION and body:
        return Group(heading, Markdown(body, code_theme="ansi_dark", hyperlinks=False))
    return Group(heading, Text(body if item.title in body else f"{item.title}\n\n{body}"))


class InboxScreen(Dialog):
    AUTO_FOCUS = "RowList"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(binding for binding in BARE_BINDINGS if isinstance(binding, Binding) and binding.key != "m"),
        Binding("m", "reply"),
        Binding("d,x,delete", "dismiss_item"),
        Binding("slash", "filter"),
        Binding("space", "page(1)"),
        Binding("b", "page(-1)"),
        Binding("q", "close"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._items = RowList[InboxEntry](self._row, lambda entry: entry.view.id)
        self._filter = Field(placeholder="filter")
        self._pane = VerticalScroll(Static(), can_focus=False)
        self._detailed: ItemView | None = None

    def compose(self) -> ComposeResult:
        self._filter.display = False
        yield Line(self._heading, id="title")
        yield self._filter
        yield self._items
        yield self._pane
        yield Static(classes="notice")
        yield KeyFooter(
            *(("Enter", "open"), ("d", "dismiss"), ("Esc", "back")),
            *(("m", "reply"), ("/", "filter"), ("Space", "read on")),
        )

    def _heading(self, width: int) -> Text:
        kinds = [entry.view.kind for entry in self._items.rows]
        counts = [
            f"{words} {kinds.count(kind)}" for kind, (_, words, _) in labels.KINDS.items() if kind in kinds
        ]
        return Text.assemble((" Inbox ", "reverse bold"), " ", (" · ".join(counts), "dim"))

    def _row(self, entry: InboxEntry, width: int) -> Text:
        item = entry.view
        mark, kind, style = labels.KINDS[item.kind]
        name = f"@{item.agent}" if item.agent else "session"
        left = Text.assemble(
            (f"{mark} {kind:<10}" if width > 60 else f"{mark} ", style), (f"{name:<11} ", "bold")
        )
        return labels.spread(left.append(item.title), Text.assemble((f" {entry.age:>3}", "dim")), width)

    def on_mount(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        wanted = self._filter.value.lower()
        entries = [
            entry
            for entry in self.client.port.inbox()
            if wanted in f"@{entry.view.agent} {labels.KINDS[entry.view.kind][1]} {entry.view.title}".lower()
        ]
        self._items.styles.height = min(max(len(entries), 3), max(self.app.size.height // 2 - 2, 3)) + 1
        self._items.show(entries, empty="Nothing matches." if wanted else "Nothing needs you. Esc goes back.")
        self.query_one("#title", Line).redraw()

    def on_row_list_highlighted(self) -> None:
        item = self._items.current.view if self._items.current else None
        if item != self._detailed:
            self._detailed = item
            self._pane.query_one(Static).update(_detail(item) if item else "")
            self._pane.scroll_home(animate=False)

    def action_page(self, direction: int) -> None:
        self._pane.scroll_relative(y=direction * (self._pane.size.height - 1), animate=False)

    def action_filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    def on_input_changed(self) -> None:
        self.redraw()

    def on_input_submitted(self) -> None:
        self._items.focus()

    def action_close(self) -> None:
        if self._filter.display:
            self._filter.value, self._filter.display = "", False
            self._items.focus()
        else:
            super().action_close()

    def on_row_list_chosen(self) -> None:
        if entry := self._items.current:
            self.client.select(entry.agent_id)
            # Seen. What is wrong stays until it is dealt with.
            if entry.view.kind in (ItemKind.COMPLETION, ItemKind.UPDATE):
                self.app.run_worker(
                    self.client.port.execute(InboxDismiss(entry.view.id)), exit_on_error=False
                )
            super().action_close()

    async def action_reply(self) -> None:
        if (entry := self._items.current) and entry.agent_id:
            self.client.select(entry.agent_id)
            await self.run_action("app.command('compose')")

    async def action_dismiss_item(self) -> None:
        if entry := self._items.current:
            try:
                await self.client.port.execute(InboxDismiss(entry.view.id))
            except Failure as failure:
                self.say(str(failure))
            self.redraw()
