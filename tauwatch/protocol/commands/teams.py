"""Commands on teams and neighbours."""

from typing import Annotated, ClassVar

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Value, positional
from tauwatch.protocol.results.teams import Neighbours, TeamView

GROUPS = {"team": "Group agents."}

TeamName = Annotated[str, positional("TEAM", "1 to 64 letters, digits, _ and -", Value.TEAM)]
Members = Annotated[tuple[str, ...], positional("AGENTS", "names, @names or ids", Value.AGENT)]
Other = Annotated[str, positional("OTHER", "a name, @name or id", Value.AGENT)]


class _Change(Command, frozen=True):
    returns: ClassVar[type] = TeamView
    works_offline = True


class TeamCreate(_Change, frozen=True, tag="team create"):
    """Name a group of agents, and make them neighbours."""

    example = "web api docs"

    team: TeamName
    agents: Members = ()


class TeamAdd(_Change, frozen=True, tag="team add"):
    """Put agents in a team."""

    example = "web review"

    team: TeamName
    agents: Members


class TeamRemove(_Change, frozen=True, tag="team remove"):
    """Take agents out of a team."""

    example = "web docs"

    team: TeamName
    agents: Members


class TeamSplit(_Change, frozen=True, tag="team split"):
    """Move some of a team's members to a new team."""

    example = "web backend api"

    team: TeamName
    new: Annotated[str, positional("NEW", "the new team's name")]
    agents: Members


class TeamDelete(_Change, frozen=True, tag="team delete"):
    """Dissolve a team. Its agents stay."""

    example = "web"

    team: TeamName


class TeamLink(_Change, frozen=True, tag="team link"):
    """Make two agents neighbours, whatever their teams."""

    example = "api review"
    returns = Neighbours

    agent: AgentName
    other: Other


class TeamUnlink(_Change, frozen=True, tag="team unlink"):
    """Part two neighbours. No team links them again."""

    example = "api review"
    returns = Neighbours

    agent: AgentName
    other: Other


class TeamList(Command, frozen=True, tag="team list"):
    """List the teams and their members."""

    returns = list[TeamView]
    only_looks = True
    works_offline = True
    for_agents = True


class TeamLinks(Command, frozen=True, tag="team links"):
    """List each agent's neighbours."""

    returns = list[Neighbours]
    only_looks = True
    works_offline = True
    for_agents = True
