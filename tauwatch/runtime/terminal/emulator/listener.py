"""The interface through which the emulator tells and asks its owner, and the palette that it asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from tauwatch.runtime.terminal.emulator.status import ProgramStatus

_XTERM_COLORS = (
    *("000000", "cd0000", "00cd00", "cdcd00", "0000ee", "cd00cd", "00cdcd", "e5e5e5"),
    *("7f7f7f", "ff0000", "00ff00", "ffff00", "5c5cff", "ff00ff", "00ffff", "ffffff"),
)
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
Colour = Annotated[str, Meta(pattern=r"\Argb:[0-9a-fA-F]{1,4}(/[0-9a-fA-F]{1,4}){2}\Z")]


def channels_of(colour: Colour) -> tuple[float, ...]:
    """Its red, green and blue, each from 0 to 1."""
    return tuple(int(digits, 16) / (16 ** len(digits) - 1) for digits in colour[4:].split("/"))


@dataclass(frozen=True, slots=True)
class Palette:
    """The colours of the user's terminal, each as `rgb:rrrr/gggg/bbbb`, or None where it has not said."""

    foreground: Colour | None = None
    background: Colour | None = None
    indexed: Mapping[int, Colour] = field(default_factory=dict)

    def color(self, index: int) -> str:
        """One of the 256 indexed colours; xterm's if `indexed` lacks it."""
        if index in self.indexed:
            return self.indexed[index]
        if index < 16:
            channels = list(bytes.fromhex(_XTERM_COLORS[index]))
        elif index < 232:
            channels = [_CUBE_LEVELS[(index - 16) // place % 6] for place in (36, 6, 1)]
        else:
            channels = [8 + 10 * (index - 232)] * 3
        return "rgb:" + "/".join(f"{channel:02x}" * 2 for channel in channels)

    @property
    def is_dark(self) -> bool | None:
        if self.background is None:
            return None
        red, green, blue = channels_of(self.background)
        return 0.299 * red + 0.587 * green + 0.114 * blue < 0.5


class Listener:
    """Receives an emulator's replies and reports, synchronously during `feed`. This base ignores them all."""

    def reply(self, data: bytes) -> None:
        """The answer to a query, to be written to the pty."""

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """An OSC 7501 report. The root record's id is empty; None means that the record is gone."""

    def bell(self) -> None:
        """The program rang the bell."""

    def clipboard(self, selection: str, base64_data: str) -> None:
        """A valid OSC 52 write."""

    def notify(self, text: str) -> None:
        """A desktop notification, by OSC 9 or 777."""

    def palette(self) -> Palette:
        """The colours with which to answer queries."""
        return Palette()
