"""Handlers of the `team` commands."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import teams as commands
from tauwatch.protocol.results.teams import Neighbours, TeamView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


@handles(commands.TeamCreate)
async def create(runtime: Runtime, caller: Caller, command: commands.TeamCreate) -> TeamView:
    teams = runtime.teams
    return teams.view(teams.put(teams.check_free(command.team), map(runtime.roster.find, command.agents)))


@handles(commands.TeamAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.TeamAdd) -> TeamView:
    teams = runtime.teams
    members = [*teams.members(teams.find(command.team)), *map(runtime.roster.find, command.agents)]
    return teams.view(teams.put(command.team, members))


@handles(commands.TeamRemove)
async def remove(runtime: Runtime, caller: Caller, command: commands.TeamRemove) -> TeamView:
    teams = runtime.teams
    leaving = set(map(runtime.roster.find, command.agents))
    members = [agent for agent in teams.members(teams.find(command.team)) if agent not in leaving]
    return teams.view(teams.put(command.team, members))


@handles(commands.TeamSplit)
async def split(runtime: Runtime, caller: Caller, command: commands.TeamSplit) -> TeamView:
    teams = runtime.teams
    leaving = list(map(runtime.roster.find, command.agents))
    members = teams.members(teams.find(command.team))
    name = teams.check_free(command.new)
    if stranger := next((agent for agent in leaving if agent not in members), None):
        raise Failure("not_found", f"@{stranger.name} is not in {command.team}.", "See `tauwatch team list`.")
    teams.put(command.team, (agent for agent in members if agent not in leaving))
    return teams.view(teams.put(name, leaving))


@handles(commands.TeamLink)
@handles(commands.TeamUnlink)
async def link(
    runtime: Runtime, caller: Caller, command: commands.TeamLink | commands.TeamUnlink
) -> Neighbours:
    agent = runtime.roster.find(command.agent)
    runtime.teams.link(agent, runtime.roster.find(command.other), isinstance(command, commands.TeamLink))
    return runtime.teams.neighbours_view(agent)


@handles(commands.TeamLinks)
async def list_links(runtime: Runtime, caller: Caller, command: commands.TeamLinks) -> list[Neighbours]:
    return [view for view in map(runtime.teams.neighbours_view, runtime.roster) if view.neighbours]


@handles(commands.TeamDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.TeamDelete) -> TeamView:
    team = runtime.teams.find(command.team)
    runtime.teams.delete(team)
    return runtime.teams.view(team)


@handles(commands.TeamList)
async def list_teams(runtime: Runtime, caller: Caller, command: commands.TeamList) -> list[TeamView]:
    return [runtime.teams.view(team) for team in runtime.teams]
