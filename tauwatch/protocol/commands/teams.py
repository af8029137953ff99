"""Commands on teams."""

from typing import Annotated

from tauwatch.protocol.commands.base import Command, Value, positional
from tauwatch.protocol.results import TeamView

TeamName = Annotated[str, positional("TEAM", "1 to 64 letters, digits, _ and -")]
Members = Annotated[tuple[str, ...], positional("AGENTS", "names, @names or ids", Value.AGENT)]


class TeamCreate(Command, frozen=True, tag="team create"):
    """Name a group of agents, to address as team:NAME."""

    returns = TeamView
    people_only = True

    team: TeamName
    agents: Members = ()


class TeamAdd(Command, frozen=True, tag="team add"):
    """Put agents in a team."""

    returns = TeamView
    people_only = True

    team: TeamName
    agents: Members


class TeamRemove(Command, frozen=True, tag="team remove"):
    """Take agents out of a team."""

    returns = TeamView
    people_only = True

    team: TeamName
    agents: Members


class TeamDelete(Command, frozen=True, tag="team delete"):
    """Dissolve a team. Its agents stay."""

    returns = TeamView
    people_only = True

    team: TeamName


class TeamList(Command, frozen=True, tag="team list"):
    """List the teams and their members."""

    returns = list[TeamView]
    only_looks = True
