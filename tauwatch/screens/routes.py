"""What each command does to one client's screens."""

from collections.abc import Callable

from rich.text import Text
from textual.app import App

from tauwatch.protocol.commands import screens as commands
from tauwatch.protocol.commands.agents import AgentDelete, AgentResume, AgentSpawn, AgentWait
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.sessions import SessionKill
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.presenting import present
from tauwatch.protocol.results import AgentView, DeliveryView, InputState, Lifecycle
from tauwatch.protocol.texts import inert
from tauwatch.screens.command_line import CommandLine
from tauwatch.screens.compose import Composer
from tauwatch.screens.confirm import Confirm
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.help import help_text
from tauwatch.screens.inbox import InboxScreen
from tauwatch.screens.main import MainScreen
from tauwatch.screens.new_agent import NewAgent
from tauwatch.screens.picker import Picker
from tauwatch.screens.reader import Reader
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.terminal_view import TerminalView

_LONGEST_OUTPUT = 500  # lines


class Stage:
    """One client's main screen, and the dialog in front of it."""

    def __init__(self, app: App[None], client: Client) -> None:
        self.app, self.client, self.main = app, client, MainScreen(client)

    @property
    def dialog(self) -> Dialog | None:
        return self.app.screen if isinstance(self.app.screen, Dialog) else None

    @property
    def keyboard_view(self) -> TerminalView | None:
        """The terminal that keys go to, if any."""
        view = self.main.view
        return view if view.takes_keys and self.app.screen is self.main else None

    def view_at(self, x: int, y: int) -> TerminalView | None:
        return self.main.view if self.main.view.area.contains(x, y) else None

    def open(self, dialog: Dialog) -> None:
        if self.dialog:
            self.app.switch_screen(dialog)
        else:
            self.app.push_screen(dialog)

    def close(self) -> None:
        if self.dialog:
            self.app.pop_screen()

    def view(self, agent_id: str | None) -> None:
        self.client.select(agent_id)
        self.close()
        self.main.redraw()

    def announce(self, notice: str) -> None:
        self.close()
        self.main.status_bar.announce(notice)

    def run(self, command: Command) -> None:
        if route := _ROUTES.get(type(command)):
            self.client.reload()
            route(self)
        else:
            self.app.run_worker(self._execute(command))

    async def _execute(self, command: Command) -> None:
        status_bar, words = self.main.status_bar, command.words()
        status_bar.announce(f"{words}…", lasting=True)
        try:
            result = await self.client.port.execute(command)
        except Failure as failure:
            return status_bar.announce(str(failure))
        if command.only_looks and not isinstance(command, AgentWait):
            lines = inert(present(result)).rstrip().split("\n")[-_LONGEST_OUTPUT:]
            self.open(Reader(self.client, words, Text("\n".join(lines) or "Nothing.", tab_size=4)))
            return status_bar.announce("")
        if isinstance(command, AgentSpawn) and isinstance(result, AgentView):
            self.client.select(result.id)
            self.main.redraw()
        if isinstance(result, list) and isinstance(result[0], DeliveryView):
            return status_bar.announce("; ".join(f"@{each.agent} {labels.progress(each)}" for each in result))
        return status_bar.announce(f"{words}: done")


Route = Callable[[Stage], object]


def _step(stage: Stage, steps: int) -> None:
    ring = [agent.view.id for agent in stage.client.agents]
    if stage.client.selected_id in ring:
        stage.view(ring[(ring.index(stage.client.selected_id) + steps) % len(ring)])


def _urgent(stage: Stage) -> None:
    waiting = [entry.agent_id for entry in stage.client.port.inbox() if entry.agent_id]
    if waiting:
        stage.view(waiting[0])
    else:
        stage.announce("No agent needs you.")


def _compose(stage: Stage) -> None:
    if agent := stage.client.selected:
        stage.open(Composer(stage.client, agent))
    else:
        stage.announce("There is no agent to write to. Press n to start one.")


def _quit_session(stage: Stage) -> None:
    client, running = stage.client, (InputState.BUSY, InputState.ACTION_REQUIRED)
    kill = SessionKill(client.port.session.session_id)
    if names := [f"@{agent.view.name}" for agent in client.agents if agent.view.input.state in running]:
        loss = f"This cuts short the work of {', '.join(names[:20])}. Conversations and queued messages stay."
        stage.open(Confirm(client, "Stop the session?", loss, lambda: stage.run(kill)))
    else:
        stage.run(kill)


def resume_viewed(stage: Stage) -> None:
    if agent := stage.client.selected:
        stage.run(AgentResume(agent.view.id))


def delete_viewed(stage: Stage) -> None:
    if (agent := stage.client.selected) and agent.view.lifecycle is not Lifecycle.LIVE:
        loss = f"It cannot be resumed, and its {agent.queued} queued message(s) are cancelled. Files stay."
        delete = AgentDelete(agent.view.id)
        stage.open(Confirm(stage.client, f"Delete @{agent.view.name}?", loss, lambda: stage.run(delete)))


_ROUTES: dict[type[Command], Route] = {
    commands.New: lambda stage: stage.open(NewAgent(stage.client)),
    commands.AgentNew: lambda stage: stage.open(NewAgent(stage.client)),
    commands.PickAgent: lambda stage: stage.open(Picker(stage.client)),
    commands.NextAgent: lambda stage: _step(stage, 1),
    commands.PreviousAgent: lambda stage: _step(stage, -1),
    commands.LastAgent: lambda stage: stage.view(stage.client.previous_id),
    commands.UrgentAgent: _urgent,
    commands.Compose: _compose,
    commands.ShowInbox: lambda stage: stage.open(InboxScreen(stage.client)),
    commands.ToggleSidebar: lambda stage: stage.main.toggle_sidebar(),
    commands.CommandLine: lambda stage: stage.open(CommandLine(stage.client, stage.run)),
    commands.Help: lambda stage: stage.open(Reader(stage.client, "Help", help_text(stage.client))),
    commands.Detach: lambda stage: stage.app.exit(),
    commands.QuitSession: _quit_session,
}
