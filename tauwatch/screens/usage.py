"""The Usage screen: spend and tokens over time, by agent, model or project."""

from typing import ClassVar, NamedTuple, get_args

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.results.agents import UsageView
from tauwatch.reports.spending import Group, Grouping, Series, read_groups
from tauwatch.screens.list_screen import ListScreen
from tauwatch.widgets.chart import Chart
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter, Line, spread
from tauwatch.widgets.row_list import RowList

_HOUR = 3600


class Period(NamedTuple):
    """A span of time that the charts can show, and how it is divided into bars."""

    name: str
    bars: int
    hours: int  # in each
    unit: str


_PERIODS = (
    Period("24 hours", 24, 1, "an hour"),
    Period("7 days", 28, 6, "in 6 hours"),
    Period("30 days", 30, 24, "a day"),
    Period("52 weeks", 26, 14 * 24, "in two weeks"),
)


class UsageScreen(ListScreen[Group]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("g", "group"), Binding("s", "span")]

    def __init__(self, client: Client) -> None:
        super().__init__(client, RowList[Group](self._row, lambda group: f"/{group.key}"))
        self._by: Grouping = "agent"
        self._span = _PERIODS[0]
        self._start = 0.0
        self._groups: list[Group] = []
        self._loaded: tuple[Grouping, Period, UsageView, float] | None = None
        self._spend = Chart("Spend", lambda picodollars: amounts.dollars(picodollars / 1e12), "green")
        self._tokens = Chart("Tokens", amounts.tokens, "cyan")

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield from (
            self._spend,
            self._tokens,
            Line(self._columns).add_class("inset"),
            self.rows,
            Static(classes="notice"),
        )
        keys = ("g", "group"), ("s", "span"), ("Esc", "back"), ("Enter", "open"), ("/", "filter")
        yield KeyFooter(*keys).add_class("inset")

    def agent_of(self, row: Group) -> str:
        return row.key

    def heading(self, width: int) -> Text:
        shown = one_line(group.name) if (group := self.rows.current) else "all"
        return Text.assemble((" Usage ", "reverse bold"), (f" {shown} · last {self._span.name}", "dim"))

    def _columns(self, width: int) -> Text:
        figures = f"{'TOKENS':>7}{'COST':>10}" + f"{'SUBTREE':>10}" * self._has_subtrees
        return Text(self._beside(Text(self._by.upper()), figures, width).plain, "dim")

    @property
    def _has_subtrees(self) -> bool:
        return any(group.depth for group in self._groups)

    def _beside(self, name: Text, figures: str, width: int) -> Text:
        """The figures start just after the longest name, so that the eye can follow a row."""
        longest = max((2 * each.depth + cell_len(one_line(each.name)) for each in self._groups), default=0)
        return spread(name, Text(figures), min(width, max(longest, len(self._by)) + 2 + len(figures)))

    def _row(self, group: Group, width: int) -> Text:
        def cost(series: Series) -> str:
            return amounts.priced(series.view) or ("?" if series.calls else "-")

        figures = f"{amounts.tokens(group.own.view.tokens):>7}{cost(group.own):>10}"
        if self._has_subtrees:
            figures += f"{cost(group.subtree) if group.subtree != group.own else '':>10}"
        name = Text.assemble("  " * group.depth, (one_line(group.name), "" if group.key else "bold"))
        return self._beside(name, figures, width)

    def redraw(self) -> None:
        port = self.client.port
        start = (port.history.now() // _HOUR + 1 - self._span.bars * self._span.hours) * _HOUR
        if (wanted := (self._by, self._span, port.history.usage, start)) != self._loaded:
            self._loaded = wanted
            self.run_worker(self._load, exclusive=True)  # type: ignore[arg-type]
        self.rows.show(
            [each for each in self._groups if self.wanted in each.name.lower()], empty="Nothing matches."
        )
        super().redraw()

    async def _load(self) -> None:
        assert self._loaded
        by, _, _, start = self._loaded
        projects = {agent.view.id: agent.project for agent in self.client.agents}
        try:
            self._groups = await self.client.port.history.read_journal(
                lambda folder: read_groups(folder, by, start, projects)
            )
        except Failure as failure:
            self.say(str(failure))
        self._start = start
        self.rows.refresh()  # the columns may have changed
        self.redraw()
        self.on_row_list_highlighted()

    def on_row_list_highlighted(self) -> None:
        series = self.rows.current.subtree if self.rows.current else Series()
        span = self._span
        for chart, by_hour in ((self._spend, series.picodollars), (self._tokens, series.tokens)):
            values = [0] * span.bars
            for hour, amount in by_hour.items():
                values[min(int(hour - self._start) // (span.hours * _HOUR), span.bars - 1)] += amount
            chart.show(values, span.unit, f"{span.name} ago")
        super().redraw()

    def action_group(self) -> None:
        groupings = get_args(Grouping)
        self._by = groupings[(groupings.index(self._by) + 1) % len(groupings)]
        self.redraw()

    def action_span(self) -> None:
        self._span = _PERIODS[(_PERIODS.index(self._span) + 1) % len(_PERIODS)]
        self.redraw()
