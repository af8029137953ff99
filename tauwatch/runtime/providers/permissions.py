"""Matches permission requests to their dialogs, and answers them with a key.

A key reaches whatever dialog is on the screen.

Hooks report requests in another order than the dialogs show them. So a request can be answered only while the
dialog fits it, and fits no other.
"""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog
from tauwatch.runtime.providers.evidence import PermissionAsked
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.pane import Pane

_SETTLES_IN = 0.6  # a dialog ignores keys when it has just opened, and the screen trails a person's key
_REDRAWN_WITHIN = 1
_TAKEN_WITHIN = 5


def _digest(dialog: ScreenDialog) -> str:
    return hashlib.sha256(repr(dialog).encode()).hexdigest()


@dataclass(eq=False)
class _Pending:
    request: PermissionAsked
    fits: Recognises
    key: str = ""  # given when it is first seen
    is_from_subagent: bool = False  # which may work on after the agent's own turn
    is_answered: bool = False  # by us, though its dialog may still show


class Permissions:
    """One launch's open permission requests, and which of them the screen shows."""

    allow_key = b"1"
    deny_key = b"\x1b"

    def __init__(
        self,
        pane: Pane,
        emit: Callable[[PermissionAsked], None],
        read_dialog: Callable[[Emulator], ScreenDialog | None],
        on_gone: Callable[[], None],
        is_adopted: bool,
    ) -> None:
        """`on_gone` is called when a request's dialog has given way to one that is no known request's."""
        self._pane = pane
        self._emit = emit
        self._read_dialog = read_dialog
        self._on_gone = on_gone
        self._is_adopted = is_adopted
        self._loop = asyncio.get_running_loop()
        self._pending: list[_Pending] = []
        self._shown: _Pending | None = None
        self._unmatched: PermissionAsked | None = None  # what a dialog that fits no request is taken for
        self._is_blocked = False
        self._is_undisturbed = True
        self._changed_at = 0.0
        self.typed_at = 0.0  # when a person last did
        self._recheck: asyncio.TimerHandle | None = None

    def asked(
        self, request: PermissionAsked, fits: Recognises | None, is_from_subagent: bool = False
    ) -> None:
        """Note a request from a hook.

        `fits` recognises its dialog. With none, the request is answered in the terminal.
        """
        self._is_undisturbed = False
        if fits:
            self._pending.append(_Pending(request, fits, is_from_subagent=is_from_subagent))
        else:
            self._unmatched = request
        self.look()
        if self._shown is None:
            self._emit(request)

    def reported(self, is_blocked: bool) -> None:
        """Note whether the program reports that it is blocked."""
        if self._is_blocked and not is_blocked:
            self.forget()
        self._is_blocked = is_blocked
        self._shown = None

    def forget(self) -> None:
        self._pending = []
        self._unmatched = None

    def turn_ended(self) -> None:
        waiting = [each for each in self._pending if each.is_from_subagent and not each.key]
        self.forget()
        self._pending = waiting

    def keys_typed(self) -> None:
        self.note_change()
        self.typed_at = self._changed_at
        self._is_undisturbed = False

    def note_change(self) -> None:
        """Note that the dialog is about to ignore keys for a moment."""
        self._changed_at = self._loop.time()

    @property
    def is_asking(self) -> bool:
        """Whether the dialog that shows is taken for a permission request."""
        if self._is_undisturbed and self._is_adopted:  # an earlier session process may have received one
            return self._dialog() is not None
        return bool(self._shown or self._unmatched or any(not each.key for each in self._pending))

    def _dialog(self) -> ScreenDialog | None:
        return self._read_dialog(self._pane.emulator) if self._is_blocked else None

    def _fitting(self, dialog: ScreenDialog | None) -> _Pending | None:
        fitting = [each for each in self._pending if dialog and each.fits(dialog)]
        return fitting[0] if len({each.request for each in fitting}) == 1 else None

    def look(self) -> None:
        """Emit the request whose dialog has come up, with the key by which it can be answered."""
        if not self._pending or self._pane.emulator.in_frame:
            return
        if dialog := self._dialog():
            self._pending = [each for each in self._pending if not each.is_answered or each.fits(dialog)]
        found = self._fitting(dialog)
        if dialog and found and found is not self._shown and not found.is_answered:
            self._shown = found
            self._changed_at = self._loop.time()
            found.key = found.key or f"{new_id('p')} {_digest(dialog)}"
            self._emit(replace(found.request, key=found.key))
        elif self._shown and not found and not self._recheck:
            self._recheck = self._loop.call_later(_REDRAWN_WITHIN, self._check_gone)

    def _check_gone(self) -> None:
        self._recheck = None
        if self._shown and self._pane.is_open and self._fitting(self._dialog()) is None:
            self._shown = None
            if self._unmatched:
                self._emit(self._unmatched)
            self._on_gone()

    @property
    def delay(self) -> float:
        return self._changed_at + _SETTLES_IN - self._loop.time()

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        """Press the key that allows or denies the request. False if its dialog is not the one shown."""
        if self._is_undisturbed:
            # An earlier session process received the request. The dialog must be just as that one saw it.
            inherited = _Pending(
                replace(request, key=""), lambda dialog: request.key.endswith(_digest(dialog)), request.key
            )
            self._pending = [inherited]
        found = self._fitting(self._dialog())
        if found is None or found.key != request.key or found.is_answered:
            return False
        found.is_answered = True
        self._shown = found
        self._pane.type(self.allow_key if allow else self.deny_key)
        self._loop.call_later(_TAKEN_WITHIN, self._check_taken, found)
        return True

    def _check_taken(self, answered: _Pending) -> None:
        # A second key could reach the next dialog, so the rest is left to a person.
        if self._pane.is_open and self._fitting(self._dialog()) is answered:
            self._emit(answered.request)
