"""The session's teams, and the neighbours that follow from them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.protocol.results.teams import Neighbours, TeamView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.services import Services


class Team(Struct, frozen=True):
    """A named group of agents, who are each other's neighbours.

    Stored in the journal: a new field needs a default.
    """

    name: str
    member_ids: tuple[str, ...]


class NeighbourLink(Struct, frozen=True):
    """What the user said of two agents, which overrules their teams. Stored in the journal."""

    ends: frozenset[str]
    is_linked: bool


class TeamsChanged(Struct, frozen=True):
    pass


class Teams:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._teams: dict[str, Team] = {}
        self._links: dict[frozenset[str], bool] = {}

    async def load(self) -> None:
        journal = self._services.journal
        self._teams = {team.name: team for team in await journal.load("teams", Team, only_open=True)}
        self._links = {link.ends: link.is_linked for link in await journal.load("links", NeighbourLink)}
        for table, row_id in journal.damage:
            if table == "links":  # it may have kept the two apart, which their team must not undo
                self._links[frozenset(row_id.split())] = False

    def __iter__(self) -> Iterator[Team]:
        return iter(self._teams.values())

    def find(self, name: str) -> Team:
        if name not in self._teams:
            raise Failure("not_found", f"There is no team {name[:80]!r}.", "See `tauwatch team list`.")
        return self._teams[name]

    def check_free(self, name: str) -> str:
        if check_name(name, "team") in self._teams:
            raise Failure("name_in_use", f"There is already a team named {name!r}.", "Use `team add`.")
        return name

    def members(self, team: Team) -> list[Agent]:
        return [agent for each in team.member_ids if (agent := self._roster.get(each))]

    def neighbours(self, agent: Agent) -> list[Agent]:
        mates = {each for team in self if agent.id in team.member_ids for each in team.member_ids}
        return [
            other
            for other in self._roster
            if other is not agent and self._links.get(frozenset((agent.id, other.id)), other.id in mates)
        ]

    def put(self, name: str, members: Iterable[Agent]) -> Team:
        team = self._teams[name] = Team(name, tuple(dict.fromkeys(agent.id for agent in members)))
        self._store("team_changed", TableRow("teams", name, "", True, team))
        return team

    def delete(self, team: Team) -> None:
        del self._teams[team.name]
        self._store("team_deleted", TableRow("teams", team.name, "", False, team))

    def link(self, agent: Agent, other: Agent, is_linked: bool) -> None:
        if agent is other:
            raise Failure("bad_usage", "An agent cannot be its own neighbour.", "Name two agents.")
        link = NeighbourLink(frozenset((agent.id, other.id)), is_linked)
        self._links[link.ends] = is_linked
        self._store("link_changed", TableRow("links", " ".join(sorted(link.ends)), "", True, link))

    def _store(self, event: str, row: TableRow) -> None:
        self._services.journal.record("", event, row.record, row)
        self._services.bus.publish(TeamsChanged())

    def view(self, team: Team) -> TeamView:
        return TeamView(team.name, tuple(agent.name for agent in self.members(team)))

    def neighbours_view(self, agent: Agent) -> Neighbours:
        return Neighbours(agent.name, tuple(each.name for each in self.neighbours(agent)))
