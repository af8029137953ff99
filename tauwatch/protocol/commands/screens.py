"""Commands that act on one client's screen."""

from typing import Annotated, ClassVar

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Place, Value, positional


class ScreenCommand(Command, frozen=True):
    place: ClassVar[Place] = Place.SCREEN


class New(ScreenCommand, frozen=True, tag="new"):
    """Start a new agent."""


class AgentNew(New, frozen=True, tag="agent new"):
    """Start a new agent."""


class PickAgent(ScreenCommand, frozen=True, tag="pick-agent"):
    """Pick an agent."""


class PickAgentAll(ScreenCommand, frozen=True, tag="pick-agent-all"):
    """Pick any live agent, whatever its mode."""


class AgentSuspend(ScreenCommand, frozen=True, tag="agent suspend"):
    """Leave an agent out of the picker and the ring."""

    example = "api"

    agent: AgentName


class AgentAuto(ScreenCommand, frozen=True, tag="agent auto"):
    """Offer an agent in the picker and the ring only while it is running."""

    example = "api"

    agent: AgentName


class NextAgent(ScreenCommand, frozen=True, tag="next-agent"):
    """Next agent."""


class PreviousAgent(ScreenCommand, frozen=True, tag="previous-agent"):
    """Previous agent."""


class LastAgent(ScreenCommand, frozen=True, tag="last-agent"):
    """Back to the last agent."""


class UrgentAgent(ScreenCommand, frozen=True, tag="urgent-agent"):
    """The agent that needs you."""


class Compose(ScreenCommand, frozen=True, tag="compose"):
    """Write or queue a message."""


class ShowInbox(ScreenCommand, frozen=True, tag="inbox"):
    """Open the Inbox."""


class ShowRules(ScreenCommand, frozen=True, tag="rules"):
    """Commands that are always allowed."""


class ShowOverview(ScreenCommand, frozen=True, tag="overview"):
    """All agents at a glance."""


class ShowAgentMenu(ScreenCommand, frozen=True, tag="agent-menu"):
    """The agent's menu."""


class ShowSummary(ScreenCommand, frozen=True, tag="summary"):
    """While you were away."""


class ShowTimeline(ScreenCommand, frozen=True, tag="timeline"):
    """What the agent has done."""

    agent: Annotated[str | None, positional("AGENT", "the viewed one by default", Value.AGENT)] = None


class ShowUsage(ScreenCommand, frozen=True, tag="usage"):
    """Spend and tokens."""


class SearchHistory(ScreenCommand, frozen=True, tag="search-history"):
    """Search all history."""


class ShowGit(ScreenCommand, frozen=True, tag="git"):
    """Review, commit and land."""


class ShowRivals(ScreenCommand, frozen=True, tag="rivals"):
    """Compare the agent with its rivals."""


class ReviewWith(ScreenCommand, frozen=True, tag="review-with"):
    """Have another CLI review the agent's work."""


class ShowFiles(ScreenCommand, frozen=True, tag="files"):
    """Browse and edit files."""


class ShowLibrary(ScreenCommand, frozen=True, tag="library"):
    """Classes, prompts and skills."""


class ShowRuns(ScreenCommand, frozen=True, tag="runs"):
    """Runs and what they did."""


class ShowAutomations(ScreenCommand, frozen=True, tag="automations"):
    """Automations, schedules."""


class ShowSettings(ScreenCommand, frozen=True, tag="settings"):
    """Settings."""


class ShowPalette(ScreenCommand, frozen=True, tag="palette"):
    """Find any command."""


class FileEdit(ScreenCommand, frozen=True, tag="file edit"):
    """Edit exactly this file, wherever it is."""

    example = "README.md"

    path: Annotated[str, positional("PATH", "from your directory")]


class ShowTree(ScreenCommand, frozen=True, tag="tree"):
    """Show who spawned whom."""


class FocusRows(ScreenCommand, frozen=True, tag="watch-rows"):
    """Go to the watch rows."""


class NextWatchlist(ScreenCommand, frozen=True, tag="next-watchlist"):
    """Next watchlist."""


class WatchlistUse(ScreenCommand, frozen=True, tag="watchlist use"):
    """Show only a watchlist's agents; with no name, all of them."""

    example = "today"

    watchlist: Annotated[str | None, positional("LIST", "a watchlist's name", Value.WATCHLIST)] = None


class ToggleSidebar(ScreenCommand, frozen=True, tag="toggle-sidebar"):
    """Show or hide the sidebar."""


class ShowCommandLine(ScreenCommand, frozen=True, tag="command-line"):
    """Type a command."""


class Help(ScreenCommand, frozen=True, tag="help"):
    """Keys and commands."""


class Detach(ScreenCommand, frozen=True, tag="detach"):
    """Detach; agents keep running."""


class QuitSession(ScreenCommand, frozen=True, tag="quit-session"):
    """Stop the session and pause its agents."""
