"""Guesses from a terminal's environment how many colours it can show."""

import re
from collections.abc import Mapping
from enum import Enum, auto

_TRUECOLOUR_TERMS = re.compile(r"direct|kitty|ghostty|alacritty|wezterm|foot|tmux")


class Depth(Enum):
    """How many colours a terminal shows: none, 16, 256 or 24-bit."""

    NONE = auto()
    BASIC = auto()
    INDEXED = auto()
    TRUE = auto()


def depth_of(environment: Mapping[str, str]) -> Depth:
    term = environment.get("TERM", "")
    if environment.get("NO_COLOR"):
        return Depth.NONE
    # ssh passes TERM on, but rarely COLORTERM.
    if environment.get("COLORTERM") in ("truecolor", "24bit") or _TRUECOLOUR_TERMS.search(term):
        return Depth.TRUE
    return Depth.INDEXED if "256" in term else Depth.BASIC
