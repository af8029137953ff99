"""Runs one client's commands, and opens and closes the dialog in front of its main screen."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from rich.console import RenderableType
from rich.text import Text
from textual.app import App

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.formatting.presenting import present
from tauwatch.formatting.reading import for_reading, stats_table
from tauwatch.formatting.sentences import sentence
from tauwatch.protocol import roles
from tauwatch.protocol.commands.agents import AgentSpawn, AgentWait
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.reports import SessionStats
from tauwatch.protocol.commands.requests import Ask
from tauwatch.protocol.commands.screens import Detach, ShowInbox
from tauwatch.protocol.commands.setup import Doctor
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.automations import AutomationView
from tauwatch.protocol.results.git import Done
from tauwatch.protocol.results.runs import RunView
from tauwatch.screens.confirm import Confirm
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.main import MainScreen
from tauwatch.screens.reader import Reader
from tauwatch.widgets.client import Client
from tauwatch.widgets.terminal.view import TerminalView

_LONGEST_OUTPUT = 500  # lines

Route = Callable[["Navigator", Any], object]
R = TypeVar("R", bound=Route)
ROUTES: dict[type[Command], Route] = {}


def route(command: type[Command]) -> Callable[[R], R]:
    """Register the function that carries out a command in the UI instead of in the runtime."""

    def register(function: R) -> R:
        ROUTES[command] = function
        return function

    return register


def _readable(command: Command, result: Any) -> RenderableType:
    if isinstance(command, SessionStats) and result.endswith("}\n"):  # unless it was too long
        return stats_table(result)
    if table := for_reading(result[-_LONGEST_OUTPUT:] if isinstance(result, list) else result):
        return table
    lines = safe_text(present(result)).rstrip().split("\n")[-_LONGEST_OUTPUT:]
    return Text("\n".join(lines) or "Nothing.", tab_size=4)


class Navigator:
    """What a command in the UI acts on: one client's main screen, and at most one dialog."""

    def __init__(self, app: App[None], client: Client) -> None:
        self.app = app
        self.client = client
        self.main = MainScreen(client)

    @property
    def dialog(self) -> Dialog | None:
        return self.app.screen if isinstance(self.app.screen, Dialog) else None

    @property
    def keyboard(self) -> list[TerminalView]:
        """The terminals that keys go to, if any."""
        return self.main.tiles.keyboard if self.app.screen is self.main else []

    def open(self, dialog: Dialog) -> None:
        if self.dialog:
            self.app.switch_screen(dialog)
        else:
            self.app.push_screen(dialog)

    def close(self) -> None:
        if self.dialog:
            self.app.pop_screen()

    def show_terminals(self) -> None:
        self.close()
        self.main.redraw()

    def view(self, agent_id: str | None) -> None:
        """Show this agent's terminal."""
        self.client.select(agent_id)
        self.main.rows.action_leave()
        self.show_terminals()

    def announce(self, notice: str) -> None:
        self.close()
        self.main.status_bar.announce(notice)

    def run(self, command: Command) -> None:
        """Carry out a command: by its route if it has one, and otherwise in the runtime."""
        if self.client.port.caller.inbox_only and not isinstance(command, ShowInbox | Detach):
            if self.dialog:
                self.dialog.say(str(roles.inbox_only()))
            return
        if type(command) not in ROUTES:
            self.execute(command)
            return
        self.client.reload()
        try:
            ROUTES[type(command)](self, command)
        except Failure as failure:
            self.announce(str(failure))

    def execute(self, command: Command) -> None:
        """Have the runtime carry out a command in the background, and show its result."""
        self.app.run_worker(self._execute(command))

    async def _execute(self, command: Command) -> None:
        status_bar = self.main.status_bar
        words = command.words()
        status_bar.announce(f"{words}…", None)
        if isinstance(command, Ask):
            command = replace(command, no_wait=True)  # a person has other things to do meanwhile
        if isinstance(command, SessionStats):
            command = command.as_json()
        try:
            result = await self.client.port.execute(command)
        except Failure as failure:
            if command.asks_first and failure.code == "unconfirmed":
                proceed = partial(self.execute, command.confirmed(failure.result))
                self.open(Confirm(self.client, "Go ahead?", failure.message, proceed))
                return status_bar.announce("")
            if not (isinstance(command, Doctor) and failure.result):
                return status_bar.announce(str(failure))
            result = msgspec.convert(failure.result, command.returns)
        if command.only_looks and not isinstance(command, AgentWait):
            self.open(Reader(self.client, words, _readable(command, result)))
            return status_bar.announce("")
        if isinstance(command, AgentSpawn) and isinstance(result, AgentView):
            self.client.select(result.id)
            self.main.redraw()
        if isinstance(result, RunView | AutomationView):
            key = self.client.key_for("runs" if isinstance(result, RunView) else "automations")
            return status_bar.announce(f"{result.run_id}: {result.state}. {key} shows it.")
        if isinstance(result, Done):
            return status_bar.announce(result.summary)
        if isinstance(command, Ask):
            return status_bar.announce("Asked. The reply will be in the Inbox.")
        if isinstance(command, AgentWait):
            return status_bar.announce(f"{command.agent} is {command.until}.")
        return status_bar.announce(sentence(command, result))
