"""The Overview screen: a table of every agent, above the chosen one's team and messages."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.watchlists import WatchlistSet
from tauwatch.protocol.results.graph import TalkView
from tauwatch.protocol.results.watchlists import USUAL_COLUMNS, SortKey
from tauwatch.runtime.port import Load, LoadMeter
from tauwatch.screens.list_screen import ListScreen
from tauwatch.widgets import amounts, labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter, Line
from tauwatch.widgets.overview_table import ORDERS, OverviewRow, line
from tauwatch.widgets.row_list import RowList

# A share of the CPU takes two.
_FIRST_SAMPLE = 0.5
_SAMPLE_EVERY = 2
_LONGEST_NAME = 20


class Overview(ListScreen[OverviewRow]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "sort"), Binding("w", "watchlist")]

    def __init__(self, client: Client) -> None:
        super().__init__(client, RowList[OverviewRow](self._row, lambda entry: entry.agent.view.id))
        self._meter = LoadMeter()
        self._loads = dict[str, Load]()
        self._talk: list[TalkView] = []
        self._columns: tuple[tuple[str, ...], int] = ((), 0)  # their names, and the width of agents' names

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield Line(lambda width: self._row(None, width)).add_class("inset")
        yield self.rows
        yield Line(self._gauges).add_class("inset")
        yield Line(self._teammates).add_class("inset")
        yield Line(self._correspondents).add_class("inset")
        keys = (
            ("Enter", "open"),
            ("s", "sort"),
            ("w", "watchlist"),
            ("Esc", "back"),
            ("m", "write"),
            ("/", "filter"),
        )
        yield KeyFooter(*keys).add_class("inset")

    def agent_of(self, row: OverviewRow) -> str:
        return row.agent.view.id

    @property
    def _sort(self) -> SortKey:
        watchlist = self.client.watchlist
        return watchlist.sort if watchlist else self.client.sort

    def heading(self, width: int) -> Text:
        name = f"{watchlist.name} · " if (watchlist := self.client.watchlist) else ""
        running = sum(entry.agent.view.is_running for entry in self.rows.rows)
        facts = f"{name}{running} of {len(self.rows.rows)} at work · by {self._sort}"
        return Text.assemble(
            (" Overview ", "reverse bold"),
            " ",
            labels.outages(self.client.port.agents.hosts()),
            (facts, "dim"),
        )

    def _row(self, entry: OverviewRow | None, width: int) -> Text:
        columns, name_width = self._columns
        settings = self.client.port.settings
        name = Text(entry.agent.view.name if entry else "AGENT", "bold" if entry else "", overflow="ellipsis")
        name.align("left", min(name_width, width // 4))
        signs = labels.symbols(entry.agent, settings) if entry else " " * labels.symbols_width(settings)
        text = Text.assemble(signs, " ", name)
        text += line(columns, entry, width - text.cell_len)
        return text if entry else Text(text.plain, "dim")

    def _gauges(self, width: int) -> Text:
        if (entry := self.rows.current) is None:
            return Text()
        view = entry.agent.view
        facts = view.active_model, *amounts.gauges(view), view.retrying
        return Text(" · ".join(one_line(fact) for fact in facts if fact))

    def _teammates(self, width: int) -> Text:
        if (entry := self.rows.current) is None:
            return Text()
        neighbours = " ".join(f"@{name}" for name in self.client.port.groups.neighbours(entry.agent.view.id))
        return Text.assemble(
            ("Team ", "dim"), entry.teams or "none", ("  Neighbours ", "dim"), neighbours or "none"
        )

    def _correspondents(self, width: int) -> Text:
        if (entry := self.rows.current) is None:
            return Text()
        name = entry.agent.view.name
        sent = " ".join(f"@{each.recipient} ×{each.messages}" for each in self._talk if each.sender == name)
        received = " ".join(
            f"@{each.sender} ×{each.messages}" for each in self._talk if each.recipient == name
        )
        return Text.assemble(
            ("Wrote to ", "dim"), sent or "nobody", ("  Heard from ", "dim"), received or "nobody"
        )

    def on_mount(self) -> None:
        self.set_interval(_SAMPLE_EVERY, self._sample)
        self.set_timer(_FIRST_SAMPLE, self._sample)
        self.call_after_refresh(self._sample)

    async def _sample(self) -> None:
        self._loads = await self.client.port.agents.loads(self._meter)
        self._talk = await self.client.port.groups.talk()
        if self.is_attached:
            self.redraw()

    def redraw(self) -> None:
        client = self.client
        teams = self.client.port.groups.teams_by_agent()
        entries = [
            OverviewRow(agent, self._loads.get(agent.view.id, Load(None, 0)), ", ".join(teams[agent.view.id]))
            for agent in client.listed
        ]
        entries = [
            each for each in entries if self.wanted in f"{labels.searchable(each.agent)} {each.teams.lower()}"
        ]
        longest = max((len(each.agent.view.name) for each in entries), default=0)
        columns = client.watchlist.columns if client.watchlist else USUAL_COLUMNS
        if not client.watchlist and any(each.agent.view.context for each in entries):
            columns = (*columns[:3], "context", *columns[3:])
        if (shape := (columns, min(max(longest, len("AGENT")), _LONGEST_NAME))) != self._columns:
            self._columns = shape
            self.rows.refresh()
        empty = "No agent matches." if client.agents else "No agents yet. Press n to start one."
        at = None if self.rows.rows else client.selected_id
        self.rows.show(sorted(entries, key=ORDERS[self._sort]), at=at, empty=empty)
        super().redraw()

    def on_row_list_highlighted(self) -> None:
        super().redraw()

    async def action_sort(self) -> None:
        keys = list(ORDERS)
        key = keys[(keys.index(self._sort) + 1) % len(keys)]
        if watchlist := self.client.watchlist:
            await self.client.port.execute(WatchlistSet(watchlist.name, sort=key))
            self.client.reload()
        else:
            self.client.sort = key
        self.redraw()

    def action_watchlist(self) -> None:
        self.client.next_watchlist()
        self.redraw()
