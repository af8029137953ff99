"""Single lines of text that are fitted to a width: a widget, and two ways to lay one out."""

from collections.abc import Callable

from rich.text import Text
from textual.widget import Widget


class Line(Widget):
    """A widget of one line, whose text a function makes from the width."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Line { height: 1; }"

    def __init__(self, draw: Callable[[int], Text], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._shown: Text | None = None

    def render(self) -> Text:
        self._shown = self._fitted()
        return self._shown

    def _fitted(self) -> Text:
        text = self._draw(self.size.width)
        text.truncate(self.size.width, overflow="ellipsis")
        text.no_wrap = True
        return text

    def redraw(self) -> None:
        """Make the text again. Nothing is sent to the client unless it has changed."""
        if self._fitted() != self._shown:
            self.refresh()


class KeyFooter(Line):
    """A line of key hints that never change."""

    def __init__(self, *pairs: tuple[str, str]) -> None:
        super().__init__(lambda width: key_hints(*pairs, width=width))


def spread(left: Text, right: Text, width: int) -> Text:
    """`left` and `right` at either end of a line. The left gives way."""
    line = Text.assemble(left)
    line.truncate(max(width - right.cell_len, 0), overflow="ellipsis", pad=True)
    return line + right


def key_hints(*pairs: tuple[str, str], width: int = 1000) -> Text:
    """A line of keys with their meanings. It has as many as fit, so put the most needed first."""
    text = Text(no_wrap=True)
    for key, meaning in pairs:
        hint = Text.assemble("  " if text else "", (key, "bold"), (f" {meaning}", "dim"))
        if text.cell_len + hint.cell_len <= width:
            text += hint
    return text
