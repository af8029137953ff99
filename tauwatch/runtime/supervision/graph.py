"""The watch graph: which agents watch which."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import WorkStatus
from tauwatch.protocol.results.graph import EdgeView, SubagentRow, WatchRows
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentCreated, AgentDeleted
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.services import Services
from tauwatch.runtime.supervision import projection


class Edge(Struct, frozen=True):
    """One agent watches another. If it is `quiet`, the watcher is sent no notices.

    Stored in the journal: a new field needs a default.
    """

    watcher_id: str
    target_id: str
    quiet: bool = False


class EdgeChanged(Struct, frozen=True):
    edge: Edge


def _subagent_rows(agent: Agent) -> Iterator[SubagentRow]:
    is_blocked = agent.readiness.activity is Activity.BLOCKED
    for thread, each in agent.running_subagents.items():
        row = SubagentRow(agent.name, thread, each.task, len(each.calls), "thinking", each.tool)
        yield replace(row, state="waiting" if is_blocked else "in_a_tool") if each.tool else row


class Graph:
    """Stores the edges, and refuses one that would close a cycle."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._edges: dict[tuple[str, str], Edge] = {}
        services.bus.subscribe(AgentCreated, self._agent_created)
        services.bus.subscribe(AgentDeleted, self._agent_deleted)

    async def load(self) -> None:
        for edge in await self._services.journal.load("edges", Edge, only_open=True):
            self._edges[edge.watcher_id, edge.target_id] = edge

    def __iter__(self) -> Iterator[Edge]:
        return iter(list(self._edges.values()))

    def _by_name(self) -> projection.Edges:
        targets = defaultdict(list)
        for view in map(self.view, self):
            targets[view.watcher].append(view.target)
        return targets

    def add(self, watcher: Agent, target: Agent, quiet: bool) -> Edge:
        if watcher is target:
            raise Failure("watch_cycle", f"@{watcher.name} cannot watch itself.", "Name another agent.")
        ways_back = {
            name: via
            for level in projection.levels(self._by_name(), target.name)
            for name, via in level.items()
        }
        if watcher.name in ways_back:
            path = [watcher.name]
            while path[0] != target.name:
                path.insert(0, ways_back[path[0]])
            cycle = " -> ".join(f"@{name}" for name in (watcher.name, *path))
            raise Failure("watch_cycle", f"That would close a cycle: {cycle}.", "Remove one of those first.")
        return self._store(Edge(watcher.id, target.id, quiet), is_open=True)

    def remove(self, watcher: Agent, target: Agent) -> Edge:
        if (edge := self._edges.get((watcher.id, target.id))) is None:
            raise Failure("not_found", f"@{watcher.name} does not watch @{target.name}.", "See `graph list`.")
        return self._store(edge, is_open=False)

    def _store(self, edge: Edge, *, is_open: bool) -> Edge:
        ends = edge.watcher_id, edge.target_id
        if is_open:
            self._edges[ends] = edge
        else:
            del self._edges[ends]
        row = TableRow("edges", ">".join(ends), edge.watcher_id, is_open, edge)
        self._services.journal.record(edge.watcher_id, "edge_added" if is_open else "edge_removed", edge, row)
        self._services.bus.publish(EdgeChanged(edge))
        return edge

    def _agent_created(self, event: AgentCreated) -> None:
        if parent := self._roster.get(event.agent.record.parent_id or ""):
            self._store(Edge(parent.id, event.agent.id), is_open=True)

    def _agent_deleted(self, event: AgentDeleted) -> None:
        for edge in self:
            if event.agent.id in (edge.watcher_id, edge.target_id):
                self._store(edge, is_open=False)

    def rows(self, viewed: Agent) -> WatchRows:
        agents = list(self._roster)
        done = {agent.name for agent in agents if agent.record.work.status is WorkStatus.DONE}
        running = {agent.name for agent in agents if agent.readiness.state.is_running}
        rows = projection.project(self._by_name(), viewed.name, done, running)
        subagents = [row for agent in agents for row in _subagent_rows(agent)]
        shown = {viewed.name, *(row.agent for row in rows.rows)}
        return replace(
            rows,
            active=rows.active + len(subagents),
            subagents=[row for row in subagents if row.agent in shown],
        )

    def view(self, edge: Edge) -> EdgeView:
        watcher, target = (self._roster.name_of(each) or each for each in (edge.watcher_id, edge.target_id))
        return EdgeView(watcher, target, edge.quiet)
