"""The Search screen, which finds words in every agent's history. A hit opens the timeline at that place."""

from datetime import datetime
from functools import partial
from typing import ClassVar, cast

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.reports import Search
from tauwatch.protocol.results.reports import Hit
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.timeline import Timeline
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter, Line
from tauwatch.widgets.row_list import RowList

_MOST_HITS = 200


class SearchScreen(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)"),
        Binding("up,ctrl+p", "move(-1)"),
    ]

    def __init__(self, client: Client, command: Search) -> None:
        super().__init__(client)
        self._command = replace(command, limit=max(command.limit, _MOST_HITS))
        self._query = Field(" ".join(command.query), placeholder='words, "a phrase" or pre*', max_length=1000)
        self._hits = RowList[Hit](self._row, lambda hit: str(hit.event), focusable=False)
        self._shown: str | None = None  # the query that the hits are for

    def compose(self) -> ComposeResult:
        yield Line(self._heading, id="title")
        yield from (self._query, self._hits, Static(classes="notice"))
        yield KeyFooter(("Enter", "open in the timeline"), ("Esc", "back"), ("↑↓", "move")).add_class("inset")

    def _heading(self, width: int) -> Text:
        command = self._command
        filters = (("only", command.agent), ("since", command.since), ("until", command.until))
        facts = one_line(" · ".join(f"{word} {value}" for word, value in filters if value))
        return Text.assemble((" Search ", "reverse bold"), (f" {facts or 'all history'}", "dim"))

    def _row(self, hit: Hit, width: int) -> Text:
        when = f"{datetime.fromisoformat(hit.at).astimezone():%m-%d %H:%M} " if width > 60 else ""
        snippet = Text(hit.snippet)
        words = self._query.value.replace('"', " ").replace("*", " ").split()
        if words:
            snippet.highlight_words(words, "bold underline", case_sensitive=False)
        kind = f"{hit.kind.replace('_', ' ')}  " if width > 60 else ""
        return Text.assemble((when, "dim"), (f"@{hit.agent:<9} ", "bold"), (kind, "dim"), snippet)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self.run_worker(self._search, exclusive=True)  # type: ignore[arg-type]

    async def _search(self) -> None:
        query = self._query.value
        try:
            hits = cast(list[Hit], await self.client.port.execute(replace(self._command, query=(query,))))
        except Failure as failure:
            return self.say(str(failure))
        self._shown = query
        self._hits.show(hits, empty="Nothing matches." if query.strip() else "Type what to look for.")
        self._hits.action_move(-len(hits))
        return self.say("")

    def action_move(self, rows: int) -> None:
        self._hits.action_move(rows)

    async def on_input_submitted(self) -> None:
        if self._shown != self._query.value:
            await self.wait_briefly(self._search())
        if self._shown == self._query.value:
            self.on_row_list_chosen()

    def on_row_list_chosen(self) -> None:
        if hit := self._hits.current:
            back = partial(SearchScreen, self.client, replace(self._command, query=(self._query.value,)))
            self.app.switch_screen(Timeline(self.client, hit.agent_id, hit.event, back))
