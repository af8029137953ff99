"""A client's real terminal. Textual draws the frame on it, and terminal views paint their own cells."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from tauwatch.protocol.colour_depth import Depth
from tauwatch.runtime.terminal.emulator import InputModes
from tauwatch.widgets.terminal.colours import reduce_colours

# A view that paints itself shows Textual this noncharacter, and Textual's output skips those cells.
HOLE = "\ufdd0"
_HOLES = re.compile(f"{HOLE}+")
_XTERM_KEY = re.compile(rb"\x1b\[27;(\d+);(\d+)~")
_SHORT_PAINT = 40  # too little to be seen half done

Position = tuple[int, int]


class Focus(NamedTuple):
    """What the view that has the keyboard needs of the terminal."""

    modes: InputModes | None = None  # None leaves the keys to tauwatch
    cursor: Position | None = None  # placed even while hidden: input methods open there
    cursor_hidden: bool = True
    cursor_shape: int = 0


class DirectView(Protocol):
    def relocate(self) -> None:
        """Textual has drawn, so the view may have moved or been covered."""

    def forget(self) -> None:
        """What the outer terminal shows is no longer known."""

    def draw(self, cursor: Position | None) -> tuple[str, Position | None, Focus | None]:
        """What has changed, and where that leaves the cursor."""


def _switch(number: int, on: bool) -> str:
    return f"\x1b[?{number}{'h' if on else 'l'}"


def _mode_changes(old: InputModes | None, new: InputModes) -> str:
    """Paste marks, mouse and focus reports stay on whatever the program wants, and are adapted for it."""
    before = old or InputModes()
    text = ""
    if new.application_cursor != before.application_cursor:
        text += _switch(1, new.application_cursor)
    if new.application_keypad != before.application_keypad:
        text += "\x1b=" if new.application_keypad else "\x1b>"
    if new.theme_reports != before.theme_reports:
        text += _switch(2031, new.theme_reports)
    all_motion = new.mouse_tracking == 1003
    if old is None or all_motion != (old.mouse_tracking == 1003):
        text += _switch(1003, True) if all_motion else _switch(1003, False) + _switch(1002, True)
    if new.kitty_flags != before.kitty_flags:
        text += "\x1b[<u" * bool(before.kitty_flags) + f"\x1b[>{new.kitty_flags}u" * bool(new.kitty_flags)
    if new.modify_other_keys != before.modify_other_keys:
        text += f"\x1b[>4;{new.modify_other_keys}m"
    return text


class OuterTerminal:
    def __init__(self, send: Callable[[bytes], None], depth: Depth) -> None:
        self.view: DirectView | None = None
        self._own_modes = InputModes()  # while no terminal has the keyboard
        self._lacks_kitty_keys = False
        self.held = False  # the client is not reading, or is showing an editor
        self._send, self._depth = send, depth
        self._modes: InputModes | None = None
        self._cursor: Position | None = None
        self._title = ""
        self._cursor_shown, self._shape = False, 0

    def use_kitty_keys(self) -> None:
        """So that Shift+Enter is not Enter."""
        self._own_modes, self._lacks_kitty_keys = InputModes(kitty_flags=1), False

    def use_xterm_keys(self) -> None:
        """tmux reports such keys only under modifyOtherKeys, which then stands in for kitty's flags."""
        self._own_modes, self._lacks_kitty_keys = InputModes(modify_other_keys=1), True

    def _stands_in(self, modes: InputModes | None) -> bool:
        return bool(self._lacks_kitty_keys and modes and modes.kitty_flags and not modes.modify_other_keys)

    def _obtainable(self, modes: InputModes) -> InputModes:
        return replace(modes, kitty_flags=0, modify_other_keys=1) if self._stands_in(modes) else modes

    def as_asked(self, key: bytes) -> bytes:
        """A key in the form that the program asked for, where the terminal could not be asked for that."""
        return _XTERM_KEY.sub(b"\x1b[\\2;\\1u", key) if self._stands_in(self._modes) else key

    def tell(self, sequence: str) -> None:
        """Send something that neither draws nor moves the cursor."""
        if not self.held:
            self._send(sequence.encode())

    def set_title(self, title: str) -> None:
        if title != self._title and not self.held:
            self._title = title
            self.tell(f"\x1b]2;{title}\a")

    def set_clipboard(self, base64_data: str, selection: str = "c") -> None:
        self.tell(f"\x1b]52;{selection};{base64_data}\a")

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
        modes = modes or self._own_modes
        is_long = len(text) > _SHORT_PAINT
        if self._cursor_shown and (is_long or hidden):
            text, self._cursor_shown = _switch(25, False) + text, False
        if position is not None:
            text += self._park(position)
        if not hidden:
            text += self._reveal(shape)
        if is_long:
            text = _switch(2026, True) + text + _switch(2026, False)
        if modes is not self._modes:
            text += _mode_changes(self._modes and self._obtainable(self._modes), self._obtainable(modes))
            self._modes = modes
        if text:
            self._send(reduce_colours(text, self._depth).encode(errors="replace"))

    def _park(self, position: Position) -> str:
        (x, y), before, self._cursor = position, self._cursor, position
        return "" if before == position else "\b" if before == (x + 1, y) else f"\x1b[{y + 1};{x + 1}H"

    def _reveal(self, shape: int) -> str:
        text = "" if shape == self._shape else f"\x1b[{shape} q"
        if not self._cursor_shown:
            text += _switch(25, True)
        self._shape, self._cursor_shown = shape, True
        return text

    def forget_screen(self) -> None:
        self._cursor = None
        if self.view:
            self.view.forget()

    def forget_modes(self) -> None:
        """The attach client has put the terminal back as it was when attached."""
        self._modes, self._cursor_shown, self._shape, self._title = None, False, 0, ""
