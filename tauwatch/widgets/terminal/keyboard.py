"""Sends one client's typing to the viewed terminal, or to all that are marked for broadcast."""

import re
from dataclasses import replace

from tauwatch.runtime.terminal.emulator import InputModes
from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START
from tauwatch.widgets.terminal.view import TerminalView

_CURSOR_KEY = re.compile(rb"\x1b[\[O](?=[A-DFH])")


def shared_modes(views: list[TerminalView]) -> InputModes:
    """Input modes in which all these views understand the keys: the first's, less what the others lack."""
    modes = views[0].pane.emulator.input_modes
    for view in views[1:]:
        other = view.pane.emulator.input_modes
        modes = replace(
            modes,
            kitty_flags=modes.kitty_flags & other.kitty_flags,
            modify_other_keys=min(modes.modify_other_keys, other.modify_other_keys),
            application_keypad=modes.application_keypad and other.application_keypad,
        )
    return modes


def type_into(views: list[TerminalView], keys: bytes) -> None:
    views[0].type(keys)
    for view in views[1:]:
        lead = b"\x1bO" if view.pane.emulator.input_modes.application_cursor else b"\x1b["
        view.type(_CURSOR_KEY.sub(lead, keys))


class Paste:
    """One paste under way.

    All of a paste goes where it began, between marks for each program that asked for them.
    """

    def __init__(self, views: list[TerminalView]) -> None:
        self._views = views
        self._marked = [view for view in views if view.pane.emulator.input_modes.bracketed_paste]
        for view in self._marked:
            view.type(PASTE_START)

    def add(self, data: bytes) -> None:
        for view in self._views:
            view.type(data)

    def end(self) -> None:
        for view in self._marked:
            view.type(PASTE_END)
