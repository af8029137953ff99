"""The emulator as its users see it: bytes go in, and rows, status and checkpoints come out."""

from collections.abc import Mapping
from typing import Any, Self

from tauwatch.runtime.terminal.emulator import modes
from tauwatch.runtime.terminal.emulator.checkpoint import Checkpoint
from tauwatch.runtime.terminal.emulator.interpreter import interpret
from tauwatch.runtime.terminal.emulator.listener import Listener
from tauwatch.runtime.terminal.emulator.row import Row
from tauwatch.runtime.terminal.emulator.screen import TerminalScreen
from tauwatch.runtime.terminal.emulator.status import ProgramStatus
from tauwatch.runtime.terminal.emulator.style import Style
from tauwatch.runtime.terminal.emulator.style_table import StyleTable

# Input is taken in slices, so that what one call to feed allocates does not depend on how much it is given.
_SLICE_BYTES = 1 << 16
_STYLE_SLACK_BYTES = 1 << 18


class Emulator(TerminalScreen):
    """A terminal: feed it a program's output, and read rows, modes and status from it."""

    def __init__(
        self, columns: int, lines: int, *, scrollback: int = 10_000, listener: Listener | None = None
    ) -> None:
        super().__init__(columns, lines, scrollback=scrollback, listener=listener)
        self._style_limit = _STYLE_SLACK_BYTES

    def feed(self, data: bytes) -> None:
        """Take any bytes, split anywhere."""
        for start in range(0, len(data), _SLICE_BYTES):
            interpret(self, self.tokenizer.pieces(bytes(data[start : start + _SLICE_BYTES])))
            if self.grid.styles.weight > self._style_limit:
                self._renew_styles()

    def checkpoint(self) -> bytes:
        """The whole state, including the scrollback and a half-parsed sequence."""
        return Checkpoint.capture(self).encode()

    @classmethod
    def restore(cls, data: bytes, listener: Listener | None = None) -> Self:
        """The emulator that made a checkpoint. Raises ValueError if that is damaged or of another version."""
        saved = Checkpoint.decode(data)
        emulator = cls(saved.columns, saved.lines, scrollback=saved.scrollback, listener=listener)
        saved.apply(emulator)
        return emulator

    def _renew_styles(self) -> None:
        """Free the styles that no row uses any more."""
        old = self.grid.styles
        new = StyleTable()
        self.pen = new.with_link(self.pen, old.link(self.pen))
        for grid in (*self.grids, self.history.recent):
            grid.adopt(new)
        self._style_limit = 2 * new.weight + _STYLE_SLACK_BYTES

    # Reading

    @property
    def statuses(self) -> Mapping[str, ProgramStatus]:
        return self.status_records

    @property
    def history_size(self) -> int:
        return 0 if self.alternate else len(self.history)

    @property
    def scrolled(self) -> int:
        """How many rows have entered the scrollback: `scrolled + y` names a row while output moves it."""
        return self.history.scrolled

    @property
    def display(self) -> list[str]:
        return [self.text(y) for y in range(self.lines)]

    def row(self, y: int) -> Row:
        """A row of the screen, or of the scrollback if `y` is negative."""
        if y >= 0:
            return self.grid.row(y)
        if -y > self.history_size:
            raise IndexError(f"row {y} is not in the scrollback")
        return self.history.row(y)

    def text(self, y: int, start: int = 0, stop: int | None = None) -> str:
        return self.row(y).text(start, self.columns if stop is None else stop)

    def runs(self, y: int, start: int = 0, stop: int | None = None) -> list[tuple[str, Style]]:
        """Text by style, exactly `stop - start` cells wide. Half a wide character becomes a space."""
        return self.row(y).runs(start, self.columns if stop is None else stop)

    def style_at(self, y: int, x: int) -> Style:
        return self.row(y).style_at(x)

    # pyte's own versions of these would work on its unused buffer.

    def draw(self, data: str) -> None:
        self.feed(data.encode(errors="replace"))

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        modes.set_modes(self, numbers, bool(kwargs.get("private")), True)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        modes.set_modes(self, numbers, bool(kwargs.get("private")), False)
