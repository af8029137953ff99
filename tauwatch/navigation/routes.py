"""Routes for the commands that open screens and move between agents."""

import asyncio
from functools import partial

from tauwatch.common.errors import Failure
from tauwatch.navigation.navigator import ROUTES, Navigator, route
from tauwatch.protocol.commands import screens as commands
from tauwatch.protocol.commands.agents import AgentDelete, AgentMode, AgentResume
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.reports import AgentTimeline, Search
from tauwatch.protocol.commands.sessions import SessionKill
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.screens.agent_menu import AgentMenu, loss_by_deleting
from tauwatch.screens.automations import AutomationsScreen
from tauwatch.screens.command_line import CommandLine
from tauwatch.screens.compose import Composer
from tauwatch.screens.confirm import Confirm
from tauwatch.screens.editor import editor_for
from tauwatch.screens.files import FilesScreen
from tauwatch.screens.git.screen import GitScreen
from tauwatch.screens.inbox import InboxScreen
from tauwatch.screens.library import LibraryScreen
from tauwatch.screens.new_agent import NewAgent
from tauwatch.screens.overview import Overview
from tauwatch.screens.palette import PaletteScreen
from tauwatch.screens.picker import Picker
from tauwatch.screens.reader import Reader
from tauwatch.screens.review_with import ReviewWith
from tauwatch.screens.rivals import RivalsScreen
from tauwatch.screens.rules import RulesScreen
from tauwatch.screens.runs import RunsScreen
from tauwatch.screens.search import SearchScreen
from tauwatch.screens.settings import SettingsScreen
from tauwatch.screens.summary import SummaryScreen
from tauwatch.screens.timeline import Timeline
from tauwatch.screens.usage import UsageScreen
from tauwatch.widgets.family_tree import family_tree
from tauwatch.widgets.help_text import help_text


def _step(navigator: Navigator, steps: int) -> None:
    here = navigator.client.selected_id
    ring = [
        agent.view.id for agent in navigator.client.agents if agent.view.is_offered or agent.view.id == here
    ]
    if here in ring:
        navigator.view(ring[(ring.index(here) + steps) % len(ring)])


@route(commands.UrgentAgent)
def _urgent(navigator: Navigator, _: Command) -> None:
    if item := next(
        (
            each
            for each in navigator.client.port.inbox.open_items()
            if navigator.client.agent(each.agent_id) and each.is_news
        ),
        None,
    ):
        navigator.view(item.agent_id)
    else:
        navigator.announce("No agent needs you.")


@route(AgentResume)
def _resume(navigator: Navigator, command: AgentResume) -> None:
    agent = (
        navigator.client.agent(navigator.client.port.agents.find(command.agent)) if command.agent else None
    )
    if agent and agent.view.lifecycle is Lifecycle.LIVE and not command.others:
        navigator.execute(AgentMode(agent.view.id, "active"))
    else:
        navigator.execute(command)


@route(commands.FocusRows)
def _focus_rows(navigator: Navigator, _: Command) -> None:
    navigator.client.is_zoomed = False
    navigator.show_terminals()
    if not navigator.client.has_watch_rows:
        raise Failure("not_found", "There are no watch rows here.", "Add one with :graph add WATCHER TARGET.")
    navigator.main.set_focus(navigator.main.rows)


@route(commands.NextWatchlist)
def _next_watchlist(navigator: Navigator, _: Command) -> None:
    if not navigator.client.port.groups.watchlists():
        raise Failure(
            "not_found", "There is no watchlist yet.", "Make one with :watchlist create LIST AGENTS."
        )
    navigator.client.next_watchlist()
    navigator.main.redraw()
    navigator.announce(f"Watchlist {each.name}" if (each := navigator.client.watchlist) else "All agents")


@route(commands.WatchlistUse)
def _use_watchlist(navigator: Navigator, command: commands.WatchlistUse) -> None:
    watchlists = navigator.client.port.groups.watchlists()
    if command.watchlist not in (None, *watchlists):
        raise Failure(
            "not_found", f"There is no watchlist {command.watchlist!r:.80}.", "See :watchlist list."
        )
    navigator.client.watchlist = watchlists.get(command.watchlist or "")
    navigator.show_terminals()


@route(commands.Compose)
def _compose(navigator: Navigator, _: Command) -> None:
    if agent := navigator.client.selected:
        navigator.open(Composer(navigator.client, agent))
    else:
        navigator.announce("There is no agent to write to. Press n to start one.")


def _viewed(navigator: Navigator) -> str:
    if navigator.client.selected_id is None:
        raise Failure("not_found", "There is no agent yet.", "Press n to start one.")
    return navigator.client.selected_id


@route(commands.FileEdit)
def _edit_file(navigator: Navigator, command: commands.FileEdit) -> None:
    async def edit() -> None:
        try:
            navigator.open(await editor_for(navigator.client, command.path, None))
        except Failure as failure:
            navigator.announce(str(failure))

    navigator.client.opening = asyncio.create_task(edit())


@route(commands.QuitSession)
def _quit_session(navigator: Navigator, _: Command) -> None:
    client = navigator.client
    kill = SessionKill(client.port.session.session_id)
    if names := [
        f"@{agent.view.name}" for agent in client.agents if agent.view.is_running and not agent.view.host
    ]:
        loss = f"This cuts short the work of {', '.join(names[:20])}. Conversations and queued messages stay."
        navigator.open(Confirm(client, "Stop the session?", loss, lambda: navigator.run(kill)))
    else:
        navigator.run(kill)


@route(commands.ShowAgentMenu)
def _agent_menu(navigator: Navigator, _: Command) -> None:
    client = navigator.client
    below = navigator.dialog
    chosen = below.chosen_agents if below else [_viewed(navigator)]
    if below and not chosen:  # the viewed agent is out of sight, so it cannot be the one that is meant
        below.say("No agent is highlighted here.")
        return
    back = partial(Overview, client, below.agent_here) if isinstance(below, Overview) else None
    navigator.open(AgentMenu(client, chosen, back))


def resume_viewed(navigator: Navigator) -> None:
    if agent := navigator.client.selected:
        navigator.execute(AgentResume(agent.view.id))


def delete_viewed(navigator: Navigator) -> None:
    if (agent := navigator.client.selected) and agent.view.lifecycle is not Lifecycle.LIVE:
        loss = loss_by_deleting([agent])
        delete = AgentDelete(agent.view.id)
        navigator.open(
            Confirm(navigator.client, f"Delete @{agent.view.name}?", loss, lambda: navigator.run(delete))
        )


ROUTES |= {
    commands.New: lambda navigator, _: navigator.open(NewAgent(navigator.client)),
    commands.AgentNew: lambda navigator, _: navigator.open(NewAgent(navigator.client)),
    commands.PickAgent: lambda navigator, _: navigator.open(Picker(navigator.client)),
    commands.PickAgentAll: lambda navigator, _: navigator.open(Picker(navigator.client, offers_all=True)),
    commands.AgentSuspend: lambda navigator, command: navigator.execute(
        AgentMode(command.agent, "suspended")
    ),
    commands.AgentAuto: lambda navigator, command: navigator.execute(AgentMode(command.agent, "auto")),
    commands.ShowOverview: lambda navigator, _: navigator.open(Overview(navigator.client)),
    commands.ShowSummary: lambda navigator, _: navigator.open(SummaryScreen(navigator.client)),
    commands.ShowTimeline: lambda navigator, command: navigator.open(
        Timeline(navigator.client, command.agent or _viewed(navigator))
    ),
    commands.ShowGit: lambda navigator, _: navigator.open(GitScreen(navigator.client, _viewed(navigator))),
    commands.ShowRivals: lambda navigator, _: navigator.open(
        RivalsScreen(navigator.client, _viewed(navigator))
    ),
    commands.ReviewWith: lambda navigator, _: navigator.open(
        ReviewWith(navigator.client, _viewed(navigator))
    ),
    commands.ShowFiles: lambda navigator, _: navigator.open(
        FilesScreen(navigator.client, _viewed(navigator))
    ),
    commands.ShowLibrary: lambda navigator, _: navigator.open(LibraryScreen(navigator.client)),
    commands.ShowRuns: lambda navigator, _: navigator.open(RunsScreen(navigator.client)),
    commands.ShowAutomations: lambda navigator, _: navigator.open(AutomationsScreen(navigator.client)),
    commands.ShowSettings: lambda navigator, _: navigator.open(SettingsScreen(navigator.client)),
    commands.ShowPalette: lambda navigator, _: navigator.open(PaletteScreen(navigator.client, navigator.run)),
    commands.ShowUsage: lambda navigator, _: navigator.open(UsageScreen(navigator.client)),
    commands.SearchHistory: lambda navigator, _: navigator.open(SearchScreen(navigator.client, Search(()))),
    Search: lambda navigator, command: navigator.open(SearchScreen(navigator.client, command)),
    AgentTimeline: lambda navigator, command: navigator.open(
        Timeline(navigator.client, command.agent, command.around)
    ),
    commands.ShowTree: lambda navigator, _: navigator.open(
        Reader(navigator.client, "Who spawned whom", family_tree(navigator.client))
    ),
    commands.NextAgent: lambda navigator, _: _step(navigator, 1),
    commands.PreviousAgent: lambda navigator, _: _step(navigator, -1),
    commands.LastAgent: lambda navigator, _: navigator.view(navigator.client.previous_id),
    commands.ShowInbox: lambda navigator, _: navigator.open(InboxScreen(navigator.client)),
    commands.ShowRules: lambda navigator, _: navigator.open(RulesScreen(navigator.client)),
    commands.ToggleSidebar: lambda navigator, _: navigator.main.toggle_sidebar(),
    commands.ShowCommandLine: lambda navigator, _: navigator.open(
        CommandLine(navigator.client, navigator.run)
    ),
    commands.Help: lambda navigator, _: navigator.open(
        Reader(navigator.client, "Help", help_text(navigator.client))
    ),
    commands.Detach: lambda navigator, _: navigator.app.exit(),
}
