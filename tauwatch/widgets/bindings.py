"""The keys that need no prefix, as Textual's bindings."""

from textual.binding import Binding, BindingType

from tauwatch.config.keymap import SHORTCUTS

BARE_BINDINGS: list[BindingType] = [
    Binding(key, f"app.command({shortcut.command!r})") for shortcut in SHORTCUTS for key in shortcut.bare
]
