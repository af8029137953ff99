"""The agent picker, which finds an agent by a few letters of its name, task, project or provider."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.common import fuzzy
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.port import AgentSummary
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter, Line, spread
from tauwatch.widgets.preview import Preview
from tauwatch.widgets.row_list import RowList

_TALLEST_PREVIEW = 12
_ROOM_FOR_CLI = 50


def ranked(agents: list[AgentSummary], query: str) -> list[AgentSummary]:
    """The agents that match the query, best first.

    Every word must match. A match in the name beats any other, and the exact name beats all.
    """
    words = [word.removeprefix("@") for word in query.lower().split() if word != "@"]
    if not words:
        return agents

    def score(agent: AgentSummary) -> float:
        name = agent.view.name.lower()
        facts = labels.searchable(agent)
        scores = [100 * fuzzy.score(word, name) or float(word in facts) for word in words]
        return all(scores) * (1 + sum(scores) + 1e6 * (name in words))

    scored = sorted(((score(agent), agent) for agent in agents), key=lambda pair: -pair[0])
    return [agent for points, agent in scored if points]


class Picker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n,ctrl+j,tab", "move(1)"),
        Binding("up,ctrl+p,shift+tab", "move(-1)"),
    ]

    def __init__(self, client: Client, *, offers_all: bool = False) -> None:
        super().__init__(client)
        self._offers_all = offers_all
        self._preview = Preview()
        self._figures = Line(self._facts)
        self._query = Field(placeholder="type a few letters", max_length=64)
        self._agents = RowList[AgentSummary](self._row, lambda agent: agent.view.id, focusable=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = "All agents" if self._offers_all else "Agents"
            yield self._query
            yield self._agents
            yield self._figures
            yield self._preview
            yield Static(classes="notice")
            yield KeyFooter(("Enter", "open"), ("Esc", "close"), ("↑↓", "move"))

    def on_mount(self) -> None:
        room = max(self.app.size.height - 9, 6)
        self._agents.styles.height = rows = min(max(len(self._offered), 3), room * 2 // 3)
        self._preview.styles.height = min(room - rows, _TALLEST_PREVIEW) + 1
        self._show(self.client.selected_id)

    @property
    def _offered(self) -> list[AgentSummary]:
        return [
            agent
            for agent in self.client.agents
            if agent.view.is_offered or (self._offers_all and agent.view.lifecycle is Lifecycle.LIVE)
        ]

    def _show(self, at: str | None, *, keep_current: bool = False) -> None:
        empty = "No agent matches." if self._offers_all else "No agent matches. :pick-agent-all has more."
        empty = empty if self.client.agents else "No agents yet. Press Esc, then n."
        self._agents.show(
            ranked(self._offered, self._query.value), at=at, empty=empty, keep_current=keep_current
        )

    def redraw(self) -> None:
        self._show(None, keep_current=True)  # or Enter would open whichever agent took its place

    def on_row_list_highlighted(self) -> None:
        agent = self._agents.current
        self._figures.redraw()
        self._preview.show(self.client.port.agents.pane(agent.view.id) if agent else None)

    def _row(self, agent: AgentSummary, width: int) -> Text:
        settings = self.client.port.settings
        signs = labels.symbols(agent, settings, labels.symbols_width(self.client.agents, settings))
        name_width = min(max(len(each.view.name) for each in (agent, *self.client.agents)), width // 4)
        left = Text.assemble(signs, (f" {agent.view.name:<{name_width}}  ", "bold"), labels.doing(agent))
        right = f" {agent.view.provider} {agent.age:>3}" if width >= _ROOM_FOR_CLI else ""
        return spread(left, Text.assemble(labels.queued(agent), (right, "dim")), width)

    def _facts(self, width: int) -> Text:
        if (agent := self._agents.current) is None:
            return Text()
        cli = "" if width >= _ROOM_FOR_CLI else agent.view.provider
        facts = cli, labels.results(agent), labels.spending(agent), one_line(agent.project)
        return Text(" · ".join(filter(None, facts)), "dim")

    @property
    def chosen_agents(self) -> list[str]:
        return [agent.view.id] if (agent := self._agents.current) else []

    def on_input_changed(self) -> None:
        if self._query.value:
            self._show(None)
            self._agents.action_move(-len(self._agents.rows))
        else:
            self._show(self.client.selected_id)

    def action_move(self, rows: int) -> None:
        self._agents.action_move(rows)

    def on_input_submitted(self) -> None:
        self.on_row_list_chosen()

    def on_row_list_chosen(self) -> None:
        if (agent := self._agents.current) is None:
            return
        self.client.reload()
        if any(each.view.id == agent.view.id for each in self._offered):
            self.client.select(agent.view.id)
            self.action_close()
        else:
            self.say(f"@{agent.view.name} is no longer on offer.")
