"""The main screen: the sidebar, the terminals and the status bar."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from tauwatch.widgets import agent_frame, measures
from tauwatch.widgets.bindings import BARE_BINDINGS
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import Line, key_hints
from tauwatch.widgets.row_list import RowList
from tauwatch.widgets.sidebar import Sidebar
from tauwatch.widgets.status_bar import StatusBar
from tauwatch.widgets.terminal import scrollback_line
from tauwatch.widgets.terminal.tiles import Tiles
from tauwatch.widgets.watch_rows import WatchRowList


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *BARE_BINDINGS,
        Binding("r", "app.resume_viewed"),
        Binding("R", "app.resume_all"),
        Binding("D", "app.delete_viewed"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__()
        self._client = client
        self._sidebar_wanted: bool | None = None  # None leaves it to the width
        self.tiles = Tiles(client, self.redraw)
        self.status_bar = StatusBar(client)
        self._sidebar = Sidebar(client)
        self._rule = Line(self._footer)
        self.rows = WatchRowList(client)
        self._side = Vertical(self._sidebar, id="side")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._side
            yield Vertical(self.tiles, self._rule, self.rows, id="terminals")
        yield self.status_bar

    def _footer(self, width: int) -> Text:
        agent = self._client.selected
        view = self.tiles.current
        if self.rows.has_focus:
            return Text.assemble(("─ ", "dim"), key_hints(("Enter", "open"), ("Esc", "back"), ("↑↓", "move")))
        if view and view.scrollback:
            return scrollback_line.describe(
                view.scrollback, view.copy_mode, self._client.key_for("copy-mode"), width
            )
        return agent_frame.footer(agent, bool(view and view.is_misfit), width) if agent else Text()

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if not self.tiles.is_attached:
            return
        wide = self.app.size.width >= measures.ROOM_FOR_SIDEBAR and not self._client.is_zoomed
        self._side.styles.width = measures.sidebar_width(self.app.size.width)
        self._side.display = wide if self._sidebar_wanted is None else self._sidebar_wanted
        self.rows.redraw()
        self.tiles.has_keyboard = not self.rows.has_focus
        self.tiles.redraw()
        self.note_sight()
        self._sidebar.redraw()
        self._rule.redraw()
        self.status_bar.broadcast = [
            each for each, view in self.tiles.views.items() if view in self.tiles.keyboard
        ]
        self.status_bar.redraw()
        self._client.moved()

    def note_sight(self) -> None:
        """Note which agents the user can see, and mark their Inbox items as seen."""
        client = self._client
        client.in_sight = self.tiles.places if self.is_active else ()
        if client.has_focus:
            client.port.inbox.mark_seen(client.in_sight)

    def on_screen_suspend(self) -> None:
        self._client.in_sight = ()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_descendant_blur(self) -> None:
        self.redraw()

    def toggle_sidebar(self) -> None:
        self._sidebar_wanted = not self._side.display
        self.redraw()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.rows.action_leave()
        self._client.select(event.key and event.key.split()[0])  # a subagent's row opens its agent
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        if (view := self.tiles.current) and view.copy_mode and not self.rows.has_focus:
            view.copy_key(event.character or event.key)
            event.stop()
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        if (view := self.tiles.current) and view.copy_mode:
            view.copy_mode.paste(event.text)
            view.redraw()
