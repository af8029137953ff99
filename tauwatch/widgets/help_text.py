"""The text of the help: keys, symbols and commands, all taken from their tables."""

from collections.abc import Iterable

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.config.keymap import Shortcut, label_of, shortcuts
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Place
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client


def _columns(pairs: Iterable[tuple[Text, str]]) -> Columns:
    cells = []
    for key, meaning in pairs:
        key.align("left", 4)
        cells.append(Text.assemble(key, " ", meaning))
    return Columns(cells, equal=True, column_first=True, padding=(0, 2))


def meaning_of(shortcut: Shortcut) -> str:
    command = TABLE.get(shortcut.command.split()[0] if shortcut.label else shortcut.command)
    is_brief = command and command.place is Place.SCREEN
    return command.summary().rstrip(".") if command and is_brief else one_line(shortcut.command, 30)


def key_table(client: Client) -> Columns:
    is_in_use = {
        "next-watchlist": bool(client.port.groups.watchlists()),
        "watch-rows": client.has_watch_rows,
    }
    bound = (
        each
        for each in shortcuts(client.port.settings.keys.bindings)
        if each.after_prefix and is_in_use.get(each.command, True)
    )
    keys = {each.label or label_of(each.after_prefix[0]): meaning_of(each) for each in bound}
    keys[client.prefix] = f"Send {client.prefix} to the agent"
    return _columns((Text(key, "bold cyan"), meaning) for key, meaning in keys.items())


def help_text(client: Client) -> RenderableType:
    commands = Table.grid(padding=(0, 2))
    for words, command in TABLE.items():
        commands.add_row(Text(words, "cyan", no_wrap=True), Text(command.summary()))
    return Group(
        Text.assemble(("Keys", "bold"), f"  Every key goes to the agent but {client.prefix}. After it:"),
        key_table(client),
        Text("\nSymbols", "bold"),
        _columns(labels.legend(client.port.settings)),
        Text.assemble(
            ("\nCommands", "bold"), f"  {client.key_for('palette')} finds one. Add --help to it for more."
        ),
        commands,
    )
