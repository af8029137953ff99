"""The sidebar, which lists the agents under their projects."""

import re
from itertools import groupby

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import spread
from tauwatch.widgets.row_list import RowList

Row = AgentSummary | Text | str  # an agent, a line under it, or a heading
_ROOM_FOR_AGE = 26
_MARKS = {"passed": "✓", "failed": "×", "pending": "…"}
_VERDICT = re.compile(f"({'|'.join(_MARKS)})$")


def _lines_under(agent: AgentSummary, most: int) -> list[Text]:
    """What there is to say of an agent. With little room, its note comes before its task."""
    task = Text(one_line(agent.task), "dim")
    note = labels.note(agent)
    results = _VERDICT.sub(lambda found: _MARKS[found[1]], labels.results(agent))
    parts = (
        results.split(" · ", 1) if agent.changes and agent.view.pull_request else [results]
    )  # too long for one
    figures = [Text(each, "dim") for each in (*parts, labels.spending(agent))]
    kept = [each for each in (note, task, *figures) if each][:most]
    return [each for each in (task, note, *figures) if any(each is other for other in kept)]


class Sidebar(RowList[Row]):
    def __init__(self, client: Client) -> None:
        super().__init__(
            self._row, lambda row: row.view.id if isinstance(row, AgentSummary) else None, focusable=False
        )
        self._client = client
        self._look = client.port.settings.look, 0  # and the width of the symbols

    def redraw(self) -> None:
        client = self._client
        agents = client.listed
        settings = client.port.settings
        if self._look != (look := (settings.look, labels.symbols_width(agents, settings))):
            self._look = look
            self.refresh()
        if watchlist := client.watchlist:
            groups = [(f"watchlist {watchlist.name}", agents)]
        else:
            by_project = groupby(agents, lambda each: (each.root, each.project))
            groups = [(project, list(members)) for (_, project), members in by_project]
        # By the number of agents alone, so that news of one does not make the others' lines come and go.
        most = max((self.app.size.height - 1 - len(groups)) // max(len(agents), 1) - 1, 0)
        rows: list[Row] = []
        for heading, members in groups:
            rows.append(heading)
            for agent in members:
                rows += [agent, *_lines_under(agent, most)]
        self.show(rows, at=client.selected_id, empty=" No agents yet")

    @property
    def shows_cursor(self) -> bool:
        """Whether the cursor is on the viewed agent, which a watchlist may leave out."""
        return isinstance(row := self.current, AgentSummary) and row.view.id == self._client.selected_id

    def _row(self, row: Row, width: int) -> Text:
        if isinstance(row, Text):
            return Text.assemble("    ", row)
        if isinstance(row, str):
            return Text.assemble(" ", (one_line(row), "bold cyan"))
        view = row.view
        pointer = "▸" if view.id == self._client.selected_id else " "
        state = labels.symbols(row, self._client.port.settings, self._look[1])
        left = Text.assemble(pointer, state, " ", (view.name, "bold" if view.is_offered else "dim"))
        queued = labels.queued(row)
        # The name is what a person acts on, so the age gives way to it, and then the CLI.
        age = f"{row.age:>3} " if width >= _ROOM_FOR_AGE else ""
        room = width - left.cell_len - queued.cell_len
        facts = next(
            (each for each in (f" {view.provider} {age}", f" {view.provider} ") if len(each) <= room), " "
        )
        return spread(left, Text.assemble(queued, (facts, "dim")), width)
