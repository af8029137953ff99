"""The sidebar, which lists the agents under their projects."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import spread
from tauwatch.widgets.row_list import RowList


class Note(NamedTuple):
    """A line under an agent's."""

    words: str
    style: str


def _with_notes(agents: Iterable[AgentSummary]) -> Iterator[AgentSummary | Note]:
    for agent in agents:
        yield agent
        if words := labels.setback(agent):
            yield Note(words, "yellow")
        elif words := labels.task_note(agent.view):
            yield Note(words, "cyan" if agent.view.stage else "dim")


class Sidebar(RowList[AgentSummary | Note | str]):
    def __init__(self, client: Client) -> None:
        super().__init__(
            self._row, lambda row: row.view.id if isinstance(row, AgentSummary) else None, focusable=False
        )
        self._client = client
        self._look = client.port.settings.look

    def redraw(self) -> None:
        if self._look != (look := self._client.port.settings.look):
            self._look = look
            self.refresh()
        rows: list[AgentSummary | Note | str] = []
        if watchlist := self._client.watchlist:
            rows = [f"watchlist {watchlist.name}", *_with_notes(self._client.listed)]
        else:
            for (_, project), agents in groupby(self._client.agents, lambda each: (each.root, each.project)):
                rows += [project, *_with_notes(agents)]
        self.show(rows, at=self._client.selected_id, empty=" none yet")

    @property
    def shows_cursor(self) -> bool:
        """Whether the cursor is on the viewed agent, which a watchlist may leave out."""
        return isinstance(row := self.current, AgentSummary) and row.view.id == self._client.selected_id

    def _row(self, row: AgentSummary | Note | str, width: int) -> Text:
        if isinstance(row, Note):
            return Text.assemble((f"  {row.words}", row.style))
        if isinstance(row, str):
            return Text.assemble((" ▾ ", "dim"), (one_line(row), "bold"))
        pointer = "▸" if row.view.id == self._client.selected_id else " "
        state = labels.symbols(row, self._client.port.settings)
        right = Text.assemble(labels.badges(row), (f" {row.age:>3} ", "dim"))
        return spread(
            Text.assemble(pointer, " ", state, " ", (row.view.name, "" if row.view.is_offered else "dim")),
            right,
            width,
        )
