"""Reads a dialog's numbered options off the screen."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_OPTION = re.compile(
    r"\s*(?P<pointer>[❯›●] )?\s*(?P<box_first>\[.\] )?(?P<number>\d+)\. +(?P<box>\[.\] +)?(?P<label>.*)"
)
_FRAME = re.compile(r"^ {0,3}│ ?| *│ *$")
_EDGE = re.compile(r"\s*[╭╰]?(?:─{4}|▔{4})")
_MOST_LINES = 24


class MenuRow(NamedTuple):
    number: int
    label: str  # its first line, which a description may share
    is_ticked: bool


class Menu(NamedTuple):
    """A dialog's options, with the rows of text above them."""

    above: list[str]
    rows: list[MenuRow]  # those that show
    current: int | None  # the number of the one that has the pointer

    def number_of(self, pattern: str) -> int | None:
        return next((row.number for row in self.rows if re.match(pattern, row.label)), None)


def letters(text: str) -> str:
    """What is left of a text however it is wrapped, framed or rendered as Markdown."""
    return "".join(filter(str.isalnum, text))


def last_block(display: Sequence[str]) -> list[str]:
    """The screen's last rows, from the last rule or the top of the last frame."""
    rows = [row.rstrip() for row in display]
    while rows and (not rows[-1] or _EDGE.match(rows[-1])):
        rows.pop()
    top = max((y + 1 for y, row in enumerate(rows) if _EDGE.match(row)), default=0)
    return [_FRAME.sub("", row) for row in rows[top:]]


def lines_of(display: Sequence[str]) -> str:
    """What a person needs to see of a dialog."""
    return "\n".join([row for row in last_block(display) if row.strip()][-_MOST_LINES:])


def read_menu(display: Sequence[str]) -> Menu | None:
    """The menu on the screen: the last run of options whose numbers follow one another."""
    block = last_block(display)
    found: list[tuple[int, re.Match[str]]] = []
    for y, row in enumerate(block):
        if option := _OPTION.fullmatch(row):
            if found and int(option["number"]) != int(found[-1][1]["number"]) + 1:
                found = []
            found.append((y, option))
    if not found:
        return None
    rows = [
        MenuRow(int(each["number"]), each["label"], (each["box_first"] or each["box"]) not in (None, "[ ] "))
        for _, each in found
    ]
    current = next((int(each["number"]) for _, each in found if each["pointer"]), None)
    return Menu(block[: found[0][0]], rows, current)
