"""The base of full screens that are a list about agents, with a title and a `/` filter."""

from abc import abstractmethod
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tauwatch.protocol import roles
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.bindings import BARE_BINDINGS
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import Line
from tauwatch.widgets.row_list import RowList

T = TypeVar("T")


class ListScreen(Dialog, Generic[T]):
    """A list in which Enter goes to a row's agent, and `m` writes to it."""

    AUTO_FOCUS = "RowList"
    BINDINGS: ClassVar[list[BindingType]] = [
        *BARE_BINDINGS,
        Binding("m", "write"),
        Binding("slash", "filter"),
        Binding("q", "close"),
    ]

    def __init__(self, client: Client, rows: RowList[T]) -> None:
        super().__init__(client)
        self.rows = rows
        self._filter = Field(placeholder="filter")

    @abstractmethod
    def heading(self, width: int) -> Text: ...

    @abstractmethod
    def agent_of(self, row: T) -> str: ...

    @property
    def chosen_agents(self) -> list[str]:
        row = self.rows.current
        return [self.agent_of(row)] if row and self.client.agent(self.agent_of(row)) else []

    @property
    def wanted(self) -> str:
        return self._filter.value.lower()

    def compose(self) -> ComposeResult:
        self._filter.display = False
        yield Line(self.heading, id="title")
        yield self._filter

    def redraw(self) -> None:
        for line in self.query(Line):
            line.redraw()

    def on_mount(self) -> None:
        self.redraw()

    def action_filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    def on_input_changed(self, event: Field.Changed) -> None:
        if event.input is self._filter:
            self.rows.drop_stale()
            self.redraw()

    @on(Field.Submitted)
    def _leave_filter(self, event: Field.Submitted) -> None:
        if event.input is self._filter:
            self.rows.focus()

    def action_close(self) -> None:
        if self._filter.display:
            self._filter.value = ""
            self._filter.display = False
            self.rows.focus()
        elif self.client.port.caller.inbox_only:
            self.app.exit()
        else:
            super().action_close()

    def on_row_list_chosen(self) -> None:
        if (row := self.rows.current) and not self.client.port.caller.inbox_only:
            self.client.select(self.agent_of(row))
            super().action_close()

    async def action_write(self) -> None:
        if self.client.port.caller.inbox_only:
            self.say(str(roles.inbox_only()))
        elif row := self.rows.current:
            self.client.select(self.agent_of(row))
            if self.client.selected_id == self.agent_of(row):
                await self.run_action("app.command('compose')")
            else:
                self.say("There is no agent to write to about that.")
