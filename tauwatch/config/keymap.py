"""The default key bindings, and how a user's own are checked and laid over them."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

Bindings = Mapping[str, str | tuple[str, ...]]  # keys by command, as config.toml has them
_KEY = re.compile(
    r"(ctrl\+|alt\+)?(left|right|up|down|home|end|pageup|pagedown|[a-z])|tab|space|enter|f[1-9]|f1[0-2]|[!-~]"
)
_LABELS = {"pageup": "PgUp", "pagedown": "PgDn", "left": "←", "right": "→", "up": "↑", "down": "↓"}


class Shortcut(NamedTuple):
    """A command, and the keys that run it."""

    command: str
    after_prefix: tuple[str, ...]
    bare: tuple[str, ...] = ()  # where no terminal has the keyboard
    repeats: bool = False
    label: str = ""  # for a family of keys
    gives_way: bool = False  # to a user's binding, which may be older than this shortcut


def label_of(key: str) -> str:
    """A key as the UI shows it, such as `^b`, `M-x` or `PgUp`."""
    held, _, name = key.rpartition("+") if len(key) > 1 else ("", "", key)
    return {"ctrl": "^", "alt": "M-", "": ""}[held] + _LABELS.get(name, name.title() if name[1:] else name)


_DIRECTIONS = ("left", "right", "up", "down")
SHORTCUTS = (
    Shortcut("palette", ("p",)),  # first, since a small screen shows only the first few
    Shortcut("pick-agent", ("b", "ctrl+b"), ("ctrl+b",)),
    Shortcut("previous-agent", ("h",), ("ctrl+h",), repeats=True),
    Shortcut("next-agent", ("l",), ("ctrl+l",), repeats=True),
    Shortcut("urgent-agent", ("a",)),
    Shortcut("last-agent", ("tab",)),
    Shortcut("new", ("n",), ("n",)),
    Shortcut("compose", ("m",), ("m",)),
    Shortcut("inbox", ("i",), ("i",)),
    Shortcut("overview", ("o",), ("o",)),
    Shortcut("agent-menu", (".",), gives_way=True),
    Shortcut("summary", ("N",), gives_way=True),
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
    Shortcut("settings", (",",)),
    Shortcut("command-line", (":",), (":",)),
    Shortcut("help", ("?",), ("?",)),
    Shortcut("detach", ("d",)),
    Shortcut("copy-mode", ("[",)),
    Shortcut("page-back", ("pageup",)),
    Shortcut("find", ("/",)),
    Shortcut("paste", ("]",)),
    Shortcut("split-right", ("v",)),
    Shortcut("split-down", ("s",)),
    Shortcut("close-pane", ("x",)),
    Shortcut("zoom", ("z",)),
    *(Shortcut(f"focus-pane {side}", (side,), repeats=True, label="←→↑↓") for side in _DIRECTIONS),
    *(Shortcut(f"resize-pane {side}", (f"ctrl+{side}",), repeats=True, label="^←→") for side in _DIRECTIONS),
    Shortcut("broadcast", ("y",)),
    Shortcut("broadcast-all", ("Y",)),
    Shortcut("toggle-sidebar", ("e",)),
)


@functools.cache
def _check_command(line: str) -> None:
    from tauwatch.common.errors import Failure
    from tauwatch.protocol.commands import TABLE
    from tauwatch.protocol.parsing import HelpWanted, parse, words_of

    try:
        parse(words_of(line, "viewed"), TABLE, cwd="/")
    except (Failure, HelpWanted) as failure:
        raise ValueError(f"bindings: {line!r:.80} cannot be run. {str(failure).rstrip('.')}") from None


def shortcuts(bindings: Bindings) -> list[Shortcut]:
    """The default shortcuts, with the user's `bindings` applied."""
    found = {each.command: each for each in SHORTCUTS}
    for command, given in bindings.items():
        keys = tuple(filter(None, [given] if isinstance(given, str) else given))
        found[command] = found.get(command, Shortcut(command, ()))._replace(after_prefix=keys, label="")
    taken = {key for command in bindings for key in found[command].after_prefix}
    return [
        each._replace(after_prefix=())
        if each.gives_way and each.command not in bindings and taken.intersection(each.after_prefix)
        else each
        for each in found.values()
    ]


def check(bindings: Bindings, prefix: str) -> None:
    """Raise ValueError if `bindings` name an unknown key or command, or use one key twice."""
    owners: dict[str, str] = {}
    faults = [
        f"{prefix} is both the prefix and the key of {each.command}"
        for each in shortcuts(bindings)
        if prefix in each.after_prefix and each.command in bindings
    ]
    for command in bindings.keys() - {each.command for each in SHORTCUTS}:
        _check_command(command)
    for each in shortcuts(bindings):
        for key in each.after_prefix:
            if not _KEY.fullmatch(key) or key in ("ctrl+h", "ctrl+i", "ctrl+j", "ctrl+m"):
                faults.append(f"{key!r:.40} is no key; write a character, or as in ctrl+b, alt+x, tab or f5")
            elif owners.setdefault(key, each.command) != each.command:
                faults.append(f"{key} is the key of both {owners[key]} and {each.command}; rebind one")
    if faults:
        raise ValueError(f"bindings: {'; '.join(faults)}")
