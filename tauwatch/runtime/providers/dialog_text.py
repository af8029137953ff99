"""The text of a permission dialog on the screen, and ways to tell which request it is for."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

_LAYOUT = re.compile(r"[\s│─❯›●]")
_SAMPLE = 16  # characters; few enough to fit a row on a phone


def squeezed(text: Iterable[str]) -> str:
    """The text without what wrapping, frames and a moving pointer add, so that it can be compared."""
    return _LAYOUT.sub("", "".join(text))


class ScreenDialog(NamedTuple):
    """A permission dialog's text, as `squeezed` leaves it.

    Only the CLI's own words are in `frame`, so an agent cannot pass text off as those.
    """

    frame: str
    box: str  # the command, the diff or the arguments
    is_cut: bool = False  # the box has only a part of it

    def shows_whole(self, text: str) -> bool:
        """Whether the box is `text`, as far as it goes."""
        whole = squeezed(text)
        return self.box == whole or (self.is_cut and len(self.box) >= _SAMPLE and self.box in whole)

    def shows_start_of(self, *texts: str) -> bool:
        starts = (squeezed(text.strip().partition("\n")[0])[:_SAMPLE] for text in texts)
        return self.is_cut or all(start in self.box for start in starts)


Recognises = Callable[[ScreenDialog], bool]


def scalars(arguments: object) -> list[str]:
    """Those of a tool's arguments that any dialog shows as they are written."""
    values = arguments.values() if isinstance(arguments, dict) else ()
    return [each for each in values if isinstance(each, str) and re.fullmatch(r"[\w ./-]+", each)]
