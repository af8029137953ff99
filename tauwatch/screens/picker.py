"""Finds an agent by a few letters of its name, project or provider."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.fuzzy import Matcher

from tauwatch.protocol.texts import one_line
from tauwatch.runtime.port import AgentSummary
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter
from tauwatch.widgets.row_list import RowList


def ranked(agents: list[AgentSummary], query: str) -> list[AgentSummary]:
    """Every word must match. A match in the name beats any other, and the exact name beats all."""
    words = [word.removeprefix("@") for word in query.lower().split() if word != "@"]
    matchers = [Matcher(word) for word in words]

    def score(agent: AgentSummary) -> float:
        name, facts = agent.view.name.lower(), f"{agent.project} {agent.view.provider} {agent.branch or ''}"
        scores = [
            100 * matcher.match(name) or float(word in facts.lower())
            for word, matcher in zip(words, matchers, strict=True)
        ]
        return all(scores) * (1 + sum(scores) + 1e6 * (name in words))

    scored = sorted(((score(agent), agent) for agent in agents), key=lambda pair: -pair[0])
    return [agent for points, agent in scored if points]


class Picker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n,ctrl+j,tab", "move(1)"),
        Binding("up,ctrl+p,shift+tab", "move(-1)"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._query = Field(placeholder="type a few letters", max_length=64)
        self._agents = RowList[AgentSummary](self._row, lambda agent: agent.view.id, focusable=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = "Agents"
            yield self._query
            yield self._agents
            yield KeyFooter(("Enter", "open"), ("Esc", "close"), ("↑↓", "move"))

    def on_mount(self) -> None:
        self._agents.styles.height = min(max(len(self.client.agents), 3), max(self.app.size.height - 8, 3))
        self._show(self.client.selected_id)

    def _show(self, at: str | None) -> None:
        empty = "No agent matches." if self.client.agents else "No agents yet. Press Esc, then n."
        self._agents.show(ranked(self.client.agents, self._query.value), at=at, empty=empty)

    def redraw(self) -> None:
        self._show(None)

    def _row(self, agent: AgentSummary, width: int) -> Text:
        state = labels.state_of(agent)
        left = Text.assemble(
            labels.symbol(state, self.client.port.settings), (f" {agent.view.name:<14} ", "bold")
        )
        left.append(f"{agent.view.provider} · {one_line(agent.project)}", "dim")
        words = f" {state:>13}" if width > 60 else ""
        return labels.spread(
            left, Text.assemble(labels.badges(agent), (f"{words} {agent.age:>3}", "dim")), width
        )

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
        if agent := self._agents.current:
            self.client.select(agent.view.id)
            self.action_close()
