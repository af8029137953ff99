"""Decodes what a terminal sends for a key, in its legacy, xterm and kitty forms."""

import re
from enum import IntFlag
from typing import NamedTuple

PASTE_START = b"\x1b[200~"
PASTE_END = b"\x1b[201~"
FOCUS_IN = b"\x1b[I"
FOCUS_OUT = b"\x1b[O"

# One escape sequence, or one character.
TOKEN = re.compile(
    rb"\x1b\[M[\x20-\xff]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"
    rb"|\x1b?(?:[\xc2-\xf4][\x80-\xbf]{1,3}|[^\x1b])|\x1b"
)
# What a terminal sends with no key pressed: mouse, focus and theme reports.
REPORT = re.compile(rb"\x1b\[(?:<[0-9;]+[Mm]|M[\x20-\xff]{3}|[IO]|\?997;[12]n)")

_KITTY = re.compile(rb"\x1b\[(\d{1,7})(?::(\d{0,7}))?[\d:]*(?:;(\d{0,3})(?::(\d))?)?(?:;[\d:]*)?u")
_KITTY_FUNCTIONAL = re.compile(rb"\x1b\[\d*;\d+:3[~A-DFHPQS]")
_XTERM = re.compile(rb"\x1b\[27;(\d{1,3});(\d{1,7})~")
_NO_CHARACTERS = range(0xD800, 0xF900)  # surrogates, and the private codes of keys such as F13
_LONE_MODIFIERS = {*range(57358, 57361), *range(57441, 57455)}
_KEYPAD_ENTER = 57414
_NAMED_CONTROLS = b"\t\r\x1b"


class Modifier(IntFlag):
    SHIFT = 1
    ALT = 2
    CTRL = 4
    SUPER = 8


class Key(NamedTuple):
    """One key press or release. `character` is "" for keys that have none, such as arrows."""

    character: str
    modifiers: Modifier = Modifier(0)
    pressed: bool = True  # false for a release, and for a modifier on its own

    @property
    def is_text(self) -> bool:
        return self.pressed and not self.modifiers and self.character != "" and self.character.isprintable()


def decode(token: bytes) -> Key:
    if found := _KITTY.fullmatch(token):
        code = int(found[1])
        modifiers = _modifiers(found[3])
        pressed = found[4] != b"3" and code not in _LONE_MODIFIERS
        if found[2] and modifiers == Modifier.SHIFT:
            code = int(found[2])
            modifiers = Modifier(0)
        return Key(_character(code), modifiers, pressed)
    if found := _XTERM.fullmatch(token):
        character = _character(int(found[2]))
        modifiers = _modifiers(found[1])
        already_shifted = modifiers == Modifier.SHIFT and character > " " and character != "\x7f"
        return Key(character, Modifier(0) if already_shifted else modifiers)
    if len(token) > 2 and token.startswith((b"\x1b[", b"\x1bO", b"\x1b]")):
        return Key("", pressed=not _KITTY_FUNCTIONAL.fullmatch(token))
    modifiers = Modifier(0)
    if len(token) > 1 and token[0] == 0x1B:
        token = token[1:]
        modifiers = Modifier.ALT
    if token[0] < 0x20 and token not in _NAMED_CONTROLS:
        return Key(chr(token[0] + 0x40).lower(), modifiers | Modifier.CTRL)
    return Key(token.decode(errors="replace"), modifiers)


def _modifiers(field: bytes | None) -> Modifier:
    # Caps Lock and Num Lock are higher bits, and change no key's meaning here.
    return Modifier(max(int(field or 1) - 1, 0) & 15)


def _character(code: int) -> str:
    if code == _KEYPAD_ENTER:
        return "\r"
    return "" if code in _NO_CHARACTERS or code > 0x10FFFF else chr(code)
