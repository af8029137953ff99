"""A live preview of the last rows of an agent's terminal. It never resizes the terminal."""

from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from tauwatch.runtime.terminal.display import Display
from tauwatch.widgets.terminal import backdrop

_EVERY = 0.25


class Preview(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._pane: Display | None = None
        self._strips: list[Strip] = []

    def on_mount(self) -> None:
        self.set_interval(_EVERY, self._update_strips)

    def on_resize(self) -> None:
        self._update_strips()

    def show(self, pane: Display | None) -> None:
        self._hold(pane)
        self._update_strips()

    def on_unmount(self) -> None:
        self._hold(None)

    def _hold(self, pane: Display | None) -> None:
        if self._pane:
            self._pane.holders.discard(self)
        if pane:
            pane.holders.add(self)
        self._pane = pane

    def _update_strips(self) -> None:
        strips = []
        width, height = self.size
        if self._pane and height:
            emulator = self._pane.emulator
            if emulator.in_frame:
                return
            written = [y for y in range(emulator.lines) if emulator.text(y).strip()][-height:]
            strips = [Strip(backdrop.segments(emulator.row(y), width)) for y in written]
        if strips != self._strips:
            self._strips = strips
            self.refresh()

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.crop_extend(0, self.size.width, Style()).apply_style(Style())
