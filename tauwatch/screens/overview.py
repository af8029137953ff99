"""The Overview screen: a table of every agent, above what else is known of the chosen one."""

import asyncio
import itertools
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from tauwatch.common.texts import counted, one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.commands.watchlists import WatchlistSet
from tauwatch.protocol.results.graph import TalkView
from tauwatch.protocol.results.watchlists import USUAL_COLUMNS, SortKey
from tauwatch.runtime.port import Load, LoadMeter
from tauwatch.screens.list_screen import ListScreen
from tauwatch.widgets import labels, overview_table
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import Line, key_hints
from tauwatch.widgets.overview_table import DEFAULT_COLUMNS, ORDERS, OverviewRow
from tauwatch.widgets.row_list import RowList

# A share of the CPU takes two.
_FIRST_SAMPLE = 0.5
_SAMPLE_EVERY = 2
_LONGEST_NAME = 32
_ROOM_FOR_COLUMNS = 54
_LOADS = ("cpu", "memory")


def _shortened(name: str, width: int) -> str:
    """Names that are alike differ at the end, so the middle goes."""
    return name if len(name) <= width else f"{name[: width // 2]}…{name[len(name) - (width - 1) // 2 :]}"


class Overview(ListScreen[OverviewRow]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark"),
        Binding("full_stop", "app.command('agent-menu')"),
        Binding("g", "show_diff"),
        Binding("s", "sort"),
        Binding("w", "watchlist"),
    ]

    def __init__(self, client: Client, at: str | None = None) -> None:
        """`at` is the agent to start on, instead of the viewed one."""
        super().__init__(client, RowList[OverviewRow](self._row, lambda entry: entry.agent.view.id))
        self._first = at or client.selected_id
        self._meter = LoadMeter()
        self._loads = dict[str, Load]()
        self._talk: list[TalkView] = []
        self._marked: set[str] = set()
        self._shape: tuple[int, int, dict[str, int]] = (0, 0, {})  # the widths of symbols, names and columns

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield Line(lambda width: self._row(None, width)).add_class("inset")
        yield self.rows
        yield Line(self._figures).add_class("inset")
        yield Line(self._company).add_class("inset")
        yield Static(classes="notice")
        yield Line(self._keys).add_class("inset")

    def agent_of(self, row: OverviewRow) -> str:
        return row.agent.view.id

    @property
    def agent_here(self) -> str | None:
        return self.rows.current and self.agent_of(self.rows.current)

    @property
    def chosen_agents(self) -> list[str]:
        """The marked ones that the filter has left in sight, or else the one under the cursor."""
        return [self.agent_of(row) for row in self.rows.rows if row.is_marked] or super().chosen_agents

    @property
    def _sort(self) -> SortKey:
        watchlist = self.client.watchlist
        return watchlist.sort if watchlist else self.client.sort

    @property
    def _columns(self) -> tuple[str, ...]:
        watchlist = self.client.watchlist
        if watchlist and watchlist.columns != USUAL_COLUMNS:
            return watchlist.columns
        has_projects = len({agent.root for agent in self.client.listed}) > 1
        return (*DEFAULT_COLUMNS, *("project",) * has_projects, *_LOADS * (self._sort in _LOADS))

    def heading(self, width: int) -> Text:
        client = self.client
        shown = len(self.rows.rows)
        marked = sum(row.is_marked for row in self.rows.rows)
        facts = (
            f"{marked} marked" if marked else "",
            client.watchlist.name if client.watchlist else "",
            f"{shown} of " * (shown < len(client.agents)) + counted(len(client.agents), "agent"),
            *amounts.workload(client.working, client.need_you),
            f"by {self._sort}" if self._sort != "order" else "",
        )
        return Text.assemble(
            (" Overview ", "reverse bold"),
            " ",
            labels.outages(client.port.agents.hosts()),
            (" · ".join(filter(None, facts)), "dim"),
        )

    def _keys(self, width: int) -> Text:
        keys = [("Enter", "open"), (".", "menu"), ("Space", "mark"), ("Esc", "back"), ("g", "diff")]
        keys += [("m", "write"), ("/", "filter"), ("s", "sort")]
        if self.client.port.groups.watchlists():
            keys.append(("w", "watchlist"))
        return key_hints(*keys, width=width)

    def _row(self, entry: OverviewRow | None, width: int) -> Text:
        symbols_width, name_width, widths = self._shape
        name = Text(_shortened(entry.agent.view.name, name_width) if entry else "AGENT", "bold")
        name.align("left", name_width)
        cells = overview_table.line(widths, entry)
        if entry is None:
            return Text(f"{'':{symbols_width}} {name}{cells}" if self.rows.rows else "", "dim")
        signs = labels.symbols(entry.agent, self.client.port.settings, symbols_width)
        return Text.assemble(signs, ("●" if entry.is_marked else " ", "bold magenta"), name, cells)

    def _figures(self, width: int) -> Text:
        if (entry := self.rows.current) is None:
            return Text()
        agent = entry.agent
        view = agent.view
        facts = view.retrying, view.provider, view.active_model, labels.results(agent), *amounts.gauges(view)
        return Text(" · ".join(one_line(fact) for fact in (*facts, agent.branch) if fact))

    def _company(self, width: int) -> Text:
        """Its class and its teams, and whom it has to do with, as far as it has any."""
        if (entry := self.rows.current) is None:
            return Text()
        view = entry.agent.view
        facts = {
            "Class": view.agent_class,
            "Team": entry.teams,
            "Neighbours": " ".join(f"@{name}" for name in self.client.port.groups.neighbours(view.id)),
            "Wrote to": " ".join(
                f"@{each.recipient} ×{each.messages}" for each in self._talk if each.sender == view.name
            ),
            "Heard from": " ".join(
                f"@{each.sender} ×{each.messages}" for each in self._talk if each.recipient == view.name
            ),
        }
        return Text("  ").join(
            Text.assemble((f"{name} ", "dim"), each) for name, each in facts.items() if each
        )

    def on_mount(self) -> None:
        self.run_worker(self._keep_sampling)  # type: ignore[arg-type]

    async def _keep_sampling(self) -> None:
        """In a worker, since a timer's callback would hold up the screen's keys."""
        for pause in itertools.chain([_FIRST_SAMPLE], itertools.repeat(_SAMPLE_EVERY)):
            await self._sample()
            await asyncio.sleep(pause)

    def on_resize(self) -> None:
        self.redraw()

    async def _sample(self) -> None:
        if {*self._columns, self._sort}.intersection(_LOADS):
            self._loads = await self.client.port.agents.loads(self._meter)
        self._talk = await self.client.port.groups.talk()
        if self.is_attached:
            self.redraw()

    def _entries(self) -> list[OverviewRow]:
        teams = self.client.port.groups.teams_by_agent()
        entries = (
            OverviewRow(
                agent, self._loads.get(key, Load(None, 0)), ", ".join(teams[key]), key in self._marked
            )
            for agent in self.client.listed
            for key in [agent.view.id]
        )
        found = (
            each for each in entries if self.wanted in f"{labels.searchable(each.agent)} {each.teams.lower()}"
        )
        return sorted(found, key=ORDERS[self._sort])

    def redraw(self) -> None:
        client = self.client
        entries = self._entries()
        width = self.app.size.width - 2
        symbols = labels.symbols_width((each.agent for each in entries), client.port.settings)
        longest = max((len(each.agent.view.name) for each in entries), default=0)
        names = min(max(longest, len("AGENT")), _LONGEST_NAME, max(width // 4, width - _ROOM_FOR_COLUMNS))
        widths = overview_table.fit(self._columns, entries, width - symbols - 1 - names, self._sort)
        if (symbols, names, widths) != self._shape:
            self._shape = symbols, names, widths
            self.rows.refresh()
        empty = "No agent matches." if client.agents else "No agents yet. Press n to start one."
        self.rows.show(entries, at=None if self.rows.rows else self._first, empty=empty)
        super().redraw()

    def on_row_list_highlighted(self) -> None:
        super().redraw()

    def action_mark(self) -> None:
        if row := self.rows.current:
            self._marked ^= {self.agent_of(row)}
            self.rows.action_move(1)
            self.redraw()

    def action_close(self) -> None:
        if self._marked and not self._filter.display:
            self._marked.clear()
            self.redraw()
        else:
            super().action_close()

    async def action_show_diff(self) -> None:
        if row := self.rows.current:
            self.client.select(self.agent_of(row))
            await self.run_action("app.command('git')")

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
