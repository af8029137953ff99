"""Asks a client's terminal for its colours and keyboard protocol, and keeps the answers."""

import re
from collections.abc import Callable
from dataclasses import replace

from tauwatch.common.colour_depth import Depth
from tauwatch.runtime.terminal.emulator import Palette
from tauwatch.widgets.outer.traits import Traits

_LAST_INDEX = 255  # only a terminal with 256 colours has it
# Every terminal answers the last one, so by then it has answered all that it knows.
_QUERIES = (
    "\x1b]10;?\a\x1b]11;?\a"
    + "".join(f"\x1b]4;{index};?\a" for index in (*range(16), _LAST_INDEX))
    + "\x1b[?u\x1b[>c"
)
_COLOUR = re.compile(rb"\x1b\](?:4;(\d{1,3})|(1[01]));(rgb:[0-9a-f]{1,4}(?:/[0-9a-f]{1,4}){2})[\a\x1b]", re.I)
_GNU_SCREEN = b"\x1b[>83;"


class TerminalProbe:
    """Refines a guess at a terminal's traits from its replies, and hands the result to `learned`."""

    def __init__(self, guess: Traits, learned: Callable[[Traits], None]) -> None:
        self._traits = guess
        self._learned = learned
        self._colours = Palette()
        self._has_kitty_keys = False
        self._is_answering = True

    def ask(self) -> str:
        """What to send to the terminal."""
        self._is_answering = True
        return _QUERIES

    def take(self, reply: bytes) -> None:
        if found := _COLOUR.match(reply):
            self._take_colour(found[1], found[2], found[3].decode())
        elif reply.endswith(b"u"):
            self._has_kitty_keys = True
        elif reply.endswith(b"c"):
            self._is_answering = False
            self._traits = replace(self._traits, is_gnu_screen=reply.startswith(_GNU_SCREEN))
        # A multiplexer's own answers overtake those that it fetches from the terminal around it.
        if not self._is_answering:
            self._learned(replace(self._traits, has_kitty_keys=self._has_kitty_keys, colours=self._colours))

    def _take_colour(self, index: bytes | None, role: bytes | None, colour: str) -> None:
        if index:
            self._colours = replace(self._colours, indexed={**self._colours.indexed, int(index): colour})
            if int(index) == _LAST_INDEX and self._traits.depth is Depth.BASIC:  # xterm's TERM hides them
                self._traits = replace(self._traits, depth=Depth.INDEXED)
        elif role == b"10":
            self._colours = replace(self._colours, foreground=colour)
        else:
            self._colours = replace(self._colours, background=colour)
