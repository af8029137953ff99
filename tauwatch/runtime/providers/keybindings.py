"""Turns the name of a key in a CLI's configuration, such as `meta+enter` or `ctrl-x ctrl-s`, into bytes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_MODIFIERS = {
    "shift": 1,
    **dict.fromkeys(("alt", "meta", "opt", "option"), 2),
    **dict.fromkeys(("ctrl", "control"), 4),
    **dict.fromkeys(("cmd", "command", "super", "win"), 8),
}
_CTRL = _MODIFIERS["ctrl"]
_NAMED = {"enter": "\r", "return": "\r", "escape": "\x1b", "esc": "\x1b", "tab": "\t", "space": " "}
_FUNCTION_KEYS = dict(
    zip(
        range(1, 13),
        ("OP", "OQ", "OR", "OS", *(f"[{n}~" for n in (15, 17, 18, 19, 20, 21, 23, 24))),
        strict=True,
    )
)


class Keys(NamedTuple):
    """The bytes that a CLI takes for each action in its prompt box."""

    submit: bytes = b"\r"
    interrupt: bytes = b"\x1b"
    newline: bytes = b"\n"


def _stroke(name: str) -> str | None:
    *modifiers, key = re.split(r"[+-](?=.)", name.lower())
    if not set(modifiers) <= _MODIFIERS.keys():
        return None
    mask = sum({_MODIFIERS[each] for each in modifiers})
    if (number := re.fullmatch(r"f(\d+)", key)) and not mask and int(number[1]) in _FUNCTION_KEYS:
        return f"\x1b{_FUNCTION_KEYS[int(number[1])]}"
    if len(character := _NAMED.get(key, key)) != 1:
        return None
    if mask == _CTRL and "a" <= character <= "z":
        return chr(ord(character) & 0x1F)
    # Every CLI reads kitty's form, whether or not it has asked for it.
    return f"\x1b[{ord(character)};{mask + 1}u" if mask else character


def encode(name: str) -> bytes | None:
    """The bytes for a key, or for several in a row. None if it cannot be sent."""
    strokes = [_stroke(each) for each in name.split()]
    return "".join(filter(None, strokes)).encode() if strokes and all(strokes) else None


def choose(names: Iterable[str], usual: bytes) -> bytes:
    """Of the keys that are bound to an action, the usual one, or else the first that can be sent."""
    bound = [each for each in map(encode, names) if each]
    return usual if usual in bound or not bound else bound[0]
