"""What the commands that open screens and move between agents do."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.navigation.navigator import ROUTES, Stage, route
from tauwatch.protocol.commands import screens as commands
from tauwatch.protocol.commands.agents import AgentDelete, AgentMode, AgentResume
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.reports import AgentTimeline, Search
from tauwatch.protocol.commands.sessions import SessionKill
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.screens.automations import AutomationsScreen
from tauwatch.screens.command_line import CommandLine
from tauwatch.screens.compose import Composer
from tauwatch.screens.confirm import Confirm
from tauwatch.screens.editor import editor_for
from tauwatch.screens.files import FilesScreen
from tauwatch.screens.git.screen import GitScreen
from tauwatch.screens.help import help_text
from tauwatch.screens.inbox import InboxScreen
from tauwatch.screens.library import LibraryScreen
from tauwatch.screens.new_agent import NewAgent
from tauwatch.screens.overview import Overview
from tauwatch.screens.palette import Palette
from tauwatch.screens.picker import Picker
from tauwatch.screens.reader import Reader
from tauwatch.screens.runs import RunsScreen
from tauwatch.screens.search import SearchScreen
from tauwatch.screens.settings import SettingsScreen
from tauwatch.screens.timeline import Timeline
from tauwatch.screens.usage import UsageScreen
from tauwatch.widgets.family_tree import family_tree


def _step(stage: Stage, steps: int) -> None:
    here = stage.client.selected_id
    ring = [agent.view.id for agent in stage.client.agents if agent.view.is_offered or agent.view.id == here]
    if here in ring:
        stage.view(ring[(ring.index(here) + steps) % len(ring)])


@route(commands.UrgentAgent)
def _urgent(stage: Stage, _: Command) -> None:
    if item := next(
        (
            each
            for each in stage.client.port.inbox.open_items()
            if stage.client.agent(each.agent_id) and each.is_news
        ),
        None,
    ):
        stage.view(item.agent_id)
    else:
        stage.announce("No agent needs you.")


@route(AgentResume)
def _resume(stage: Stage, command: AgentResume) -> None:
    agent = stage.client.agent(stage.client.port.agents.find(command.agent)) if command.agent else None
    if agent and agent.view.lifecycle is Lifecycle.LIVE:
        stage.execute(AgentMode(agent.view.id, "active"))
    else:
        stage.execute(command)


@route(commands.FocusRows)
def _focus_rows(stage: Stage, _: Command) -> None:
    stage.client.is_zoomed = False
    stage.show_terminals()
    if not stage.client.watched.rows:
        raise Failure("not_found", "There are no watch rows here.", "Add one with :graph add WATCHER TARGET.")
    stage.main.set_focus(stage.main.rows)


@route(commands.NextWatchlist)
def _next_watchlist(stage: Stage, _: Command) -> None:
    if not stage.client.port.groups.watchlists():
        raise Failure(
            "not_found", "There is no watchlist yet.", "Make one with :watchlist create LIST AGENTS."
        )
    stage.client.next_watchlist()
    stage.main.redraw()
    stage.announce(f"Watchlist {each.name}" if (each := stage.client.watchlist) else "All agents")


@route(commands.WatchlistUse)
def _use_watchlist(stage: Stage, command: commands.WatchlistUse) -> None:
    watchlists = stage.client.port.groups.watchlists()
    if command.watchlist not in (None, *watchlists):
        raise Failure(
            "not_found", f"There is no watchlist {command.watchlist!r:.80}.", "See :watchlist list."
        )
    stage.client.watchlist = watchlists.get(command.watchlist or "")
    stage.show_terminals()


@route(commands.Compose)
def _compose(stage: Stage, _: Command) -> None:
    if agent := stage.client.selected:
        stage.open(Composer(stage.client, agent))
    else:
        stage.announce("There is no agent to write to. Press n to start one.")


def _viewed(stage: Stage) -> str:
    if stage.client.selected_id is None:
        raise Failure("not_found", "There is no agent yet.", "Press n to start one.")
    return stage.client.selected_id


@route(commands.FileEdit)
def _edit_file(stage: Stage, command: commands.FileEdit) -> None:
    async def edit() -> None:
        try:
            stage.open(await editor_for(stage.client, command.path, None))
        except Failure as failure:
            stage.announce(str(failure))

    stage.client.opening = asyncio.create_task(edit())


@route(commands.QuitSession)
def _quit_session(stage: Stage, _: Command) -> None:
    client = stage.client
    kill = SessionKill(client.port.session.session_id)
    if names := [
        f"@{agent.view.name}" for agent in client.agents if agent.view.is_running and not agent.view.host
    ]:
        loss = f"This cuts short the work of {', '.join(names[:20])}. Conversations and queued messages stay."
        stage.open(Confirm(client, "Stop the session?", loss, lambda: stage.run(kill)))
    else:
        stage.run(kill)


def resume_viewed(stage: Stage) -> None:
    if agent := stage.client.selected:
        stage.execute(AgentResume(agent.view.id))


def delete_viewed(stage: Stage) -> None:
    if (agent := stage.client.selected) and agent.view.lifecycle is not Lifecycle.LIVE:
        loss = f"It cannot be resumed, and its {agent.queued} queued message(s) are cancelled. Files stay."
        delete = AgentDelete(agent.view.id)
        stage.open(Confirm(stage.client, f"Delete @{agent.view.name}?", loss, lambda: stage.run(delete)))


ROUTES |= {
    commands.New: lambda stage, _: stage.open(NewAgent(stage.client)),
    commands.AgentNew: lambda stage, _: stage.open(NewAgent(stage.client)),
    commands.PickAgent: lambda stage, _: stage.open(Picker(stage.client)),
    commands.PickAgentAll: lambda stage, _: stage.open(Picker(stage.client, offers_all=True)),
    commands.AgentSuspend: lambda stage, command: stage.execute(AgentMode(command.agent, "suspended")),
    commands.AgentAuto: lambda stage, command: stage.execute(AgentMode(command.agent, "auto")),
    commands.ShowOverview: lambda stage, _: stage.open(Overview(stage.client)),
    commands.ShowTimeline: lambda stage, command: stage.open(
        Timeline(stage.client, command.agent or _viewed(stage))
    ),
    commands.ShowGit: lambda stage, _: stage.open(GitScreen(stage.client, _viewed(stage))),
    commands.ShowFiles: lambda stage, _: stage.open(FilesScreen(stage.client, _viewed(stage))),
    commands.ShowLibrary: lambda stage, _: stage.open(LibraryScreen(stage.client)),
    commands.ShowRuns: lambda stage, _: stage.open(RunsScreen(stage.client)),
    commands.ShowAutomations: lambda stage, _: stage.open(AutomationsScreen(stage.client)),
    commands.ShowSettings: lambda stage, _: stage.open(SettingsScreen(stage.client)),
    commands.ShowPalette: lambda stage, _: stage.open(Palette(stage.client, stage.run)),
    commands.ShowUsage: lambda stage, _: stage.open(UsageScreen(stage.client)),
    commands.SearchHistory: lambda stage, _: stage.open(SearchScreen(stage.client, Search(()))),
    Search: lambda stage, command: stage.open(SearchScreen(stage.client, command)),
    AgentTimeline: lambda stage, command: stage.open(Timeline(stage.client, command.agent, command.around)),
    commands.ShowTree: lambda stage, _: stage.open(
        Reader(stage.client, "Who spawned whom", family_tree(stage.client))
    ),
    commands.NextAgent: lambda stage, _: _step(stage, 1),
    commands.PreviousAgent: lambda stage, _: _step(stage, -1),
    commands.LastAgent: lambda stage, _: stage.view(stage.client.previous_id),
    commands.ShowInbox: lambda stage, _: stage.open(InboxScreen(stage.client)),
    commands.ToggleSidebar: lambda stage, _: stage.main.toggle_sidebar(),
    commands.CommandLine: lambda stage, _: stage.open(CommandLine(stage.client, stage.run)),
    commands.Help: lambda stage, _: stage.open(Reader(stage.client, "Help", help_text(stage.client))),
    commands.Detach: lambda stage, _: stage.app.exit(),
}
