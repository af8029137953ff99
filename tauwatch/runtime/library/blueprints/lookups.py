"""Expands the `{{ … }}` look-ups in a blueprint's texts, and tests the conditions made of them.

A value is never itself read as a look-up or a condition.
"""

import re
from collections.abc import Callable

Values = Callable[[str], str]

_LOOKUP = re.compile(r"\{\{(?:(\{\{)|([^{}\n]{0,200})\}\})")
_COMPARISON = re.compile(r"(==|!=|(?<=\s)contains(?=\s))")
_SIDE = re.compile(r"""[^\s"'=!<>&|]+|"[^"]*"|'[^']*'""")
_FALSE = ("", "0", "false", "no")


def split(text: str) -> list[str]:
    """Plain text and the names of look-ups by turns, with text at both ends. `{{{{` is a plain `{{`."""
    parts: list[str] = []
    plain: list[str] = []
    start = 0
    for found in _LOOKUP.finditer(text):
        plain += text[start : found.start()], found[1] or ""
        start = found.end()
        if not found[1]:
            parts += "".join(plain), found[2].strip()
            plain = []
    return [*parts, "".join([*plain, text[start:]])]


def names(text: str) -> list[str]:
    return list(dict.fromkeys(split(text)[1::2]))


def expand(text: str, values: Values) -> str:
    return "".join(values(part) if number % 2 else part for number, part in enumerate(split(text)))


def has_unclosed(text: str) -> bool:
    return bool(re.search(r"\{\{ *\w+\.", _LOOKUP.sub("", text)))


def condition_fault(condition: str) -> str | None:
    sides = [side.strip() for side in _COMPARISON.split(_LOOKUP.sub("_", condition))[::2]]
    if names(condition) and (sides == ["_"] or (len(sides) == 2 and all(map(_SIDE.fullmatch, sides)))):
        return None
    return "write one look-up, or compare one with ==, != or contains; quote what is more than a word"


def holds(condition: str, values: Values) -> bool:
    def side(text: str) -> str:
        return expand(re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", text.strip()), values).strip()

    match _COMPARISON.split(condition):
        case [left, "contains", right]:
            return side(right) in side(left)
        case [left, comparison, right]:
            return (side(left) == side(right)) == (comparison == "==")
    return side(condition).lower() not in _FALSE
