"""Tells whether a person is typing a line, for programs that have no prompt box to read."""

import re
from collections.abc import Callable

from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START, REPORT, TOKEN, Key, Modifier, decode
from tauwatch.runtime.terminal.pane import Pane

_ENTER = (Key("\r"), Key("j", Modifier.CTRL))
_ERASE = (Key("\x7f"), Key("h", Modifier.CTRL))
_HARMLESS = (Key("l", Modifier.CTRL), Key("d", Modifier.CTRL), Key("z", Modifier.CTRL))
_FIRST_OF_TWO = (Key("\x1b"), Key("x", Modifier.CTRL), Key("v", Modifier.CTRL))
_TEXT = re.compile(rb"[ -~]+")
_LONG_INPUT = 256
_VI_INSERTS = (b"i", b"a", b"I", b"A")
_TO_VI_INSERT = re.compile(rb"(?<![fFtTr])[iaIAsScC]")


class TypedLine:
    """The line at a program's prompt, as judged from the keys that were typed.

    When in doubt there is a draft, until the line looks as it did before them.
    """

    def __init__(
        self, pane: Pane, cleared: Callable[[], object], look: Callable[[], object] | None = None
    ) -> None:
        """`look` gives what must be as it was for the line to be empty: by default, the cursor's row."""
        self._pane = pane
        self._cleared = cleared
        self._look = look or self._row
        self.may_be_in_vi_commands = False
        self._length = 0
        self._uncountable = pane.has_draft  # history, completion or cursor keys have been used
        self._moved_left = False  # so Ctrl-U may leave the line's end behind
        self._in_paste = False
        self._awaits_key = False
        self._is_echoed = False
        self._empty_look: object = None
        self._pause = Pause(self._look_again)

    @property
    def is_draft(self) -> bool:
        return self._length > 0 or self._uncountable

    @property
    def is_pasting(self) -> bool:
        return self._in_paste

    def entered(self) -> None:
        """Begin a new line, as the last one has been taken by other means than these keys."""
        self._clear()
        self.may_be_in_vi_commands = False
        self._pane.has_draft = False

    def doubt(self) -> None:
        """Note that something else is on the line, which only a person can clear."""
        self._uncountable = True
        self._pane.has_draft = True

    def _clear(self) -> None:
        self._length = 0
        self._uncountable = False
        self._moved_left = False
        self._empty_look = None

    def _row(self) -> tuple[int, str]:
        emulator = self._pane.emulator
        return emulator.cursor.x, emulator.text(emulator.cursor.y)

    def echoed(self) -> None:
        """Note that the program has printed something."""
        self._is_echoed = True
        if not self._pause.is_on:
            self._look_again()

    def _look_again(self) -> None:
        if self._is_echoed and not (self._awaits_key or self._in_paste) and self._look() == self._empty_look:
            self._clear()
            self._pane.has_draft = False
            self._cleared()

    def feed(self, keys: bytes) -> bool:
        """Follow the keys. Returns whether they entered a line that had something on it."""
        if not self.is_draft and self._pane.emulator.cursor.x:  # without a prompt, every blank row is alike
            self._empty_look = self._look()
        entered = False
        position = 0
        was_in_vi_commands = self.may_be_in_vi_commands
        if len(keys) > _LONG_INPUT and not self._in_paste and b"\x1b" not in keys:
            position = max(keys.rfind(b"\r"), 0)  # nothing before the last Enter matters
            self._length += position
        while position < len(keys):
            if self._in_paste:
                end = keys.find(PASTE_END, position)
                self._uncountable = True
                self._in_paste = end < 0
                position = len(keys) if end < 0 else end + len(PASTE_END)
            elif found := _TEXT.match(keys, position):
                self._length += found.end() - position
                self._follow_vi(found[0])
                position = found.end()
                self._awaits_key = False
            elif found := TOKEN.match(keys, position):
                position = found.end()
                entered |= self._press(found[0], is_alone=found[0] == keys)
        # Going back to vi's insert mode draws nothing.
        self._is_echoed = was_in_vi_commands and not self.may_be_in_vi_commands and keys in _VI_INSERTS
        self._is_echoed |= keys[:1] == b"\x1b" and keys[1:] in _VI_INSERTS
        self._pause.start()
        self._pane.has_draft = self.is_draft
        return entered

    def _follow_vi(self, text: bytes) -> None:
        if self.may_be_in_vi_commands:
            self._uncountable = True
            self.may_be_in_vi_commands = not _TO_VI_INSERT.search(text)

    def _press(self, token: bytes, is_alone: bool) -> bool:
        key = decode(token)
        if not key.pressed or key in _HARMLESS or REPORT.fullmatch(token):
            return False
        self._awaits_key = key in _FIRST_OF_TWO
        # Escape and a quick next key look like Alt with that key, which by itself is most likely emacs's.
        is_after_escape = key.modifiers == Modifier.ALT and key.character.isalnum()
        if key == Key("\x1b") or (is_after_escape and (not is_alone or key.character in "hjk")):
            self.may_be_in_vi_commands = True
            self._follow_vi(key.character.encode())
        elif key in (*_ENTER, Key("c", Modifier.CTRL)):
            self.may_be_in_vi_commands = False
        if token == PASTE_START:
            self._in_paste = True
        elif key in _ENTER:
            entered = self.is_draft
            self._clear()
            return entered
        elif key == Key("c", Modifier.CTRL) or (key == Key("u", Modifier.CTRL) and not self._moved_left):
            self._clear()
        elif key in _ERASE:
            self._length = max(self._length - 1, 0)
        elif key.is_text:
            self._length += 1
        else:
            self._uncountable = True
            vertical = not key.character and token.endswith((b"A", b"B"))
            self._moved_left |= not (vertical or key == Key("\t") or key == Key("w", Modifier.CTRL))
        return False
