"""A field for choosing one of a few words, which it shows side by side."""

from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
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
        def __init__(self, choice: "Choice") -> None:
            super().__init__()
            self.choice = choice

    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.index = 0
        self._words = words

    @property
    def word(self) -> str:
        return self._words[self.index]

    def offer(self, words: list[str]) -> None:
        """Show other words. The chosen one stays chosen if it is among them, and otherwise the first is."""
        if words != self._words:
            chosen = self.word
            self._words = words
            self.pick(chosen)

    def pick(self, word: str) -> None:
        """Choose that word, or the first if it is not on offer."""
        self.index = self._words.index(word) if word in self._words else 0
        self.refresh(layout=True)

    def action_move(self, steps: int) -> None:
        self.index = (self.index + steps) % len(self._words)
        self.refresh()
        self.post_message(self.Changed(self))

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self.action_move(index - self.index)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._laid_out(width).plain.count("\n") + 1

    def render(self) -> Text:
        return self._laid_out(self.size.width)

    def _laid_out(self, width: int) -> Text:
        text = Text()
        for index, word in enumerate(self._words):
            chosen = ("●", "reverse" if self.has_focus else "bold") if index == self.index else ("○", "dim")
            option = Text.assemble((f"{chosen[0]} {word}", chosen[1]), meta={"choice": index})
            fits = cell_len(text.plain.rpartition("\n")[2]) + 2 + option.cell_len <= width
            text += Text.assemble(("  " if fits else "\n") if text else "", option)
        return text
