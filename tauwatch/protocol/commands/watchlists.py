"""Commands on watchlists."""

from typing import Annotated, ClassVar

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Value, option, positional
from tauwatch.protocol.commands.teams import Members
from tauwatch.protocol.results.watchlists import COLUMNS, SortKey, WatchlistView

GROUPS = {"watchlist": "Choose the agents that the UI shows."}

ListName = Annotated[str, positional("LIST", "1 to 64 letters, digits, _ and -", Value.WATCHLIST)]


class _Change(Command, frozen=True):
    returns: ClassVar = WatchlistView
    works_offline = True


class WatchlistCreate(_Change, frozen=True, tag="watchlist create"):
    """Name an ordered set of agents, to filter the sidebar and the overview by."""

    example = "today api docs"

    watchlist: ListName
    agents: Members = ()


class WatchlistAdd(_Change, frozen=True, tag="watchlist add"):
    """Put agents at the end of a watchlist."""

    example = "today review"

    watchlist: ListName
    agents: Members


class WatchlistRemove(_Change, frozen=True, tag="watchlist remove"):
    """Take agents off a watchlist."""

    example = "today docs"

    watchlist: ListName
    agents: Members


class WatchlistMove(_Change, frozen=True, tag="watchlist move"):
    """Change an agent's place on a watchlist; by default, to the end."""

    example = "today review --before api"

    watchlist: ListName
    agent: AgentName
    before: Annotated[str | None, option("AGENT", "the agent to put it ahead of", Value.AGENT)] = None


class WatchlistSet(_Change, frozen=True, tag="watchlist set"):
    """Choose a watchlist's columns in the overview, and its order."""

    example = "today --columns state,queue,branch"

    watchlist: ListName
    columns: Annotated[str | None, option("A,B", f"some of {', '.join(COLUMNS)}")] = None
    sort: Annotated[SortKey | None, option("KEY", "`order` is the list's own")] = None


class WatchlistDelete(_Change, frozen=True, tag="watchlist delete"):
    """Remove a watchlist. Its agents stay."""

    example = "today"

    watchlist: ListName


class WatchlistList(Command, frozen=True, tag="watchlist list"):
    """List the watchlists."""

    returns = list[WatchlistView]
    only_looks = True
    works_offline = True
    for_agents = True
