"""Permission requests that are answered with a key, which reaches whatever dialog is on the screen.

Hooks report requests in another order than the dialogs show them, so each is looked for on the screen.
"""

import asyncio
import json
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tauwatch.runtime.providers.base import Scene
from tauwatch.runtime.providers.evidence import PermissionAsked
from tauwatch.runtime.stamps import new_id
from tauwatch.runtime.terminal.emulator import Emulator

_LAYOUT = re.compile(r"[\s│─❯›●]")
_ENOUGH = 40  # characters at either end of a command that a dialog has cut
_SETTLES_IN = 0.6  # a dialog ignores keys when it has just opened, and the screen trails a person's key
_TAKEN_WITHIN = 5
_ALLOW, _DENY = b"1", b"\x1b"


def squeezed(text: str) -> str:
    """Without what wrapping, frames and a moving choice add."""
    return _LAYOUT.sub("", text)


def command_marks(command: str, before: str, after: str) -> list[str]:
    """`before` and `after` are what the dialog puts around a command, so that no longer one passes for it."""
    whole = squeezed(command)
    ends = [before + whole[:_ENOUGH], whole[-_ENOUGH:] + after] if len(whole) > 2 * _ENOUGH else []
    return [before + whole + after, *ends]


def _marks(request: PermissionAsked) -> list[str]:
    return list(json.loads(request.key)[1:])


class Permissions:
    def __init__(self, scene: Scene, read_dialog: Callable[[Emulator], str | None]) -> None:
        self._pane, self._tell, self._read_dialog = scene.pane, scene.tell, read_dialog
        self._loop = asyncio.get_running_loop()
        self._pending: list[PermissionAsked] = []
        self._shown: PermissionAsked | None = None
        self._answered: list[PermissionAsked] = []  # by us, while their dialog may still show
        self._is_blocked = self._has_heard = False
        self._stirred_at = 0.0

    def asked(self, request: PermissionAsked, marks: Sequence[str] = ()) -> None:
        """Its dialog has one of the `marks`, best first. With none, it is answered in the terminal."""
        self._has_heard = True
        if marks:
            self._pending.append(replace(request, key=json.dumps([new_id("p"), *map(squeezed, marks)])))
        self.look()
        if self._shown is None:
            self._tell(request)

    def reported(self, is_blocked: bool) -> None:
        if self._is_blocked and not is_blocked:
            self.forget()
        self._is_blocked, self._shown = is_blocked, None

    def forget(self) -> None:
        self._pending, self._answered = [], []

    def stirred(self) -> None:
        self._stirred_at = self._loop.time()

    def _on_screen(self) -> PermissionAsked | None:
        dialog = self._read_dialog(self._pane.emulator) if self._pending and self._is_blocked else None
        found = {
            each: mark for each in self._pending for mark in reversed(_marks(each)) if mark in (dialog or "")
        }
        if not found:
            return None
        best = max(found, key=lambda each: len(found[each]))
        rivals = [mark for each, mark in found.items() if replace(each, key="") != replace(best, key="")]
        # A rival is ruled out only if its mark shows as a mere part of this one's.
        return best if all(mark in found[best] and mark != found[best] for mark in rivals) else None

    def look(self) -> None:
        request = None if self._pane.emulator.in_frame else self._on_screen()
        if request and request != self._shown and request not in self._answered:
            self._pending = [each for each in self._pending if each not in self._answered]
            self._shown = request
            self.stirred()
            self._tell(request)

    @property
    def delay(self) -> float:
        return self._stirred_at + _SETTLES_IN - self._loop.time()

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        if not (self._has_heard or self._pending):  # it was asked of an earlier session process
            self._pending.append(request)
        shown = self._on_screen()
        if shown is None or shown.key != request.key or shown in self._answered:
            return False
        self._answered.append(shown)
        self._pane.type(_ALLOW if allow else _DENY)
        self._loop.call_later(_TAKEN_WITHIN, self._check_taken, shown)
        return True

    def _check_taken(self, request: PermissionAsked) -> None:
        # A second key could reach the next dialog, so the rest is left to a person.
        if self._pane.is_open and self._on_screen() == request:
            self._tell(replace(request, key=""))
