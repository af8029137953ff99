"""The columns of the Overview screen, and the orders in which it can sort."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.results.overview import State
from tauwatch.protocol.results.watchlists import SortKey
from tauwatch.runtime.port import AgentSummary, Load
from tauwatch.widgets import labels


class OverviewRow(NamedTuple):
    agent: AgentSummary
    load: Load
    teams: str
    is_marked: bool


class Column(NamedTuple):
    heading: str
    cell: Callable[[OverviewRow], str]
    is_number: bool = False


# By the names that a watchlist knows them by. On a narrow screen the last give way first.
_COLUMNS = {
    "title": Column("TASK", lambda entry: labels.doing(entry.agent).plain),
    "state": Column("STATE", lambda entry: entry.agent.state.words),
    "changes": Column("LINES", lambda entry: amounts.lines(entry.agent.changes), True),
    "provider": Column("CLI", lambda entry: entry.agent.view.provider),
    "checks": Column("CHECKS", lambda entry: entry.agent.checks.removeprefix("check ")),
    "context": Column("CONTEXT", lambda entry: amounts.context_share(entry.agent.view.context), True),
    "cost": Column("COST", lambda entry: amounts.cost(entry.agent.view.usage), True),
    "queue": Column("QUEUE", lambda entry: str(entry.agent.queued or ""), True),
    "time": Column("TIME", lambda entry: entry.agent.age, True),
    "branch": Column("BRANCH", lambda entry: entry.agent.branch or ""),
    "project": Column("PROJECT", lambda entry: entry.agent.project),
    "team": Column("TEAM", lambda entry: entry.teams),
    "cpu": Column("CPU", lambda entry: "" if entry.load.cpu is None else f"{entry.load.cpu:.0f}%", True),
    "memory": Column("MEMORY", lambda entry: amounts.size(entry.load.memory), True),
}
DEFAULT_COLUMNS = (
    "state",
    "provider",
    "title",
    "changes",
    "checks",
    "context",
    "cost",
    "queue",
    "time",
    "team",
)
ORDERS: dict[SortKey, Callable[[OverviewRow], Any]] = {
    "order": lambda entry: 0,
    "name": lambda entry: entry.agent.view.name.lower(),
    "state": lambda entry: list(State).index(entry.agent.state),
    "time": lambda entry: entry.agent.view.input.observed_at,
    "queue": lambda entry: -entry.agent.queued,
    "cpu": lambda entry: -(entry.load.cpu or 0),
    "memory": lambda entry: -entry.load.memory,
}
_GAP = 2
_WIDEST = 26
_WIDEST_STATE = max(len(each.words) for each in State)
# If the task has that much to say, any other column gives way to the first, and a minor one to the second.
_ROOM_FOR_TASK = 20
_MORE_FOR_TASK = 40
_MINOR = ("time", "branch", "project", "team")


def fit(names: Sequence[str], entries: Sequence[OverviewRow], width: int, sort: str) -> dict[str, int]:
    """The widths of the columns that have something to show and that fit. The task gets the spare room."""
    longest = {name: max((len(_COLUMNS[name].cell(each)) for each in entries), default=0) for name in names}
    widths = {
        name: min(max(length, len(_COLUMNS[name].heading)), _ROOM_FOR_TASK if name == "title" else _WIDEST)
        for name, length in longest.items()
        if length
    }
    if "state" in widths:
        widths["state"] = _WIDEST_STATE  # or the table would move at each change of state

    def spare() -> int:
        return width - sum(widths.values()) - _GAP * len(widths)

    for name in reversed(_COLUMNS):
        wanted = (
            min(longest.get("title", 0), _MORE_FOR_TASK) - widths.get("title", 0) if name in _MINOR else 0
        )
        if spare() < max(wanted, 0) and name not in ("title", "state", sort):
            widths.pop(name, None)
    if "title" in widths:
        widths["title"] = max(min(widths["title"] + spare(), max(longest["title"], len("TASK"))), 1)
    return widths


def line(widths: dict[str, int], entry: OverviewRow | None) -> Text:
    """One row of the table, or with no entry, the headings."""
    text = Text()
    for name, room in widths.items():
        column = _COLUMNS[name]
        if entry and name == "title":
            cell = labels.doing(entry.agent)
        else:
            cell = Text(one_line(column.cell(entry)) if entry else column.heading)
        cell.overflow = "ellipsis"
        cell.align("right" if column.is_number else "left", room)
        text += Text(" " * _GAP) + cell
    return text
