"""The command palette, which finds any command by a few words and shows its key."""

from collections.abc import Callable
from typing import NamedTuple

from rich.cells import set_cell_size
from rich.text import Text

from tauwatch.common import fuzzy
from tauwatch.common.texts import one_line
from tauwatch.config.keymap import label_of, shortcuts
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.parsing import fields
from tauwatch.screens.command_line import CommandLine
from tauwatch.screens.finder import Finder
from tauwatch.widgets.client import Client


class PaletteRow(NamedTuple):
    line: str
    key: str
    summary: str
    is_whole: bool  # it can run as it stands, and takes nobody by surprise

    @property
    def searchable(self) -> str:
        return f"{self.line} {self.summary}".lower()


def _draw(entry: PaletteRow, width: int) -> Text:
    return Text.assemble(
        (set_cell_size(entry.key, 5), "bold cyan"), f"{one_line(entry.line):<20} ", (entry.summary, "dim")
    )


def _begins_words(entry: PaletteRow, words: list[str]) -> bool:
    return all(fuzzy.begins_word(word, entry.searchable) for word in words)


class PaletteScreen(Finder[PaletteRow]):
    heading = "Commands"
    placeholder = "a few words"
    verb = "choose"

    def __init__(self, client: Client, run: Callable[[Command], None]) -> None:
        super().__init__(client, _draw, lambda entry: entry.line)
        self._run = run
        self._entries = {}
        for each in shortcuts(client.port.settings.keys.bindings):
            command = TABLE.get(each.command) or TABLE.get(each.command.split()[0])
            key = label_of(each.after_prefix[0]) if each.after_prefix else ""
            self._entries[each.command] = PaletteRow(
                each.command, key, command.summary() if command else "", True
            )
        for words, command in TABLE.items():
            is_harmless = command.only_looks or command.place is Place.SCREEN
            is_whole = is_harmless and not any(each.required for each in fields(command))
            self._entries.setdefault(words, PaletteRow(words, "", command.summary(), is_whole))

    def matching(self, words: list[str]) -> list[PaletteRow]:
        found = [each for each in self._entries.values() if fuzzy.has_all(words, each.searchable)]
        return sorted(found, key=lambda each: (each.line.split() != words, not _begins_words(each, words)))

    async def choose(self, row: PaletteRow) -> None:
        if row.is_whole:
            self.action_close()
            await self.run_action(f"app.command({row.line!r})")
        else:
            self.app.switch_screen(CommandLine(self.client, self._run, f"{row.line} "))
