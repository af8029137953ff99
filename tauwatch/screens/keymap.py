"""Which key runs which command."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

from tauwatch.protocol.commands import TABLE


class Shortcut(NamedTuple):
    command: str
    after_prefix: tuple[str, ...]
    bare: tuple[str, ...] = ()  # where no terminal has the keyboard
    repeats: bool = False
    label: str = ""  # where the first key's name will not do

    @property
    def meaning(self) -> str:
        return TABLE[self.command.split()[0]].summary().rstrip(".")


_WAYS = ("left", "right", "up", "down")
SHORTCUTS = (
    Shortcut("pick-agent", ("b", "ctrl+b"), ("ctrl+b",)),
    Shortcut("previous-agent", ("h",), ("ctrl+h",), repeats=True),
    Shortcut("next-agent", ("l",), ("ctrl+l",), repeats=True),
    Shortcut("urgent-agent", ("a",)),
    Shortcut("last-agent", ("tab",), label="Tab"),
    Shortcut("new", ("n",), ("n",)),
    Shortcut("compose", ("m",), ("m",)),
    Shortcut("inbox", ("i",), ("i",)),
    Shortcut("overview", ("o",), ("o",)),
    Shortcut("git", ("g",), ("g",)),
    Shortcut("files", ("f",), ("f",)),
    Shortcut("library", ("L",)),
    Shortcut("runs", ("r",)),
    Shortcut("automations", ("A",)),
    Shortcut("timeline", ("t",)),
    Shortcut("usage", ("u",)),
    Shortcut("search-history", ("S",)),
    Shortcut("watch-rows", ("w",)),
    Shortcut("next-watchlist", ("W",)),
    Shortcut("command-line", ("colon",), ("colon",)),
    Shortcut("help", ("question_mark",), ("question_mark",)),
    Shortcut("detach", ("d",)),
    Shortcut("copy-mode", ("left_square_bracket",)),
    Shortcut("page-back", ("pageup",), label="PgUp"),
    Shortcut("find", ("slash",)),
    Shortcut("paste", ("right_square_bracket",)),
    Shortcut("split-right", ("v",)),
    Shortcut("split-down", ("s",)),
    Shortcut("close-pane", ("x",)),
    Shortcut("zoom", ("z",)),
    *(Shortcut(f"focus-pane {way}", (way,), repeats=True, label="←→↑↓") for way in _WAYS),
    *(Shortcut(f"resize-pane {way}", (f"ctrl+{way}",), repeats=True, label="^←→") for way in _WAYS),
    Shortcut("broadcast", ("y",)),
    Shortcut("broadcast-all", ("Y",)),
    Shortcut("toggle-sidebar", ("e",)),
)

AFTER_PREFIX = {key: shortcut for shortcut in SHORTCUTS for key in shortcut.after_prefix}
BARE_BINDINGS: list[BindingType] = [
    Binding(key, f"app.command({shortcut.command!r})") for shortcut in SHORTCUTS for key in shortcut.bare
]
