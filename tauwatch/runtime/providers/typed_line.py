"""Whether a person has a line in the making, judged from their keys alone."""

from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START, REPORT, TOKEN, Key, Modifier, decode

_ENTER = (Key("\r"), Key("j", Modifier.CTRL))
_ERASE = (Key("\x7f"), Key("h", Modifier.CTRL))
_HARMLESS = (Key("\x1b"), Key("l", Modifier.CTRL), Key("d", Modifier.CTRL), Key("z", Modifier.CTRL))


class TypedLine:
    """For programs whose screen cannot be read. When in doubt, there is a draft."""

    def __init__(self) -> None:
        self._length = 0
        self._uncountable = False  # history, completion or cursor keys have been used
        self._moved_left = False  # so Ctrl-U may leave the line's end behind
        self._in_paste = False

    @property
    def is_draft(self) -> bool:
        return self._length > 0 or self._uncountable

    def clear(self) -> None:
        self._length, self._uncountable, self._moved_left = 0, False, False

    def feed(self, keys: bytes) -> bool:
        """Returns whether the keys entered a line that had something on it."""
        entered, position = False, 0
        while position < len(keys):
            if self._in_paste:
                end = keys.find(PASTE_END, position)
                self._uncountable, self._in_paste = True, end < 0
                position = len(keys) if end < 0 else end + len(PASTE_END)
            elif found := TOKEN.match(keys, position):
                position = found.end()
                entered |= self._press(found[0])
        return entered

    def _press(self, token: bytes) -> bool:
        key = decode(token)
        if token == PASTE_START:
            self._in_paste = True
        elif not key.pressed or key in _HARMLESS or REPORT.fullmatch(token):
            pass
        elif key in _ENTER:
            entered = self.is_draft
            self.clear()
            return entered
        elif key == Key("c", Modifier.CTRL) or (key == Key("u", Modifier.CTRL) and not self._moved_left):
            self.clear()
        elif key in _ERASE:
            self._length = max(self._length - 1, 0)
        elif key.is_text:
            self._length += 1
        else:
            self._uncountable = True
            vertical = not key.character and token.endswith((b"A", b"B"))
            self._moved_left |= not (vertical or key == Key("\t") or key == Key("w", Modifier.CTRL))
        return False
