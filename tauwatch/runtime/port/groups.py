"""How agents are grouped: who watches whom, watchlists and teams."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import cast

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.graph import GraphTalk
from tauwatch.protocol.results.graph import TalkView, WatchRows
from tauwatch.protocol.results.watchlists import WatchlistView
from tauwatch.runtime.runtime import Runtime


class GroupsView:
    def __init__(self, runtime: Runtime, execute: Callable[[Command], Awaitable[object]]) -> None:
        self._runtime = runtime
        self._execute = execute

    def watch_rows(self, agent_id: str | None) -> WatchRows:
        agent = self._runtime.roster.get(agent_id or "")
        return self._runtime.graph.rows(agent) if agent else WatchRows([], 0, 0)

    def watchlists(self) -> dict[str, WatchlistView]:
        return {each.name: self._runtime.watchlists.view(each) for each in self._runtime.watchlists}

    def team_names(self) -> list[str]:
        return [team.name for team in self._runtime.teams]

    def teams_by_agent(self) -> defaultdict[str, list[str]]:
        names = defaultdict(list)
        for team in self._runtime.teams:
            for agent_id in team.member_ids:
                names[agent_id].append(team.name)
        return names

    def neighbours(self, agent_id: str) -> tuple[str, ...]:
        agent = self._runtime.roster.get(agent_id)
        return self._runtime.teams.neighbours_view(agent).neighbours if agent else ()

    async def talk(self) -> list[TalkView]:
        return cast(list[TalkView], await self._execute(GraphTalk()))
