"""Text fields with a still cursor and the keys that people expect of a prompt."""

from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input, TextArea
from textual.widgets.text_area import Selection

from tauwatch.common.texts import safe_text


class Field(Input):
    """A text field of one line."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("alt+b", "cursor_left_word"),
        Binding("alt+f", "cursor_right_word"),
    ]

    def __init__(self, value: str = "", **options: Any) -> None:
        super().__init__(value, select_on_focus=False, compact=True, **options)
        self.cursor_blink = False  # blinking is traffic, for as long as a dialog is open

    def on_mount(self) -> None:
        self.cursor_position = len(self.value)

    def fill(self, value: str) -> None:
        self.value = value
        self.cursor_position = len(value)


class Area(TextArea):
    """A text field of several lines.

    Textual fails if an undo shortens the text to above the cursor, so undo and redo first move the cursor to
    the start. Either call then puts it back.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("alt+b", "cursor_word_left"),
        Binding("alt+f", "cursor_word_right"),
    ]

    def undo(self) -> None:
        if self.history.undo_stack:
            self.selection = Selection()
        super().undo()

    def redo(self) -> None:
        if self.history.redo_stack:
            self.selection = Selection()
        super().redo()


class MessageField(Area):
    """A field for a message. Enter submits. Shift+Enter, Alt+Enter and Ctrl-j start a new line."""

    class Submitted(Message):
        pass

    def __init__(self, text: str = "", **options: Any) -> None:
        super().__init__(text, compact=True, highlight_cursor_line=False, **options)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.load_text(safe_text(text))
        self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.post_message(self.Submitted())
        elif event.key in ("shift+enter", "alt+enter", "ctrl+j"):
            self.insert("\n")
        else:
            return
        event.stop()
        event.prevent_default()
