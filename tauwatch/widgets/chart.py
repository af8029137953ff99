"""A bar chart of one series."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.widget import Widget

_EIGHTHS = " ▁▂▃▄▅▆▇█"


class Chart(Widget):
    ALLOW_SELECT = False

    def __init__(self, title: str, wording: Callable[[int], str], colour: str) -> None:
        super().__init__()
        self._title = title
        self._wording = wording
        self._colour = colour
        self._shown: tuple[Sequence[int], str, str] = ((), "", "")

    def show(self, values: Sequence[int], unit: str, start: str) -> None:
        """Each value is for one `unit` of time, from `start` until now."""
        if (values, unit, start) != self._shown:
            self._shown = values, unit, start
            self.refresh()

    def render(self) -> Text:
        values, unit, start = self._shown
        width, height = self.size
        top = max(values, default=0)
        rows = height - 2
        each = max(width // max(len(values), 1), 1)
        lines = [
            Text.assemble(
                (self._title, "bold"), (f"  up to {self._wording(top)} {unit}" if top else "  none", "dim")
            )
        ]
        # Anything above zero shows.
        eighths = [-(-8 * rows * value // top) if top else 0 for value in values]
        for row in reversed(range(rows)):
            cells = (_EIGHTHS[min(max(bar - 8 * row, 0), 8)] for bar in eighths)
            lines.append(
                Text.assemble(
                    ("".join(cell * max(each - 1, 1) + " " * (each > 1) for cell in cells), self._colour)
                )
            )
        lines.append(Text.assemble((f"{start} ".ljust(each * len(values) - 4, "─") + " now", "dim")))
        return Text("\n", no_wrap=True, overflow="crop").join(lines)
