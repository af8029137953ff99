"""The sidebar, the viewed agent's terminal and the status bar."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Static

from tauwatch.screens.keymap import BARE_BINDINGS
from tauwatch.widgets import agent_frame
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import Line
from tauwatch.widgets.sidebar import Sidebar
from tauwatch.widgets.status_bar import StatusBar
from tauwatch.widgets.terminal_view import TerminalView

_ROOM_FOR_SIDEBAR = 76


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *BARE_BINDINGS,
        Binding("r", "app.resume_viewed"),
        Binding("D", "app.delete_viewed"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__()
        self._client = client
        self._sidebar_wanted: bool | None = None  # None leaves it to the width
        self.view, self.status_bar, self._sidebar = TerminalView(client), StatusBar(client), Sidebar(client)

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="side"):
                yield Line(lambda _: Text(" AGENTS", "dim"))
                yield self._sidebar
            with Vertical(id="stage"):
                yield Line(self._header)
                yield self.view
                yield Static(id="vacancy")
                yield Line(self._footer)
        yield self.status_bar

    def _header(self, width: int) -> Text:
        agent = self._client.selected
        return agent_frame.header(self._client, agent, width) if agent else Text()

    def _footer(self, width: int) -> Text:
        agent = self._client.selected
        return agent_frame.footer(agent, self.view.is_misfit, width) if agent else Text()

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        client = self._client
        wide = self.app.size.width >= _ROOM_FOR_SIDEBAR
        self.query_one("#side").display = wide if self._sidebar_wanted is None else self._sidebar_wanted
        pane = client.port.pane(client.selected_id or "")
        self.view.show(pane)
        self.view.display = pane is not None
        vacancy = self.query_one("#vacancy", Static)
        vacancy.display = pane is None
        if pane is None:
            state, key, action = ("This agent is not running", "r", "resume it")
            if client.selected is None:
                state, key, action = ("No agents yet", "n", "start one")
            vacancy.update(Text.assemble((state, "bold"), "\n\nPress ", (key, "bold cyan"), f" to {action}."))
        self._sidebar.redraw()
        self.on_terminal_view_fitted()

    def on_terminal_view_fitted(self) -> None:
        for line in self.query(Line):
            line.redraw()

    def toggle_sidebar(self) -> None:
        self._sidebar_wanted = not self.query_one("#side").display
        self.redraw()

    def on_row_list_chosen(self) -> None:
        if not isinstance(row := self._sidebar.current, str | None):
            self._client.select(row.view.id)
            self.redraw()
