"""The dialog that picks a saved prompt for the message composer."""

from collections.abc import Callable
from typing import cast

from rich.text import Text

from tauwatch.common import fuzzy
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.library import LibraryRead
from tauwatch.protocol.results.library import EntryText, EntryView
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.finder import Finder
from tauwatch.widgets.client import Client


def _row(prompt: EntryView, width: int) -> Text:
    tags = "".join(f" #{tag}" for tag in prompt.tags)
    name = prompt.entry.partition("/")[2]
    return Text.assemble(
        "★ " if prompt.starred else "  ",
        (name, "bold"),
        " ",
        (one_line(f"{tags} {prompt.description}"), "dim"),
    )


class PromptPicker(Finder[EntryView]):
    heading = "Saved prompts"
    placeholder = "a few words, or #tag"
    verb = "insert"

    def __init__(self, client: Client, prompts: list[EntryView], back: Callable[[str], Dialog]) -> None:
        super().__init__(client, _row, lambda prompt: prompt.entry)
        self._prompts = prompts
        self._back = back
        if not prompts:
            self.empty = f"None yet. {client.key_for('library')} opens the Library."

    def matching(self, words: list[str]) -> list[EntryView]:
        return [each for each in self._prompts if fuzzy.has_all(words, _row(each, 0).plain.lower())]

    def action_close(self) -> None:
        self.app.switch_screen(self._back(""))

    async def choose(self, row: EntryView) -> None:
        try:
            saved = cast(EntryText, await self.client.port.execute(LibraryRead(row.entry)))
        except Failure as failure:
            self.say(str(failure))
        else:
            self.app.switch_screen(self._back(saved.text.strip()))
