"""The list, under the viewed agent's terminal, of the agents that it watches."""

from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType

from tauwatch.common.texts import counted, one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.results.graph import WatchRow
from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import spread
from tauwatch.widgets.row_list import RowList


class Watched(NamedTuple):
    row: WatchRow
    agent: AgentSummary


def _effort(agent: AgentSummary) -> str:
    """The tools that it has called in this turn, its speed, its background jobs and its context."""
    tools = counted(agent.tools, "tool") if agent.tools else ""
    pace = f"{agent.throughput:.0f} tok/s" if agent.throughput else ""
    share = amounts.context_share(agent.view.context)
    return " · ".join(filter(None, (tools, pace, amounts.jobs(agent.view), share and f"context {share}")))


class WatchRowList(RowList[Watched | str]):
    FOCUS_ON_CLICK = False  # a click opens the agent, and the terminal keeps the keyboard
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "leave")]

    def __init__(self, client: Client) -> None:
        super().__init__(self._row, lambda row: None if isinstance(row, str) else row.agent.view.id)
        self._client = client
        self.display = False

    def redraw(self) -> None:
        client = self._client
        named = {agent.view.name: agent for agent in client.agents}
        rows: list[Watched | str] = [Watched(row, named[row.agent]) for row in client.watched.rows]
        if client.watched.hidden:
            rows.append(f"+{client.watched.hidden} hidden")
        self.display = bool(rows) and not client.is_zoomed
        self.styles.height = min(len(rows), self.app.size.height // 2)
        self.show(rows)
        if not self.display:
            self.action_leave()

    def action_leave(self) -> None:
        if self.has_focus:
            self.screen.set_focus(None)

    def _row(self, entry: Watched | str, width: int) -> Text:
        if isinstance(entry, str):
            return Text.assemble((f" {entry}", "dim"))
        row, agent = entry
        left = Text.assemble(" ", labels.pair(agent, self._client.port.settings), " ")
        if row.via:
            left.append(f"@{one_line(row.via, max(width // 4, 2))} -> ", "dim")
        left.append(f"@{row.agent}", "bold")
        if row.watching:
            left.append(f"  watching -> @{row.watching}", "cyan")
        left += Text.assemble("  ", labels.doing(agent))
        return spread(left, Text.assemble((f" {_effort(agent)} ", "dim")), width)
