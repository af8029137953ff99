"""The session's teams."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import TeamView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import Journal, Row


class Team(Struct, frozen=True):
    """Stored in the journal: a new field needs a default."""

    name: str
    member_ids: tuple[str, ...]


class Teams:
    def __init__(self, journal: Journal, roster: Roster) -> None:
        self._journal, self._roster = journal, roster
        self._teams: dict[str, Team] = {}

    async def load(self) -> None:
        self._teams = {team.name: team for team in await self._journal.load("teams", Team, only_open=True)}

    def __iter__(self) -> Iterator[Team]:
        return iter(self._teams.values())

    def find(self, name: str) -> Team:
        if name not in self._teams:
            raise Failure("not_found", f"There is no team {name[:80]!r}.", "See `tauwatch team list`.")
        return self._teams[name]

    def members(self, team: Team) -> list[Agent]:
        return [agent for each in team.member_ids if (agent := self._roster.get(each))]

    def put(self, name: str, members: Iterable[Agent]) -> Team:
        team = self._teams[name] = Team(name, tuple(dict.fromkeys(agent.id for agent in members)))
        self._journal.record("", "team_changed", team, Row("teams", name, "", True, team))
        return team

    def delete(self, team: Team) -> None:
        del self._teams[team.name]
        self._journal.record("", "team_deleted", team, Row("teams", team.name, "", False, team))

    def view(self, team: Team) -> TeamView:
        return TeamView(team.name, tuple(agent.name for agent in self.members(team)))
