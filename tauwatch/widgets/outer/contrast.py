"""Finds which of a terminal's 16 colours cannot be read on its background, and what to draw instead."""

from collections.abc import Iterator

from tauwatch.common.colour_depth import Depth
from tauwatch.runtime.terminal.emulator import Palette, channels_of

Substitutes = frozenset[tuple[tuple[str, bool], str]]
"""Pairs of a colour's SGR code with whether the text is bold, and the parameters to use in its place."""

_LEAST_CONTRAST = 3.0  # as WCAG measures it
_BLACK_AND_WHITE = ("rgb:0/0/0", "rgb:f/f/f")
# Of the 256 colours: grey, red, green, yellow, blue, magenta, cyan, and grey in place of white.
_FOR_DARK = (246, 210, 114, 179, 111, 183, 80, 246)
_FOR_LIGHT = (242, 124, 28, 94, 26, 91, 24, 242)
_FOR_EITHER = (244, 196, 28, 136, 33, 165, 30, 244)


def _luminance(colour: str) -> float:
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels_of(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _code(index: int) -> str:
    return str(30 + index) if index < 8 else str(82 + index) if index < 16 else f"38;5;{index}"


def _choices(index: int, palette: Palette, depth: Depth) -> Iterator[int]:
    yield index
    if depth is Depth.BASIC:
        yield index ^ 8  # the same hue, brighter or darker
    else:
        yield {True: _FOR_DARK, False: _FOR_LIGHT, None: _FOR_EITHER}[palette.is_dark][index % 8]


def substitutes(palette: Palette, depth: Depth) -> Substitutes:
    """What to draw in place of each colour that cannot be read.

    A terminal that does not tell its background, such as mosh, may be black or white.
    """
    if palette.background is None and depth is Depth.BASIC:
        return frozenset()  # too few of the 16 suit both
    backgrounds = (palette.background,) if palette.background else _BLACK_AND_WHITE

    def is_readable(index: int, is_bold: bool) -> bool:
        shades = (index, index + 8) if is_bold and index < 8 else (index,)  # some terminals brighten bold
        pairs = ((palette.color(shade), background) for shade in shades for background in backgrounds)
        return all(_contrast(*pair) >= _LEAST_CONTRAST for pair in pairs)

    found = {}
    for index in range(16):
        for is_bold in (False, True):
            readable = (each for each in _choices(index, palette, depth) if is_readable(each, is_bold))
            if (choice := next(readable, None)) != index:
                found[_code(index), is_bold] = "39" if choice is None else _code(choice)
    return frozenset(found.items())
