"""Passes the mouse to a program that tracks it, and otherwise scrolls and selects in its terminal."""

import asyncio
import time

from tauwatch.widgets.terminal import mouse
from tauwatch.widgets.terminal.mouse import Mouse
from tauwatch.widgets.terminal.scrollback import Unit
from tauwatch.widgets.terminal.text import Point
from tauwatch.widgets.terminal.view import TerminalView

_WHEEL_ROWS = 3
_DOUBLE_CLICK_WITHIN = 0.4
_DRAG_SCROLL_EVERY = 0.05
_UNITS = (Unit.CHARACTER, Unit.WORD, Unit.LINE)  # by the count of clicks


def _cell_under(view: TerminalView, event: Mouse) -> Point:
    return Point(view.top + event.y - view.area.y, view.left + event.x - view.area.x)


class Pointer:
    """Follows one client's clicks and drags from one mouse event to the next."""

    def __init__(self) -> None:
        self._press: Mouse | None = None  # of the latest selection
        self._pressed_at = 0.0
        self._clicks = 0
        self._is_held = False
        self._is_selecting = False
        self._scrolling: asyncio.TimerHandle | None = None

    def point(self, view: TerminalView, event: Mouse) -> None:
        self.stop()
        emulator = view.pane.emulator
        modes = emulator.input_modes
        to_program = view.pane.is_open and not view.scrollback and not self._is_held
        if to_program and modes.mouse_tracking and not event.is_shifted:
            y, x = _cell_under(view, event)
            x = min(max(x, 0), emulator.columns - 1)
            y = min(max(y, 0), emulator.lines - 1)
            view.report(mouse.encode(event._replace(x=x, y=y), modes))
        elif to_program and event.wheel and emulator.alternate:
            arrow = (b"\x1bO" if modes.application_cursor else b"\x1b[") + (b"A" if event.wheel < 0 else b"B")
            view.report(arrow * _WHEEL_ROWS * modes.alternate_scroll)
        elif event.wheel:
            if view.scrollback or event.wheel < 0 or view.is_misfit:
                view.look_back().scroll(event.wheel * _WHEEL_ROWS)
                self._settle(view)
        elif event.is_left:
            self._select(view, event)

    def stop(self) -> None:
        if self._scrolling:
            self._scrolling.cancel()
            self._scrolling = None

    def _select(self, view: TerminalView, event: Mouse) -> None:
        if event.is_press:
            is_repeat = event == self._press and time.monotonic() < self._pressed_at + _DOUBLE_CLICK_WITHIN
            self._clicks = (self._clicks + 1) % len(_UNITS) if is_repeat else 0
            self._press = event
            self._pressed_at = time.monotonic()
            self._is_held = True
            self._is_selecting = False
        if not (self._is_held and self._press):
            return
        has_moved = (event.x, event.y) != (self._press.x, self._press.y)
        if not self._is_selecting and (has_moved or self._clicks):
            self._move(view, self._press)
            scrollback = view.look_back()
            scrollback.anchor = scrollback.cursor
            scrollback.unit = _UNITS[self._clicks]
            self._is_selecting = True
        if view.scrollback:
            self._move(view, event)
        if event.released:
            self._is_held = False
            if self._is_selecting:
                view.copy()
        elif not view.area.y <= event.y < view.area.bottom:
            loop = asyncio.get_running_loop()
            self._scrolling = loop.call_later(_DRAG_SCROLL_EVERY, self.point, view, event)
        if view.scrollback:
            self._settle(view)

    @staticmethod
    def _move(view: TerminalView, event: Mouse) -> None:
        view.look_back().go_to(*_cell_under(view, event))

    def _settle(self, view: TerminalView) -> None:
        if view.copy_mode or self._is_held or view.look_back().rows_below:
            view.redraw()
        else:
            view.go_live()
