"""Picks a saved prompt for the message composer."""

from collections.abc import Callable
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.protocol.commands.library import LibraryRead
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.library_results import EntryText, EntryView
from tauwatch.protocol.texts import one_line
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import KeyFooter
from tauwatch.widgets.row_list import RowList


def _row(prompt: EntryView, width: int) -> Text:
    tags = "".join(f" #{tag}" for tag in prompt.tags)
    name = prompt.entry.partition("/")[2]
    return Text.assemble(
        "★ " if prompt.starred else "  ",
        (name, "bold"),
        " ",
        (one_line(f"{tags} {prompt.description}"), "dim"),
    )


class PromptPicker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)"),
        Binding("up,ctrl+p", "move(-1)"),
    ]

    def __init__(self, client: Client, prompts: list[EntryView], back: Callable[[str], Dialog]) -> None:
        super().__init__(client)
        self._prompts, self._back = prompts, back
        self._query = Field(placeholder="a few words, or #tag", max_length=200)
        self._found = RowList[EntryView](_row, lambda prompt: prompt.entry, focusable=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = "Saved prompts"
            yield from (self._query, self._found, Static(classes="notice"))
            yield KeyFooter(("Enter", "insert"), ("Esc", "back"), ("↑↓", "move"))

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        wanted = self._query.value.lower().split()
        found = [
            each for each in self._prompts if all(word in _row(each, 0).plain.lower() for word in wanted)
        ]
        empty = (
            "Nothing matches." if self._prompts else f"None yet. {self.client.prefix} L opens the Library."
        )
        self._found.show(found, at=found[0].entry if found else None, empty=empty)

    def action_move(self, rows: int) -> None:
        self._found.action_move(rows)

    def action_close(self) -> None:
        self.app.switch_screen(self._back(""))

    async def on_input_submitted(self) -> None:
        await self.on_row_list_chosen()

    async def on_row_list_chosen(self) -> None:
        if prompt := self._found.current:
            try:
                saved = cast(EntryText, await self.client.port.execute(LibraryRead(prompt.entry)))
            except Failure as failure:
                return self.say(str(failure))
            self.app.switch_screen(self._back(saved.text.strip()))
        return None
