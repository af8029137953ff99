"""Everything is rendered in truecolour, then reduced to what each client's terminal can show."""

import re
from functools import lru_cache

from rich.color import Color, ColorSystem

from tauwatch.protocol.colour_depth import Depth

_SGR = re.compile(r"\x1b\[([0-9;:]+)m")
_EXTENDED = ("38", "48", "58")
_BASIC = re.compile(r"[349][0-7]|10[0-7]")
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


def themed(frame: str, theme: str) -> str:
    """For what tauwatch itself draws. Agents' terminals keep their colours."""
    if theme == "mono":
        return reduce_colours(frame, Depth.NONE)
    return _SGR.sub(lambda found: _recolour(found[1], theme), frame) if theme in _THEMES else frame


@lru_cache(maxsize=4096)
def _recolour(parameters: str, theme: str) -> str:
    colours = dict(zip(("31", "32", "33", "34", "35", "36", "90"), _THEMES[theme], strict=True))
    codes = re.findall(r"[345]8;(?:5;\d+|2;\d+;\d+;\d+)|[^;]+", parameters)
    return f"\x1b[{';'.join(f'38;2;{colours[code]}' if code in colours else code for code in codes)}m"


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
