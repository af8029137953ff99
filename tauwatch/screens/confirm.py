"""The yes-or-no dialog that says what an action will lose."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter


class Confirm(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "proceed"), Binding("n", "close")]

    def __init__(self, client: Client, question: str, loss: str, proceed: Callable[[], object]) -> None:
        super().__init__(client)
        self._question = question
        self._loss = loss
        self._proceed = proceed

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(self._question)
            yield Static(Text(self._loss))
            yield KeyFooter(("y", "yes"), ("n", "no"))

    def action_proceed(self) -> None:
        self.action_close()
        self._proceed()
