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

# Those for agents and scripts, and those that only a shell can run.
_LEFT_OUT = (
    *("completion", "demo", "mcp", "notify", "status", "session kill", "session start", "session restart"),
    *("agent input", "agent new", "agent wait", "agent watch", "file draft", "run commit", "run finish"),
)
# The words that people look for, where a command has others.
_OTHER_WORDS = {
    "agent-menu": "kill stop remove close interrupt rename restart sleep fork finish discard delete",
    "agent delete": "kill remove",
    "agent interrupt": "stop cancel",
    "agent finish": "land merge",
    "quit-session": "exit",
    "detach": "exit leave",
    "summary": "news night absence",
}


def _is_left_out(words: str) -> bool:
    return any(f"{words} ".startswith(f"{each} ") for each in _LEFT_OUT)


class PaletteRow(NamedTuple):
    line: str
    key: str
    summary: str
    is_whole: bool  # it can run as it stands, and takes nobody by surprise

    @property
    def searchable(self) -> str:
        return f"{self.names} {self.summary}".lower()

    @property
    def names(self) -> str:
        return f"{self.line.replace('-', ' ')} {self.line} {_OTHER_WORDS.get(self.line, '')}"


def _draw(entry: PaletteRow, width: int) -> Text:
    return Text.assemble(
        (set_cell_size(entry.key, 5), "bold cyan"), f"{one_line(entry.line):<20} ", (entry.summary, "dim")
    )


def _begin_words(words: list[str], text: str) -> bool:
    return all(fuzzy.begins_word(word, text) for word in words)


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
            if not _is_left_out(words):
                self._entries.setdefault(words, PaletteRow(words, "", command.summary(), is_whole))

    def matching(self, words: list[str]) -> list[PaletteRow]:
        found = [each for each in self._entries.values() if fuzzy.has_all(words, each.searchable)]
        found = [each for each in found if _begin_words(words, each.searchable)] or found
        return sorted(
            found, key=lambda each: (each.line.split() != words, not _begin_words(words, each.names))
        )

    async def choose(self, row: PaletteRow) -> None:
        if row.is_whole:
            self.action_close()
            await self.run_action(f"app.command({row.line!r})")
        else:
            self.app.switch_screen(CommandLine(self.client, self._run, f"{row.line} "))
