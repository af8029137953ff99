"""The dialog that lists the keys which may follow the prefix."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.help_text import key_table


class KeyHints(Dialog):
    """The list of keys, shown when the prefix is followed by a pause. The next key closes it."""

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(f"{self.client.prefix} then")
            yield Static(key_table(self.client))
