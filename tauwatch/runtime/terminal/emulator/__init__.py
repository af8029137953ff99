"""A terminal emulator with no I/O, and a painter that copies it to a real terminal."""

from tauwatch.runtime.terminal.emulator.emulator import Emulator
from tauwatch.runtime.terminal.emulator.input_modes import InputModes
from tauwatch.runtime.terminal.emulator.listener import Listener, Palette, channels_of
from tauwatch.runtime.terminal.emulator.painter import Painter
from tauwatch.runtime.terminal.emulator.row import Row
from tauwatch.runtime.terminal.emulator.status import ProgramStatus
from tauwatch.runtime.terminal.emulator.style import Style

__all__ = [
    "Emulator",
    "InputModes",
    "Listener",
    "Painter",
    "Palette",
    "ProgramStatus",
    "Row",
    "Style",
    "channels_of",
]
