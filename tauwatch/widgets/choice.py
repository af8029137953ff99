"""One of a few words, side by side."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget


class Choice(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Choice { width: 1fr; height: auto; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l,space", "move(1)"),
        Binding("left,h", "move(-1)"),
    ]

    class Changed(Message):
        pass

    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.index = 0
        self._words = words

    def action_move(self, steps: int) -> None:
        self.index = (self.index + steps) % len(self._words)
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self.action_move(index - self.index)

    def render(self) -> Text:
        options = []
        for index, word in enumerate(self._words):
            chosen = ("●", "reverse" if self.has_focus else "bold") if index == self.index else ("○", "dim")
            # A no-break space keeps each mark on the line of its word.
            options.append(Text.assemble((f"{chosen[0]}\u00a0{word}", chosen[1]), meta={"choice": index}))
        return Text("  ").join(options)
