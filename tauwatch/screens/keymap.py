"""Which key runs which command."""

from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import format_key

from tauwatch.protocol.commands import TABLE


class Shortcut(NamedTuple):
    command: str
    after_prefix: tuple[str, ...]
    bare: tuple[str, ...] = ()  # where no terminal has the keyboard
    repeats: bool = False

    @property
    def label(self) -> str:
        return format_key(self.after_prefix[0])

    @property
    def meaning(self) -> str:
        return TABLE[self.command].summary().rstrip(".")


SHORTCUTS = (
    Shortcut("pick-agent", ("b", "ctrl+b"), ("ctrl+b",)),
    Shortcut("previous-agent", ("h",), ("ctrl+h",), repeats=True),
    Shortcut("next-agent", ("l",), ("ctrl+l",), repeats=True),
    Shortcut("urgent-agent", ("a",)),
    Shortcut("last-agent", ("tab",)),
    Shortcut("new", ("n",), ("n",)),
    Shortcut("compose", ("m",), ("m",)),
    Shortcut("inbox", ("i",), ("i",)),
    Shortcut("toggle-sidebar", ("e",)),
    Shortcut("command-line", ("colon",), ("colon",)),
    Shortcut("help", ("question_mark",), ("question_mark",)),
    Shortcut("detach", ("d",)),
)

AFTER_PREFIX = {key: shortcut for shortcut in SHORTCUTS for key in shortcut.after_prefix}
BARE_BINDINGS: list[BindingType] = [
    Binding(key, f"app.command({shortcut.command!r})") for shortcut in SHORTCUTS for key in shortcut.bare
]
