"""The list, under the viewed agent's terminal, of its subagents and the agents that it watches."""

from collections import defaultdict
from itertools import chain
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType

from tauwatch.common.texts import counted, one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.results.graph import SubagentRow, WatchRow
from tauwatch.protocol.results.overview import State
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


class Delegated(NamedTuple):
    row: SubagentRow
    agent: AgentSummary


Row = Watched | Delegated | str


def _key(entry: Row) -> str | None:
    """The id of the agent that the row opens, and after a space that of a subagent."""
    if isinstance(entry, str):
        return None
    return f"{entry.agent.view.id} {entry.row.id}" if isinstance(entry, Delegated) else entry.agent.view.id


class WatchRowList(RowList[Row]):
    FOCUS_ON_CLICK = False  # a click opens the agent, and the terminal keeps the keyboard
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "leave")]

    def __init__(self, client: Client) -> None:
        super().__init__(self._row, _key)
        self._client = client
        self.display = False

    def redraw(self) -> None:
        client = self._client
        named = {agent.view.name: agent for agent in client.agents}
        subagents = defaultdict[str, list[Row]](list)
        for each in client.watched.subagents:
            subagents[each.agent].append(Delegated(each, named[each.agent]))
        rows: list[Row] = []
        for row in client.watched.rows:
            rows += [Watched(row, named[row.agent]), *subagents.pop(row.agent, ())]
        rows[:0] = chain(*subagents.values())  # those of the agent in view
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

    def _subagent_row(self, row: SubagentRow, width: int) -> Text:
        tool = one_line(row.tool or "", 24)
        state, words = {
            "thinking": (State.RESPONDING, "thinking"),
            "in_a_tool": (State.IN_A_TOOL, tool),
            "waiting": (State.NEEDS_YOU, f"waits for {tool}"),
        }[row.state]
        symbol = labels.state_symbol(state, self._client.port.settings)
        left = Text.assemble((" └".ljust(symbol.cell_len + 1), "dim"), symbol, " ", row.task or "a subagent")
        tools = f" · {counted(row.tools, 'tool')}" if row.tools else ""
        return spread(left, Text.assemble((f" {words}{tools} ", "dim")), width)

    def _row(self, entry: Row, width: int) -> Text:
        if isinstance(entry, str):
            return Text.assemble((f" {entry}", "dim"))
        if isinstance(entry, Delegated):
            return self._subagent_row(entry.row, width)
        row, agent = entry
        left = Text.assemble(" ", labels.pair(agent, self._client.port.settings), " ")
        if row.via:
            left.append(f"@{one_line(row.via, max(width // 4, 2))} -> ", "dim")
        left.append(f"@{row.agent}", "bold")
        if row.watching:
            left.append(f"  watching -> @{row.watching}", "cyan")
        left += Text.assemble("  ", labels.doing(agent))
        return spread(left, Text.assemble((f" {_effort(agent)} ", "dim")), width)
