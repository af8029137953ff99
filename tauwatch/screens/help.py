"""The keys, the symbols and the commands, all taken from their tables."""

from collections.abc import Iterable

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.keys import format_key
from textual.widgets import Static

from tauwatch.protocol.commands import TABLE
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.keymap import SHORTCUTS
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client


def _columns(pairs: Iterable[tuple[Text, str]]) -> Columns:
    cells = []
    for key, meaning in pairs:
        key.align("left", 4)
        cells.append(Text.assemble(key, " ", meaning))
    return Columns(cells, equal=True, column_first=True, padding=(0, 2))


def _keys(client: Client) -> Columns:
    keys = {each.label or format_key(each.after_prefix[0]): each.meaning for each in SHORTCUTS}
    keys[client.prefix] = f"Send {client.prefix} to the agent"
    return _columns((Text(key, "bold cyan"), meaning) for key, meaning in keys.items())


def help_text(client: Client) -> RenderableType:
    commands = Table.grid(padding=(0, 2))
    for words, command in TABLE.items():
        commands.add_row(Text(words, "cyan", no_wrap=True), Text(command.summary()))
    return Group(
        Text.assemble(("Keys", "bold"), f"  Every key goes to the agent but {client.prefix}. After it:"),
        _keys(client),
        Text("\nSymbols", "bold"),
        _columns(labels.legend(client.port.settings)),
        Text.assemble(("\nCommands", "bold"), "  Type them after :, and add --help for more."),
        commands,
    )


class KeyHints(Dialog):
    """Shown when the prefix is followed by a pause. The next key closes it."""

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(f"{self.client.prefix} then")
            yield Static(_keys(self.client))
