"""The command table: every command's declaration, by its words.

The CLI, the `:` line, key bindings and the socket all derive from it.
"""

import functools
import importlib
from collections.abc import Iterable

from tauwatch.protocol.commands.base import Command

# In the order of the help. Beside each module are its first words, if it is worth loading alone.
_MODULES = {
    "sessions": ("session", "mcp"),
    "overview": ("ls", "session", "status"),
    "tasks": ("task", "agent"),
    "agents": ("agent", "status"),
    "conversations": ("agent", "conversation"),
    "messages": ("send", "message"),
    "requests": ("ask", "reply", "request"),
    "graph": (),
    "teams": (),
    "watchlists": (),
    "inbox": ("inbox", "notify"),
    "rules": (),
    "worktrees": (),
    "git": (),
    "files": (),
    "library": (),
    "runs": ("run",),
    "automations": ("automation", "schedule"),
    "reports": ("session", "agent"),
    "machines": (),
    "setup": ("config", "doctor", "completion"),
    "screens": (),
    "panes": (),
}


def _load(modules: Iterable[str]) -> dict[str, type[Command]]:
    return {
        command.words(): command
        for module in modules
        for command in vars(importlib.import_module(f"{__name__}.{module}")).values()
        if isinstance(command, type) and issubclass(command, Command)
        if command.words() != command.__qualname__  # a base class has no words of its own
    }


@functools.cache
def table(first_word: str = "") -> dict[str, type[Command]]:
    """Commands by their words: at least those that start with `first_word`.

    Loading them all would slow every call.
    """
    return _load([module for module, words in _MODULES.items() if first_word in words] or _MODULES)


def group_summaries() -> dict[str, str]:
    """The help for each first word that several commands share, from the modules' `GROUPS`."""
    modules = (importlib.import_module(f"{__name__}.{module}") for module in _MODULES)
    return {word: text for module in modules for word, text in getattr(module, "GROUPS", {}).items()}


TABLE: dict[str, type[Command]]


def __getattr__(name: str) -> dict[str, type[Command]]:
    if name != "TABLE":
        raise AttributeError(name)
    return table()
