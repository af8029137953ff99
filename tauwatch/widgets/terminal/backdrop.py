"""Dims a terminal's rows for Textual to draw behind a dialog, so that the dialog stands out."""

from functools import lru_cache

from rich.color import Color
from rich.segment import Segment
from rich.style import Style as RichStyle

from tauwatch.runtime.terminal.emulator import Row, Style


def _colour(colour: int | tuple[int, int, int] | None) -> Color:
    if colour is None:
        return Color.default()
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.from_rgb(*colour)


@lru_cache(maxsize=4096)
def _dimmed(style: Style) -> RichStyle:
    return RichStyle(
        color=_colour(style.foreground),
        bgcolor=_colour(style.background),
        dim=True,
        reverse=style.reverse,
        conceal=style.conceal,
    )


def segments(row: Row, width: int) -> list[Segment]:
    return [Segment(text, _dimmed(style)) for text, style in row.runs(0, width)]
