"""A list that draws only the rows in sight, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

T = TypeVar("T")


class RowList(Widget, Generic[T], can_focus=True):
    """A scrolling list with a cursor, whose rows are any values that a function can draw."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
        Binding("home", "move(-1000000)"),
        Binding("end", "move(1000000)"),
        Binding("enter", "choose"),
    ]

    class Highlighted(Message):
        pass

    @dataclass
    class Chosen(Message):
        key: str | None

    def __init__(
        self,
        draw: Callable[[T, int], Text],
        identify: Callable[[T], str | None],
        *,
        focusable: bool = True,
        id: str | None = None,
    ) -> None:
        """`draw` is given the width. A row that `identify` gives None for is a heading."""
        super().__init__(id=id)
        self.can_focus = focusable
        self.rows: Sequence[T] = ()
        self._draw = draw
        self._identify = identify
        self._empty = ""
        self.is_stale = False
        self._cursor = 0
        self._top = 0

    @property
    def current(self) -> T | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def shows_cursor(self) -> bool:
        return self.has_focus or not self.can_focus

    def show(
        self, rows: Sequence[T], *, at: str | None = None, empty: str = "", keep_current: bool = False
    ) -> None:
        """Replace the rows. The cursor goes to `at`, or stays with its row.

        With `keep_current`, a row that goes from under the cursor stays, as stale, until that moves.
        """
        current = self.current
        nearest = max(min(self._cursor, len(rows) - 1), 0)
        if at is None and current is not None:
            at = self._identify(current)
        found = next((index for index, row in enumerate(rows) if at and self._identify(row) == at), None)
        cursor = nearest if found is None else found
        was_stale = self.is_stale
        self.is_stale = False
        if keep_current and found is None and current is not None:
            cursor = min(self._cursor, len(rows))
            self.is_stale = True
            rows = [*rows[:cursor], current, *rows[cursor:]]
        before = self.rows
        self.rows = rows
        if (len(rows), cursor, empty, self.is_stale) != (len(before), self._cursor, self._empty, was_stale):
            self._empty = empty
            self._go_to(cursor, scroll=cursor != self._cursor)
        elif rows != before:
            width, height = self.size
            for index in range(self._top, min(self._top + height, len(rows))):
                if rows[index] != before[index]:
                    self.refresh(Region(0, index - self._top, width, 1))
            self.post_message(self.Highlighted())

    def drop_stale(self) -> None:
        if self.is_stale:
            self.rows = [*self.rows[: self._cursor], *self.rows[self._cursor + 1 :]]
            self.is_stale = False
            self._go_to(self._cursor)

    def _go_to(self, cursor: int, scroll: bool = True) -> None:
        self._cursor = max(min(cursor, len(self.rows) - 1), 0)
        if scroll and self.size.height:
            # The row above stays in sight too, since it may be a heading.
            self._top = max(min(self._top, self._cursor - 1), self._cursor - self.size.height + 1)
        self._scroll_by(0)
        self.post_message(self.Highlighted())

    def _scroll_by(self, rows: int) -> None:
        self._top = max(min(self._top + rows, len(self.rows) - self.size.height), 0)
        self.refresh()

    def action_move(self, rows: int) -> None:
        cursor = self._cursor + rows - (self.is_stale and rows > 0)
        self.drop_stale()
        self._go_to(cursor)

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self._identify(self.rows[self._cursor])))

    def on_resize(self) -> None:
        self._go_to(self._cursor)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        index = self._top + offset.y if offset else len(self.rows)
        if index < len(self.rows) and self._identify(self.rows[index]):
            # Where the list has no keyboard of its own, one click is enough.
            chooses = index == self._cursor or not (self.can_focus and self.FOCUS_ON_CLICK)
            if index != self._cursor:
                self.action_move(index - self._cursor)
            if chooses:
                self.action_choose()

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(3)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-3)

    def render_line(self, y: int) -> Strip:
        index = self._top + y
        width = self.size.width
        if index < len(self.rows):
            text = self._draw(self.rows[index], width)
        else:
            text = Text(self._empty if index == 0 else "", style="dim")
        text.truncate(width, overflow="ellipsis", pad=True)
        if index == self._cursor and self.rows and self.shows_cursor:
            # Plain, as colours would turn into blocks.
            text = Text(text.plain, style="reverse strike" if self.is_stale else "reverse")
        console = self.app.console
        return Strip(text.render(console), width).apply_style(console.get_style(text.style, default=""))
