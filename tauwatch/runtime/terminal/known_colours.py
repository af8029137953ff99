"""Remembers the last terminal's colours, for programs that ask for them while nobody is attached."""

import contextlib
from pathlib import Path

import msgspec

from tauwatch.common.files import replace_file
from tauwatch.runtime.terminal.emulator import Palette


class KnownColours:
    """The last known palette. It is kept in the session's directory, so that it outlasts a restart."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "colours.json"
        self.palette = Palette()
        # If they cannot be read, the next client tells them again.
        with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
            self.palette = msgspec.json.decode(self._path.read_bytes(), type=Palette)

    def remember(self, palette: Palette) -> None:
        if palette != self.palette:
            self.palette = palette
            with contextlib.suppress(OSError):  # a full disk must not keep a client out
                replace_file(str(self._path), msgspec.json.encode(palette))
