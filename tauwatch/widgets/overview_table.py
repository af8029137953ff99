"""The columns of the Overview screen, and the orders in which it can sort."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.watchlists import SortKey
from tauwatch.runtime.port import AgentSummary, Load
from tauwatch.widgets import amounts, labels


class OverviewRow(NamedTuple):
    agent: AgentSummary
    load: Load
    teams: str


class Column(NamedTuple):
    cell: Callable[[OverviewRow], str]
    width: int
    is_number: bool = False


def _size(count: int) -> str:
    return f"{count / 1e9:.1f}G" if count >= 1e9 else f"{count / 1e6:.0f}M" if count else ""


_COLUMNS = {
    "state": Column(lambda entry: labels.state_of(entry.agent).removeprefix("state "), 10),
    "time": Column(lambda entry: entry.agent.age, 4, True),
    "queue": Column(lambda entry: str(entry.agent.queued or ""), 5, True),
    "context": Column(lambda entry: amounts.context_share(entry.agent.view), 7, True),
    "cpu": Column(lambda entry: "" if entry.load.cpu is None else f"{entry.load.cpu:.0f}%", 4, True),
    "memory": Column(lambda entry: _size(entry.load.memory), 6, True),
    "branch": Column(lambda entry: entry.agent.branch or "", 12),
    "title": Column(lambda entry: labels.doing(entry.agent), 8),
    "provider": Column(lambda entry: entry.agent.view.provider, 8),
    "project": Column(lambda entry: entry.agent.project, 12),
    "team": Column(lambda entry: entry.teams, 10),
}
_STATES = (InputState.ACTION_REQUIRED, InputState.BUSY, *InputState)
ORDERS: dict[SortKey, Callable[[OverviewRow], Any]] = {
    "order": lambda entry: 0,
    "name": lambda entry: entry.agent.view.name.lower(),
    "state": lambda entry: _STATES.index(entry.agent.view.input.state),
    "time": lambda entry: entry.agent.view.input.observed_at,
    "queue": lambda entry: -entry.agent.queued,
    "cpu": lambda entry: -(entry.load.cpu or 0),
    "memory": lambda entry: -entry.load.memory,
}


def line(names: Sequence[str], entry: OverviewRow | None, width: int) -> Text:
    """One row of the table, or with no entry, the headings.

    The title gets the spare room, and the last columns give way.
    """
    widths = {name: _COLUMNS[name].width for name in names}
    while (spare := width - sum(widths.values()) - len(widths)) < 0 and widths:
        # The state also shows as a symbol, so on a narrow screen its words go first.
        del widths["state" if "state" in widths and width < 40 else list(widths)[-1]]
    if "branch" in widths:
        widths["branch"] += min(spare // 3, 16)
    if "title" in widths:
        widths["title"] += width - sum(widths.values()) - len(widths)
    text = Text()
    for name, room in widths.items():
        column = _COLUMNS[name]
        cell = Text(one_line(column.cell(entry)) if entry else name.upper(), overflow="ellipsis")
        cell.align("right" if column.is_number else "left", room)
        text += Text(" ") + cell
    return text
