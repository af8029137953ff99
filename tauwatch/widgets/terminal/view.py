"""One agent's terminal on one client's screen, live or scrolled back."""

import asyncio
import base64
import contextlib
from collections.abc import Callable

from textual.geometry import Region, Size

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Painter, Row
from tauwatch.widgets.client import Client
from tauwatch.widgets.outer.terminal import Focus, Position
from tauwatch.widgets.terminal.copy_mode import CopyMode, KeyOutcome
from tauwatch.widgets.terminal.scrollback import Scrollback

_FRAME = 1 / 60
_COVERED_FRAME = 1 / 5
_ECHO_PAINTS = 3  # an echo can come in pieces


class TerminalView:
    """Shows one pane to one client.

    It paints straight onto the outer terminal, unless a dialog is in front.
    """

    def __init__(
        self, client: Client, pane: Display, changed: Callable[[], object], stale: Callable[[], object]
    ) -> None:
        """`changed` is for what the frame says about this view, and `stale` for output behind a dialog."""
        self.pane = pane
        self.size = Size(0, 0)
        self.area = Region()  # on the outer terminal; empty while covered
        self.left = 0  # the terminal's column at the left of the view
        self.scrollback: Scrollback | None = None
        self.copy_mode: CopyMode | None = None  # without it, a look back ends at the next key
        self._client = client
        self._outer = client.outer
        self._changed = changed
        self._stale = stale
        self._loop = asyncio.get_running_loop()
        self._painter: Painter | None = None
        self._outer_width = 0
        self._first_row = 0
        self._echo_paints = 0
        self._is_dirty = True
        self._next_paint = 0.0
        self._paint_timer: asyncio.TimerHandle | None = None
        pane.viewers.append(self)

    def close(self) -> None:
        self.pane.viewers = [each for each in self.pane.viewers if each is not self]
        if self._paint_timer:
            self._paint_timer.cancel()

    def resize(self, size: Size) -> None:
        if size and size != self.size:
            self.size = size
            if self.scrollback:
                self.scrollback.height = size.height
                self.scrollback.scroll(0)
            self.pane.fit(self._client.seat, *size)

    def place(self, area: Region, outer_width: int) -> None:
        if (area, outer_width) != (self.area, self._outer_width):
            self.area = area
            self._outer_width = outer_width
            self._painter = None

    @property
    def is_misfit(self) -> bool:
        """Whether the pane has another size than this view, as when another client has sized it."""
        return self.pane.is_open and self.size != (self.pane.emulator.columns, self.pane.emulator.lines)

    @property
    def top(self) -> int:
        """The terminal's row at the top of the view."""
        return self.scrollback.top if self.scrollback else self._first_row

    # Input.

    @property
    def takes_keys(self) -> bool:
        return self.pane.is_open and self.copy_mode is None

    def type(self, keys: bytes) -> None:
        if self.pane.sized_by is not self._client.seat and self.size:
            self.pane.sized_by = None
            self.pane.fit(self._client.seat, *self.size)
        self.report(keys)
        if self.scrollback:
            self.go_live()

    def report(self, data: bytes) -> None:
        """Pass on something that is not typing, such as a focus report."""
        self._echo_paints = _ECHO_PAINTS
        with contextlib.suppress(Failure):  # a terminal drops what its program never reads
            if data:
                self.pane.type(data)

    # Looking back.

    def look_back(self) -> Scrollback:
        """The scrollback that is being shown, which is opened if the view is live."""
        if self.scrollback is None:
            self.scrollback = Scrollback(self.pane.emulator, self._first_row, self.size.height)
            self.scrollback.scroll(0)
        return self.scrollback

    def enter_copy_mode(self) -> CopyMode:
        self.copy_mode = self.copy_mode or CopyMode(self.look_back())
        return self.copy_mode

    def copy_key(self, key: str) -> None:
        outcome = self.enter_copy_mode().press(key)
        if outcome is KeyOutcome.COPY:
            self.copy()
        if outcome is not KeyOutcome.STAY:
            self.scrollback = None
            self.copy_mode = None
        self.redraw()

    def copy(self) -> None:
        if self.scrollback:
            self._client.copy(self.scrollback.text.text(self.scrollback.selection))
            self.scrollback.anchor = None

    def go_live(self) -> None:
        self.scrollback = None
        self.copy_mode = None
        self.redraw()

    def redraw(self) -> None:
        self._paint()
        self._changed()

    # What the pane reports.

    def pane_changed(self) -> None:
        if self.scrollback:
            return
        if self._echo_paints:
            self._echo_paints -= 1
            self._paint()
        elif self._paint_timer is None:
            if self._loop.time() >= self._next_paint:
                self._paint()
            else:
                self._paint_timer = self._loop.call_at(self._next_paint, self._paint)

    def pane_resized(self) -> None:
        self._loop.call_soon(self._changed)

    def pane_released(self) -> None:
        if self.size:
            self.pane.fit(self._client.seat, *self.size)

    def pane_replaced(self) -> None:
        self._painter = None
        self.redraw()

    def give_up(self) -> None:
        self._client.fail()

    def pane_rang(self) -> None:
        self._outer.send("\a")

    def pane_copied(self, selection: str, base64_data: str) -> None:
        self._outer.set_clipboard(base64_data, selection)
        self._client.copied = safe_text(base64.b64decode(base64_data + "==").decode(errors="replace"))

    # Painting.

    def _paint(self) -> None:
        self._is_dirty = True
        if self.area:
            self._outer.update()
        else:
            self._stale()
        if self._paint_timer:
            self._paint_timer.cancel()
            self._paint_timer = None
        self._next_paint = self._loop.time() + (_FRAME if self.area else _COVERED_FRAME)

    def forget(self) -> None:
        self._painter = None

    def _follow_cursor(self) -> None:
        """In a view too short for the pane, the cursor stays in sight."""
        emulator = self.pane.emulator
        height = self.size.height
        first = min(self._first_row, emulator.cursor.y)
        if emulator.cursor.y >= first + height:
            first = emulator.cursor.y - height // 2
        self._first_row = max(min(first, emulator.lines - height), 0)

    def _follow_sideways(self) -> None:
        """The same in one too narrow. A hidden cursor may be anywhere, so it is not followed."""
        emulator = self.pane.emulator
        width = self.size.width
        if self.scrollback:
            x = self.scrollback.cursor.x if self.copy_mode else self.left
            columns = self.scrollback.text.columns
        else:
            x = 0 if emulator.cursor.hidden else emulator.cursor.x
            columns = emulator.columns
        if not self.left <= x < self.left + width:
            self.left = 0 if x < width else x - width // 2
        self.left = max(min(self.left, columns - width), 0)

    def draw(self, cursor: Position | None) -> tuple[str, Position | None]:
        emulator = self.pane.emulator
        area = self.area
        painter = self._painter
        if not area or (painter and not self._is_dirty) or (emulator.in_frame and not self.scrollback):
            return "", cursor
        if painter is None:
            at_edge = area.right == self._outer_width
            full_width = area.width == self._outer_width
            painter = self._painter = Painter(
                emulator, *area, touches_right_edge=at_edge, full_width=full_width
            )
        self._is_dirty = False
        if self.scrollback or self.left or emulator.columns > area.width:
            self._follow_sideways()
        if not self.scrollback and (self._first_row or emulator.lines > area.height):
            self._follow_cursor()
        painter.first_row = self._first_row
        return painter.paint(cursor, self.rows() if self.scrollback or self.left else None)

    def rows(self) -> list[Row]:
        """What is in sight."""
        emulator = self.pane.emulator
        stop = min(self._first_row + self.size.height, emulator.lines)
        rows = self.scrollback.rows() if self.scrollback else map(emulator.row, range(self._first_row, stop))
        return [row.from_column(self.left) for row in rows]

    def focus(self) -> Focus | None:
        emulator = self.pane.emulator
        area = self.area
        if not area or not (self.pane.is_open or self.copy_mode):
            return None
        modes = None if self.copy_mode else emulator.input_modes
        if self.scrollback:
            y, x = self.scrollback.cursor
            hidden = self.copy_mode is None
            shape = 0
        else:
            cursor = emulator.cursor
            shape = emulator.cursor_shape
            x = min(cursor.x, emulator.columns - 1)
            y = cursor.y
            hidden = cursor.hidden
        x = x - self.left
        y = y - self.top
        if not (0 <= x < area.width and 0 <= y < area.height) or (emulator.in_frame and not self.scrollback):
            return Focus(modes)
        return Focus(modes, (area.x + x, area.y + y), hidden, shape)
