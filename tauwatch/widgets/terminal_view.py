"""Shows one pane, and passes keys and the mouse to it."""

import asyncio
import contextlib
from functools import lru_cache

from rich.color import Color
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.terminal.emulator import Painter, Style
from tauwatch.runtime.terminal.pane import Pane
from tauwatch.widgets import mouse
from tauwatch.widgets.client import Client
from tauwatch.widgets.outer import HOLE, Focus, Position

_FRAME = 1 / 60
_COVERED_FRAME = 1 / 5
_ECHO_PAINTS = 3  # an echo can come in pieces


def _rich_colour(colour: int | tuple[int, int, int] | None) -> Color:
    if colour is None:
        return Color.default()
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.from_rgb(*colour)


@lru_cache(maxsize=4096)
def _backdrop_style(style: Style) -> RichStyle:
    """Dimmed, so that the dialog in front stands out."""
    return RichStyle(
        color=_rich_colour(style.foreground),
        bgcolor=_rich_colour(style.background),
        dim=True,
        reverse=style.reverse,
        conceal=style.conceal,
    )


class TerminalView(Widget):
    """Paints straight onto the outer terminal. Only while a dialog covers it does Textual draw it."""

    ALLOW_SELECT = False

    class Fitted(Message):
        """`is_misfit` may have changed."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.pane: Pane | None = None
        self.area = Region()  # empty unless it is painting itself
        self._client, self._outer = client, client.outer
        self._loop = asyncio.get_running_loop()
        self._painter: Painter | None = None
        self._first_row = 0
        self._next_paint = 0.0
        self._paint_timer: asyncio.TimerHandle | None = None
        self._echo_paints = 0

    def on_mount(self) -> None:
        self._outer.views.append(self)

    def on_unmount(self) -> None:
        self._outer.views.remove(self)
        self.show(None)

    def on_resize(self) -> None:
        self._fit()

    def show(self, pane: Pane | None) -> None:
        if pane is self.pane:
            return
        if self.pane:
            self.pane.viewers.remove(self)
        self.pane, self._painter, self._first_row = pane, None, 0
        if pane:
            pane.viewers.append(self)
            self._fit()
        self.refresh()

    def _fit(self) -> None:
        if self.pane and self.size:
            self.pane.fit(self._client.seat, *self.size)
        self.pane_resized()

    @property
    def is_misfit(self) -> bool:
        if not (self.pane and self.pane.is_open and self.size) or self.pane.sized_by is self._client.seat:
            return False
        return self.size != (self.pane.emulator.columns, self.pane.emulator.lines)

    @property
    def takes_keys(self) -> bool:
        return self.pane is not None and self.pane.is_open

    # Input.

    def type(self, keys: bytes) -> None:
        if self.pane and self.pane.sized_by is not self._client.seat:
            self.pane.sized_by = None
            self._fit()
        self.report(keys)

    def report(self, data: bytes) -> None:
        """Pass on something that is not typing, such as a focus report."""
        self._echo_paints = _ECHO_PAINTS
        with contextlib.suppress(Failure):  # a terminal drops what its program never reads
            if self.pane and data:
                self.pane.type(data)

    def point(self, event: mouse.Mouse) -> None:
        if self.pane is None:
            return
        emulator = self.pane.emulator
        x = min(max(event.x - self.area.x, 0), emulator.columns - 1)
        y = min(max(event.y - self.area.y + self._first_row, 0), emulator.lines - 1)
        self.report(mouse.encode(event._replace(x=x, y=y), emulator.input_modes))

    # What the pane reports.

    def pane_changed(self) -> None:
        if self._echo_paints:
            self._echo_paints -= 1
            self._paint()
        elif self._paint_timer is None:
            if self._loop.time() >= self._next_paint:
                self._paint()
            else:
                self._paint_timer = self._loop.call_at(self._next_paint, self._paint)

    def pane_resized(self) -> None:
        self.post_message(self.Fitted())

    def pane_rang(self) -> None:
        self._outer.tell("\a")

    def pane_copied(self, selection: str, base64_data: str) -> None:
        self._outer.tell(f"\x1b]52;{selection};{base64_data}\a")

    def _paint(self) -> None:
        if self._paint_timer:
            self._paint_timer.cancel()
            self._paint_timer = None
        self._next_paint = self._loop.time() + (_FRAME if self.area else _COVERED_FRAME)
        if self.area:
            self._outer.update()
        elif self.pane:
            self.refresh()

    # Painting directly.

    @property
    def _is_on_top(self) -> bool:
        return self.pane is not None and self.is_attached and self.screen.is_active

    def relocate(self) -> None:
        area = self.region if self._is_on_top else Region()
        if area != self.area:
            self.area, self._painter = area, None

    def forget(self) -> None:
        self._painter = None

    def _follow_cursor(self, pane: Pane, height: int) -> int:
        """The row to show first. In a view too short for the pane, the cursor stays in sight."""
        emulator = pane.emulator
        first = min(self._first_row, emulator.cursor.y)
        if emulator.cursor.y >= first + height:
            first = emulator.cursor.y - height // 2
        self._first_row = max(min(first, emulator.lines - height), 0)
        return self._first_row

    def draw(self, cursor: Position | None) -> tuple[str, Position | None]:
        pane, area = self.pane, self.area
        if pane is None or not area or (pane.emulator.in_frame and self._painter):
            return "", cursor
        if self._painter is None:
            width = self.screen.size.width
            self._painter = Painter(
                pane.emulator, *area, touches_right_edge=area.right == width, full_width=area.width == width
            )
        self._painter.first_row = self._follow_cursor(pane, area.height)
        return self._painter.paint(cursor)

    def wants(self) -> Focus | None:
        if not (self.pane and self.pane.is_open and self.area):
            return None
        emulator, area = self.pane.emulator, self.area
        x, y = min(emulator.cursor.x, emulator.columns - 1), emulator.cursor.y - self._first_row
        if x >= area.width or not 0 <= y < area.height:
            return Focus(emulator.input_modes)
        return Focus(
            emulator.input_modes, (area.x + x, area.y + y), emulator.cursor.hidden, emulator.cursor_shape
        )

    # Drawn by Textual.

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._is_on_top:
            return [Strip([Segment(HOLE * crop.width)], crop.width)] * crop.height
        return [self._backdrop(y + self._first_row, crop) for y in crop.line_range]

    def _backdrop(self, y: int, crop: Region) -> Strip:
        if self.pane is None or y >= self.pane.emulator.lines:
            return Strip.blank(crop.width, RichStyle())
        runs = self.pane.emulator.runs(y, crop.x, crop.right)
        return Strip([Segment(text, _backdrop_style(style)) for text, style in runs], crop.width)
