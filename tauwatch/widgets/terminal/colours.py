"""Everything is rendered in truecolour, then reduced to what each client's terminal can show."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache

from rich.color import Color, ColorSystem

_SGR = re.compile(r"\x1b\[([0-9;:]+)m")
_TRUECOLOUR_TERMS = re.compile(r"direct|kitty|ghostty|alacritty|wezterm|foot|tmux")
_EXTENDED = ("38", "48", "58")
_BASIC = re.compile(r"[349][0-7]|10[0-7]")


class Depth(Enum):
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


def reduce_colours(text: str, depth: Depth) -> str:
    if depth is Depth.TRUE:
        return text
    return _SGR.sub(lambda found: _reduce(found[1], depth), text)


@lru_cache(maxsize=4096)
def _reduce(parameters: str, depth: Depth) -> str:
    kept: list[str] = []
    rest = iter(parameters.split(";"))
    for code in rest:
        if code in _EXTENDED:
            is_rgb = next(rest) == "2"
            numbers = [int(next(rest)) for _ in range(3 if is_rgb else 1)]
            colour = Color.from_rgb(*numbers) if is_rgb else Color.from_ansi(numbers[0])
            if depth is Depth.INDEXED:
                kept += [code, "5", str(colour.downgrade(ColorSystem.EIGHT_BIT).number)]
            elif depth is Depth.BASIC and code != "58":
                kept += colour.downgrade(ColorSystem.STANDARD).get_ansi_codes(foreground=code == "38")
        elif depth is not Depth.NONE or not _BASIC.fullmatch(code):
            kept.append(code)
    return f"\x1b[{';'.join(kept)}m" if kept else ""
