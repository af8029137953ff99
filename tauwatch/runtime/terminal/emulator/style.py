"""Text styles, and their conversion from and to SGR sequences.

Inside the emulator a style is a *pen*: one integer with a bit field per attribute. Any SGR sequence then
comes down to `pen & keep | put`, with two masks that are worked out once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

Color = int | tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class Style:
    """How a cell looks. A colour is None (the default), an index from 0 to 255, or (r, g, b)."""

    foreground: Color = None
    background: Color = None
    underline_color: Color = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    blink: bool = False
    reverse: bool = False
    conceal: bool = False
    strike: bool = False
    overline: bool = False
    underline: int = 0
    """None, single, double, curly, dotted or dashed, from 0 to 5."""
    link: str | None = None


_BOLD, _DIM, _ITALIC, _BLINK, _REVERSE, _CONCEAL, _STRIKE, _OVERLINE = (1 << bit for bit in range(8))
_UNDERLINE_AT = 8
_FOREGROUND_AT = 11
_BACKGROUND_AT = 37
_UNDERLINE_COLOR_AT = 63
LINK_AT = 89
_INDEXED = 1 << 24
_RGB = 1 << 25
_COLOR = (1 << 26) - 1
_UNDERLINE = 7 << _UNDERLINE_AT

BACKGROUND = _COLOR << _BACKGROUND_AT
LOOKS = (1 << LINK_AT) - 1
"""Every field but the link, which SGR leaves alone."""
_EVERYTHING = (1 << LINK_AT + 24) - 1

# Each flag with the parameters that set and clear it.
_FLAGS = (
    (_BOLD, 1, 22),
    (_DIM, 2, 22),
    (_ITALIC, 3, 23),
    (_BLINK, 5, 25),
    (_REVERSE, 7, 27),
    (_CONCEAL, 8, 28),
    (_STRIKE, 9, 29),
    (_OVERLINE, 53, 55),
)
_COLOR_FIELDS = {38: _FOREGROUND_AT, 48: _BACKGROUND_AT, 58: _UNDERLINE_COLOR_AT}

# What each parameter without arguments does: the bits that it clears, then the bits that it sets.
_EFFECTS = {
    **{on: (0, flag) for flag, on, _ in _FLAGS},
    **{off: (flag, 0) for flag, _, off in _FLAGS},
    **{code + 1: (_COLOR << at, 0) for code, at in _COLOR_FIELDS.items()},
    **{
        first + index % 8: (_COLOR << at, (_INDEXED | index) << at)
        for at, normal in ((_FOREGROUND_AT, 30), (_BACKGROUND_AT, 40))
        for index, first in enumerate([normal] * 8 + [normal + 60] * 8)
    },
    0: (LOOKS, 0),
    4: (_UNDERLINE, 1 << _UNDERLINE_AT),
    6: (0, _BLINK),
    21: (_UNDERLINE, 2 << _UNDERLINE_AT),
    22: (_BOLD | _DIM, 0),
    24: (_UNDERLINE, 0),
}


def parse_sgr(parameters: str) -> tuple[int, int]:
    """The masks (keep, put) for the parameters of an SGR sequence: digits, colons and semicolons."""
    keep = _EVERYTHING
    put = 0
    for cleared, added in _effects(parameters):
        keep &= ~cleared
        put = put & ~cleared | added
    return keep, put


def _effects(parameters: str) -> Iterator[tuple[int, int]]:
    fields = iter(parameters.split(";"))
    for field in fields:
        code, *arguments = _numbers(field) if ":" in field else [int(field or 0)]
        if code in _COLOR_FIELDS:
            if not arguments:
                arguments = _numbers(next(fields, ""))[:1]
                wanted = {2: 3, 5: 1}.get(arguments[0], 0)
                arguments += [int(value.partition(":")[0] or 0) for value in islice(fields, wanted)]
            if color := _pack_color(arguments):
                yield _COLOR << _COLOR_FIELDS[code], color << _COLOR_FIELDS[code]
        elif not arguments:
            yield _EFFECTS.get(code, (0, 0))
        elif code == 4 and arguments[0] <= 5:
            yield _UNDERLINE, arguments[0] << _UNDERLINE_AT


def _numbers(field: str) -> list[int]:
    return [int(value or 0) for value in field.split(":")]


def _pack_color(arguments: list[int]) -> int:
    match arguments:
        case [5, index] if index < 256:
            return _INDEXED | index
        case [2, red, green, blue] | [2, _, red, green, blue, *_] if red | green | blue < 256:
            return _RGB | red << 16 | green << 8 | blue
    return 0


def _color(pen: int, at: int) -> Color:
    field = pen >> at
    if field & _RGB:
        return field >> 16 & 255, field >> 8 & 255, field & 255
    return field & 255 if field & _INDEXED else None


@lru_cache(maxsize=1024)
def unpack(pen: int, link: str | None) -> Style:
    return Style(
        foreground=_color(pen, _FOREGROUND_AT),
        background=_color(pen, _BACKGROUND_AT),
        underline_color=_color(pen, _UNDERLINE_COLOR_AT),
        bold=bool(pen & _BOLD),
        dim=bool(pen & _DIM),
        italic=bool(pen & _ITALIC),
        blink=bool(pen & _BLINK),
        reverse=bool(pen & _REVERSE),
        conceal=bool(pen & _CONCEAL),
        strike=bool(pen & _STRIKE),
        overline=bool(pen & _OVERLINE),
        underline=(pen & _UNDERLINE) >> _UNDERLINE_AT,
        link=link,
    )


@lru_cache(maxsize=4096)
def transition(old: int, new: int) -> str:
    """The shortest SGR sequence that turns one pen into another; empty if they look the same."""
    if not (old ^ new) & LOOKS:
        return ""
    if not new & LOOKS:
        return "\x1b[m"
    changes = sgr_parameters(old, new)
    from_scratch = ["0", *sgr_parameters(0, new)]
    return f"\x1b[{min(';'.join(changes), ';'.join(from_scratch), key=len)}m"


def sgr_parameters(old: int, new: int) -> list[str]:
    """The SGR parameters that turn one pen into another without a reset."""
    cleared = {off for flag, _, off in _FLAGS if old & ~new & flag}
    parameters = [str(off) for off in sorted(cleared)]
    # Bold and dim are cleared together, so the one that stays has to be set again.
    parameters += [str(on) for flag, on, off in _FLAGS if new & flag and (not old & flag or off in cleared)]
    if (old ^ new) & _UNDERLINE:
        shape = (new & _UNDERLINE) >> _UNDERLINE_AT
        parameters.append({0: "24", 1: "4"}.get(shape, f"4:{shape}"))
    for code, at in _COLOR_FIELDS.items():
        if (old ^ new) >> at & _COLOR:
            parameters.append(_color_parameter(code, _color(new, at)))
    return parameters


def _color_parameter(code: int, color: Color) -> str:
    if color is None:
        return str(code + 1)
    if isinstance(color, tuple):
        return f"{code};2;{color[0]};{color[1]};{color[2]}"
    if color >= 16 or code == 58:
        return f"{code};5;{color}"
    return str(code - 8 + color if color < 8 else code + 44 + color)
