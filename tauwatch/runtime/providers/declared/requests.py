"""Words a declared permission request, and tells its dialog from any other."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from tauwatch.config.definition import Event
from tauwatch.config.placeholders import filled, names_in
from tauwatch.runtime.providers.declared.events import field, text_at
from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.evidence import PermissionAsked
from tauwatch.runtime.providers.permission_text import permission_request

# Spaces, and the symbols outside ASCII of which frames, bullets and pointers are made.
_LAYOUT = re.compile(r"\s|[^\w\x00-\x7f]")
_LEAST_SHOWN = 32  # characters, of a dialog whose top is off the screen


def dialog_text(text: str) -> str:
    """The text without what wrapping, frames and a moving pointer add, so that it can be compared."""
    return _LAYOUT.sub("", unicodedata.normalize("NFC", text))


def request_in(data: Any, event: Event, cwd: str) -> PermissionAsked:
    given = field(data, event.input or "")
    if isinstance(given, str):
        given = {"command": given}
    elif isinstance(given, dict) and "file_path" not in given and given.keys() & {"content", "new_string"}:
        given = {"file_path" if key == "path" else key: each for key, each in given.items()}
    tool = text_at(data, event.tool) or "a tool"
    return permission_request(tool, given, text_at(data, event.directory) or cwd)


class Recogniser:
    """A test of whether a dialog is one request's. Once it has seen that dialog, no other fits."""

    def __init__(self, data: Any, shows: str, is_alone: Callable[[], bool]) -> None:
        """`is_alone` says whether no other request is open."""
        # It is split before it is filled in, so that a star in a command is only a star.
        pieces = (filled(piece, lambda path: text_at(data, path) or "") for piece in shows.split("*"))
        self._pieces = [dialog_text(piece) for piece in pieces]
        # With none of its fields, only the words that every dialog has would be left.
        self._is_blank = not any(dialog_text(text_at(data, path) or "") for path in names_in(shows))
        self._is_alone = is_alone
        self._seen: ScreenDialog | None = None

    def __call__(self, dialog: ScreenDialog) -> bool:
        if self._is_blank:
            return False
        # Two requests may end alike, so the end of a dialog tells nothing while there are two.
        fits = self._begins(dialog.box) or (dialog.is_cut and self._is_alone() and self._ends_in(dialog.box))
        if fits and self._seen is None:
            self._seen = dialog
        return fits and dialog == self._seen

    def _begins(self, box: str) -> bool:
        rest = box
        for piece in self._pieces:
            if piece not in rest:
                return False
            rest = rest[rest.index(piece) + len(piece) :]
        return box.startswith(self._pieces[0])

    def _ends_in(self, box: str) -> bool:
        last = self._pieces[-1]
        at = box.rfind(last[-_LEAST_SHOWN:])
        return len(last) >= _LEAST_SHOWN and at >= 0 and last.endswith(box[: at + _LEAST_SHOWN])
