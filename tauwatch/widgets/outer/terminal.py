"""All output to a client's real terminal.

Textual draws the frame on it, and terminal views paint their own cells.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from tauwatch.runtime.terminal.emulator import InputModes
from tauwatch.widgets.outer.colours import reduce_colours
from tauwatch.widgets.outer.contrast import Substitutes, substitutes
from tauwatch.widgets.outer.traits import Traits

# A view that paints itself shows Textual this noncharacter, and Textual's output skips those cells.
HOLE = "\ufdd0"
_HOLES = re.compile(f"{HOLE}+")
_XTERM_KEY = re.compile(rb"\x1b\[27;(\d+);(\d+)~")
_SHORT_PAINT = 40  # too little to be seen half done
_SCREEN_STRING = 200  # GNU screen drops a string of more than a few hundred bytes
_OWN_MODES = InputModes(kitty_flags=1)  # while no terminal has the keyboard, so that Shift+Enter is not Enter

Position = tuple[int, int]


class Focus(NamedTuple):
    """What the view that has the keyboard needs of the terminal."""

    modes: InputModes | None = None  # None leaves the keys to tauwatch
    cursor: Position | None = None  # placed even while hidden: input methods open there
    cursor_hidden: bool = True
    cursor_shape: int = 0


class DirectView(Protocol):
    """Something that paints straight onto the outer terminal, past Textual."""

    def relocate(self) -> None:
        """Textual has drawn, so the view may have moved or been covered."""

    def forget(self) -> None:
        """What the outer terminal shows is no longer known."""

    def draw(self, cursor: Position | None) -> tuple[str, Position | None, Focus | None]:
        """What has changed, and where that leaves the cursor."""


def _switch(number: int, on: bool) -> str:
    return f"\x1b[?{number}{'h' if on else 'l'}"


def _mode_changes(before: InputModes, new: InputModes) -> str:
    """Paste marks and focus reports stay on whatever the program wants, and are adapted for it."""
    text = ""
    if new.application_cursor != before.application_cursor:
        text += _switch(1, new.application_cursor)
    if new.application_keypad != before.application_keypad:
        text += "\x1b=" if new.application_keypad else "\x1b>"
    if new.theme_reports != before.theme_reports:
        text += _switch(2031, new.theme_reports)
    if new.mouse_tracking != before.mouse_tracking:
        text += _switch(before.mouse_tracking, False) * bool(before.mouse_tracking)
        text += _switch(new.mouse_tracking, True) * bool(new.mouse_tracking)
    if new.kitty_flags != before.kitty_flags:
        text += "\x1b[<u" * bool(before.kitty_flags) + f"\x1b[>{new.kitty_flags}u" * bool(new.kitty_flags)
    if new.modify_other_keys != before.modify_other_keys:
        text += f"\x1b[>4;{new.modify_other_keys}m"
    return text


class OuterTerminal:
    """Joins Textual's frames and the views' painting into writes, and tracks the cursor and input modes."""

    def __init__(self, send: Callable[[bytes], None], traits: Traits) -> None:
        self.view: DirectView | None = None
        self.substitutes: Substitutes = frozenset()
        self.held = False  # the client is not reading, or is showing an editor
        self._send = send
        self._traits = traits
        self._depth = traits.usable_depth
        self._mouse = "auto"
        self._wanted_modes: InputModes | None = None
        self._set_modes = InputModes()
        self._converts_keys = False
        self._cursor: Position | None = None
        self._title = ""
        self._cursor_shown = False
        self._shape = 0

    def adapt(self, traits: Traits) -> bool:
        """Go by what the terminal has said of itself. Returns whether it must be drawn again."""
        before = (self._depth, self.substitutes)
        self._traits = traits
        self._depth = traits.usable_depth
        if traits.colours:
            self.substitutes = substitutes(traits.colours, self._depth)
        self._wanted_modes = None
        self.update()
        return before != (self._depth, self.substitutes)

    def set_mouse(self, setting: str) -> None:
        """Takes effect at the next update."""
        if setting != self._mouse:
            self._mouse = setting
            self._wanted_modes = None

    def _change_modes(self, wanted: InputModes) -> str:
        """What sets the modes that come nearest to those wanted."""
        # While the mouse is tracked, GNU screen holds an Esc back until the next key.
        takes_mouse = not self._traits.is_gnu_screen if self._mouse == "auto" else self._mouse == "on"
        modes = replace(wanted, mouse_tracking=max(wanted.mouse_tracking, 1002) if takes_mouse else 0)
        # xterm and tmux have modifyOtherKeys in place of kitty's flags.
        lacks_flags = self._traits.has_kitty_keys is False and bool(wanted.kitty_flags)
        self._converts_keys = lacks_flags and not wanted.modify_other_keys
        if not self._traits.has_kitty_keys:
            modes = replace(modes, kitty_flags=0)
        if self._converts_keys:
            modes = replace(modes, modify_other_keys=1)
        text = _mode_changes(self._set_modes, modes)
        self._wanted_modes = wanted
        self._set_modes = modes
        return text

    def as_asked(self, key: bytes) -> bytes:
        """A key in the form that the program asked for, where the terminal could not be asked for that."""
        return _XTERM_KEY.sub(b"\x1b[\\2;\\1u", key) if self._converts_keys else key

    def send(self, sequence: str) -> None:
        """Send something that neither draws nor moves the cursor."""
        if not self.held:
            self._send(sequence.encode())

    def set_title(self, title: str) -> None:
        if title != self._title and not self.held:
            self._title = title
            self.send(f"\x1b]2;{title}\a")

    def set_clipboard(self, base64_data: str, selection: str = "c") -> None:
        sequence = f"\x1b]52;{selection};{base64_data}\a"
        if self._traits.is_gnu_screen:  # which drops it, but passes on what a DCS string holds
            starts = range(0, len(sequence), _SCREEN_STRING)
            sequence = "".join(f"\x1bP{sequence[at : at + _SCREEN_STRING]}\x1b\\" for at in starts)
        self.send(sequence)

    def frame(self, text: str) -> None:
        """Show what Textual has drawn."""
        self._cursor = None
        if self.view:
            self.view.relocate()
        self.update(_HOLES.sub(lambda run: f"\x1b[{len(run[0])}C", text))

    def update(self, text: str = "") -> None:
        """Bring the views, the cursor and the input modes up to date, in one write."""
        if self.held:
            return
        painted, self._cursor, focus = self.view.draw(self._cursor) if self.view else ("", None, None)
        text += painted
        modes, position, hidden, shape = focus or Focus()
        modes = modes or _OWN_MODES
        is_long = len(text) > _SHORT_PAINT
        if self._cursor_shown and (is_long or hidden):
            text = _switch(25, False) + text
            self._cursor_shown = False
        if position is not None:
            text += self._move_cursor(position)
        if not hidden:
            text += self._show_cursor(shape)
        if is_long:
            text = _switch(2026, True) + text + _switch(2026, False)
        if modes is not self._wanted_modes:
            text += self._change_modes(modes)
        if text:
            self._send(reduce_colours(text, self._depth).encode(errors="replace"))

    def _move_cursor(self, position: Position) -> str:
        x, y = position
        before = self._cursor
        self._cursor = position
        return "" if before == position else "\b" if before == (x + 1, y) else f"\x1b[{y + 1};{x + 1}H"

    def _show_cursor(self, shape: int) -> str:
        text = "" if shape == self._shape else f"\x1b[{shape} q"
        if not self._cursor_shown:
            text += _switch(25, True)
        self._shape = shape
        self._cursor_shown = True
        return text

    def forget_screen(self) -> None:
        self._cursor = None
        if self.view:
            self.view.forget()

    def forget_modes(self) -> None:
        """The attach client has put the terminal back as it was when attached."""
        self._wanted_modes = None
        self._set_modes = InputModes()
        self._cursor_shown = False
        self._shape = 0
        self._title = ""
