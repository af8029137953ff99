"""The base of dialogs that narrow a list as you type."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter
from tauwatch.widgets.row_list import RowList

T = TypeVar("T")


class Finder(Dialog, Generic[T]):
    """A query field above a list. A subclass says which rows match, and what choosing one does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)"),
        Binding("up,ctrl+p", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]
    heading = placeholder = verb = ""
    empty = "Nothing matches."

    def __init__(self, client: Client, draw: Callable[[T, int], Text], key: Callable[[T], str]) -> None:
        super().__init__(client)
        self._key = key
        self._query = Field(placeholder=self.placeholder, max_length=200)
        self._found = RowList[T](draw, key, focusable=False)

    @abstractmethod
    def matching(self, words: list[str]) -> list[T]: ...

    @abstractmethod
    async def choose(self, row: T) -> None: ...

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = self.heading
            yield from (self._query, self._found, Static(classes="notice"))
            yield KeyFooter(("Enter", self.verb), ("Esc", "back"), ("↑↓", "move"))

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        found = self.matching(self._query.value.lower().split())
        self._found.show(found, at=self._key(found[0]) if found else None, empty=self.empty)

    def action_move(self, rows: int) -> None:
        self._found.action_move(rows)

    async def on_input_submitted(self) -> None:
        await self.on_row_list_chosen()

    async def on_row_list_chosen(self) -> None:
        if (row := self._found.current) is not None:
            await self.choose(row)
