"""The Textual App of one attached client: its theme, its key actions, and when it redraws."""

import asyncio
import contextlib
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.driver import Driver
from textual.theme import Theme

import tauwatch.navigation.pane_routes  # noqa: F401 (registers its routes)
from tauwatch.common.errors import Failure
from tauwatch.navigation import routes
from tauwatch.navigation.navigator import Navigator
from tauwatch.screens.main import MainScreen
from tauwatch.widgets.alerts import TerminalAlerts
from tauwatch.widgets.client import Client
from tauwatch.widgets.news import read_news

_AGES_EVERY = 20  # seconds
_TO_READ_NEWS = 60
# Of two equal rules the later wins, so those that screens share come first.
_STYLESHEETS = sorted(
    Path(__file__).with_name("screens").glob("*.tcss"),
    key=lambda path: (path.stem != "dialog", path.stem not in ("list_screen", "action_screen"), path),
)

# Only the terminal's own colours, so that it suits a light one and a dark one alike.
_NATIVE = Theme(
    name="native",
    ansi=True,
    primary="ansi_cyan",
    accent="ansi_cyan",
    secondary="ansi_blue",
    warning="ansi_magenta",
    error="ansi_red",
    success="ansi_green",
    foreground="ansi_default",
    background="ansi_default",
    surface="ansi_default",
    panel="ansi_default",
    boost="ansi_default",
    variables={"ansi-background": "ansi_default", "ansi-foreground": "ansi_default"},
)


class TauwatchApp(App[None], inherit_bindings=False):
    """One client's user interface. A session runs one for each attached terminal."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS_PATH: ClassVar = [*_STYLESHEETS]

    def __init__(self, client: Client, driver: type[Driver]) -> None:
        super().__init__(driver_class=driver, ansi_color=True)
        self.register_theme(_NATIVE)
        self.theme = _NATIVE.name
        self.animation_level = "none"
        self.client = client
        self._alerts = TerminalAlerts(client)
        self._following = contextlib.ExitStack()
        self._colours = client.port.settings.look.theme
        client.outer.set_mouse(client.port.settings.terminal.mouse)
        client.reload()

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"rule": "ansi_bright_black"}

    def get_default_screen(self) -> MainScreen:
        self.navigator = Navigator(self, self.client)
        self.client.announce = self.navigator.main.status_bar.announce
        return self.navigator.main

    def on_mount(self) -> None:
        self._following.callback(self.client.port.subscribe(self._redraw))
        self._following.callback(self.client.port.inbox.subscribe_alerts(self._alerts))
        self._alerts.show_count()
        self.set_interval(_AGES_EVERY, self._redraw)
        self.client.announce(self.client.first_notice)
        if self.client.port.caller.inbox_only:
            self.action_command("inbox")
        elif self.client.is_back:
            self.client.opening = asyncio.create_task(self._begin_with_summary())
        else:
            self._begin()

    def _begin(self) -> None:
        if not (self.client.agents or self.client.port.agents.hosts()):
            self.action_command("new")

    async def _begin_with_summary(self) -> None:
        if (await read_news(self.client)).is_empty:
            self._begin()
        else:
            self.action_command("summary")

    def welcome_back(self) -> None:
        """Point to the summary. It does not open by itself, since the user may be typing to an agent."""

        async def announce() -> None:
            if not (news := await read_news(self.client)).is_empty:
                key = self.client.key_for("summary")
                self.navigator.main.status_bar.announce(f"{key} for what you missed: {news}", _TO_READ_NEWS)

        self.run_worker(announce())

    def release(self) -> None:
        """Stop following the session, however the App ended."""
        self.client.seat.leave()
        self._following.close()

    def _redraw(self) -> None:
        if self.is_running and self.screen_stack:
            self.client.reload()
            if self._colours != (theme := self.client.port.settings.look.theme):
                self._colours = theme
                self.screen.refresh()
            self.client.outer.set_mouse(self.client.port.settings.terminal.mouse)
            self.navigator.main.redraw()
            self._alerts.show_count()
            if (dialog := self.navigator.dialog) and dialog.is_mounted:
                dialog.redraw()

    def action_command(self, words: str) -> None:
        try:
            self.navigator.run(self.client.parse_command(words))
        except Failure as failure:  # it needs an agent, and there is none
            self.navigator.announce(str(failure))

    def action_resume_viewed(self) -> None:
        routes.resume_viewed(self.navigator)

    def action_resume_all(self) -> None:
        if not ((agent := self.client.selected) and agent.view.host):
            self.action_command("agent resume --all")

    def action_delete_viewed(self) -> None:
        routes.delete_viewed(self.navigator)
