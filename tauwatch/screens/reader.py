"""The dialog that shows a long text to scroll through: help, or what a command printed."""

from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.bindings import BARE_BINDINGS
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter


class Reader(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        *BARE_BINDINGS,
        Binding("enter,q", "close"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
        Binding("space", "scroll(10)"),
    ]

    def __init__(self, client: Client, title: str, content: RenderableType) -> None:
        super().__init__(client)
        self._heading = title
        self._content = content

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(self._heading)
            yield VerticalScroll(Static(self._content))
            yield KeyFooter(("Esc", "close"), ("↑↓", "scroll"), (":", "command"))

    def on_resize(self) -> None:
        self.query_one(VerticalScroll).styles.max_height = max(self.size.height - 4, 1)

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)
