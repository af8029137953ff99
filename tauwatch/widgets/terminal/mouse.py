"""Converts mouse reports from the outer terminal's form to the one that a program asked for."""

from typing import NamedTuple

from tauwatch.runtime.terminal.emulator import InputModes

_MODIFIERS = 4 | 8 | 16
_MOTION = 32
_WHEEL = 64
_NO_BUTTON = 3
_SHIFT = 4


class Mouse(NamedTuple):
    """One mouse event."""

    code: int  # as in an SGR report
    x: int
    y: int
    released: bool

    @property
    def is_motion(self) -> bool:
        return bool(self.code & _MOTION)

    @property
    def is_press(self) -> bool:
        return not (self.released or self.code & (_MOTION | _WHEEL))

    @property
    def is_left(self) -> bool:
        return not self.code & ~(_MODIFIERS | _MOTION)

    @property
    def is_shifted(self) -> bool:
        return bool(self.code & _SHIFT)

    @property
    def wheel(self) -> int:
        """-1 for up, 1 for down, else 0."""
        return {_WHEEL: -1, _WHEEL + 1: 1}.get(self.code & ~_MODIFIERS, 0)


def encode(mouse: Mouse, modes: InputModes) -> bytes:
    """The event as a program's input.

    Empty if the program did not ask for this kind of event, or its encoding cannot hold it.
    """
    tracking = modes.mouse_tracking
    code = mouse.code
    least = 1003 if code & 3 == _NO_BUTTON else 1002
    if not tracking or (mouse.is_motion and tracking < least) or (tracking == 9 and not mouse.is_press):
        return b""
    x = mouse.x + 1
    y = mouse.y + 1
    if tracking == 9:
        code &= ~_MODIFIERS
    if modes.mouse_encoding == 1006:
        return f"\x1b[<{code};{x};{y}{'m' if mouse.released else 'M'}".encode()
    if mouse.released:
        code = code & _MODIFIERS | _NO_BUTTON
    if modes.mouse_encoding == 1015:
        return f"\x1b[{code + 32};{x};{y}M".encode()
    report = "\x1b[M" + "".join(chr(number + 32) for number in (code, x, y))
    if modes.mouse_encoding == 1005:
        return report.encode()
    return report.encode("latin-1") if max(report) <= "\xff" else b""
