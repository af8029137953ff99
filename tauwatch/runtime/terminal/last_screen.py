"""The screen that a program showed last, which outlasts the program and the session."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Self

from tauwatch.common.files import replace_file
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.keys import REPORT
from tauwatch.runtime.terminal.pane import OutputListener

_FILE = "last.screen"
_NO_REPORTS = b"\x1b[?9;1000;1002;1003;1004;1007;2026;2031l"  # so that the wheel scrolls, and wakes nothing


def save_last_screen(folder: Path, emulator: Emulator) -> None:
    with contextlib.suppress(OSError):  # on a full disk, stopping the program matters more
        replace_file(str(folder / _FILE), emulator.checkpoint())


class LastScreen(Display):
    """A screen with no program behind it. It takes keys only while something is there to be told of them."""

    def __init__(self, emulator: Emulator) -> None:
        emulator.feed(_NO_REPORTS)
        super().__init__(emulator)
        self.is_open = False
        self.taps: list[OutputListener] = []
        self._typed: Callable[[bytes], object] | None = None

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            return cls(Emulator.restore((folder / _FILE).read_bytes()))
        except (OSError, ValueError):
            return None

    def pass_keys_to(self, typed: Callable[[bytes], object] | None) -> None:
        self._typed = typed
        self.is_open = typed is not None

    def type(self, keys: bytes) -> None:
        if self._typed and (pressed := REPORT.sub(b"", keys)):
            self._typed(pressed)

    def _resize(self, columns: int, lines: int) -> None:
        """It keeps its size, since nothing could draw it again."""
