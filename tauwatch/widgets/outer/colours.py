"""Rewrites colours for a client's theme and terminal.

Everything is rendered in truecolour, then reduced to what each terminal can show.
"""

import re
from functools import lru_cache

from rich.color import Color, ColorSystem

from tauwatch.common.colour_depth import Depth
from tauwatch.widgets.outer.contrast import Substitutes

_SGR = re.compile(r"\x1b\[([0-9;:]+)m")
_EXTENDED = ("38", "48", "58")
_BASIC = re.compile(r"[349][0-7]|10[0-7]")
_BACKGROUND = re.compile(r"4[0-7]|10[0-7]|48;.*")
# In place of the terminal's red, green, yellow, blue, magenta, cyan and grey.
_THEMES = {
    "dark": (
        "255;123;114",
        "126;231;135",
        "227;179;65",
        "121;192;255",
        "210;168;255",
        "86;212;221",
        "125;133;144",
    ),
    "light": ("185;28;28", "21;115;50", "135;85;0", "9;90;200", "125;60;200", "10;110;125", "110;119;129"),
}


def themed(frame: str, theme: str, substitutes: Substitutes) -> str:
    """A frame in the theme's colours. This is for what tauwatch draws; agents' terminals keep theirs."""
    if theme == "mono":
        return reduce_colours(frame, Depth.NONE)
    if theme not in _THEMES and not substitutes:
        return frame
    return _SGR.sub(lambda found: _recolour(found[1], theme, substitutes), frame)


@lru_cache(maxsize=4096)
def _recolour(parameters: str, theme: str, substitutes: Substitutes) -> str:
    codes = re.findall(r"[345]8;(?:5;\d+|2;\d+;\d+;\d+)|[^;]+", parameters)
    if any(map(_BACKGROUND.fullmatch, codes)):  # then the terminal's own is not behind the text
        return f"\x1b[{parameters}m"
    colours = {code: instead for (code, is_bold), instead in substitutes if is_bold == ("1" in codes)}
    if theme in _THEMES:
        fixed = (f"38;2;{colour}" for colour in _THEMES[theme])
        colours.update(zip(("31", "32", "33", "34", "35", "36", "90"), fixed, strict=True))
    return f"\x1b[{';'.join(colours.get(code, code) for code in codes)}m"


def reduce_colours(text: str, depth: Depth) -> str:
    if depth is Depth.TRUE:
        return text
    return _SGR.sub(lambda found: _reduce(found[1], depth), text)


@lru_cache(maxsize=4096)
def _reduce(parameters: str, depth: Depth) -> str:
    kept: list[str] = []
    rest = iter(parameters.split(";"))
    # Terminals without RGB colours mostly read an underline's colour or shape as other styles, such as blink.
    for code in rest:
        if code in _EXTENDED:
            is_rgb = next(rest) == "2"
            numbers = [int(next(rest)) for _ in range(3 if is_rgb else 1)]
            colour = Color.from_rgb(*numbers) if is_rgb else Color.from_ansi(numbers[0])
            if depth is Depth.INDEXED and code != "58":
                kept += [code, "5", str(colour.downgrade(ColorSystem.EIGHT_BIT).number)]
            elif depth is Depth.BASIC and code != "58":
                kept += colour.downgrade(ColorSystem.STANDARD).get_ansi_codes(foreground=code == "38")
        elif code.startswith("4:"):
            kept.append("24" if code == "4:0" else "4")
        elif depth is not Depth.NONE or not _BASIC.fullmatch(code):
            kept.append(code)
    return f"\x1b[{';'.join(kept)}m" if kept else ""
