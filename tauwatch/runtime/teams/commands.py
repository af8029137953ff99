"""Handlers of the `team` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tauwatch.protocol.commands import teams as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.names import check_name
from tauwatch.protocol.results import TeamView
from tauwatch.runtime.dispatch import Caller, handles

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


@handles(commands.TeamCreate)
async def create(runtime: Runtime, caller: Caller, command: commands.TeamCreate) -> TeamView:
    teams, name = runtime.teams, check_name(command.team, "team")
    if any(team.name == name for team in teams):
        raise Failure("name_in_use", f"There is already a team named {name!r}.", "Use `team add`.")
    return teams.view(teams.put(name, map(runtime.roster.find, command.agents)))


@handles(commands.TeamAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.TeamAdd) -> TeamView:
    teams = runtime.teams
    members = [*teams.members(teams.find(command.team)), *map(runtime.roster.find, command.agents)]
    return teams.view(teams.put(command.team, members))


@handles(commands.TeamRemove)
async def remove(runtime: Runtime, caller: Caller, command: commands.TeamRemove) -> TeamView:
    teams, leaving = runtime.teams, set(map(runtime.roster.find, command.agents))
    members = [agent for agent in teams.members(teams.find(command.team)) if agent not in leaving]
    return teams.view(teams.put(command.team, members))


@handles(commands.TeamDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.TeamDelete) -> TeamView:
    team = runtime.teams.find(command.team)
    runtime.teams.delete(team)
    return runtime.teams.view(team)


@handles(commands.TeamList)
async def list_teams(runtime: Runtime, caller: Caller, command: commands.TeamList) -> list[TeamView]:
    return [runtime.teams.view(team) for team in runtime.teams]
