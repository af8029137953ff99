"""Feeds one launch's output, keys and hooks to its provider's observer, in the order they happened."""

import logging
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import msgspec
from msgspec.structs import replace

from tauwatch.common.texts import well_formed_json
from tauwatch.runtime.agents.readiness import AdapterFailed
from tauwatch.runtime.agents.spool import Spool
from tauwatch.runtime.agents.turns import Turn
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.providers.evidence import AT_REST, Activity, Evidence
from tauwatch.runtime.providers.observer import Observer, ObserverContext
from tauwatch.runtime.terminal.emulator import ProgramStatus

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


class ObserverDriver:
    """Makes the calls to one launch's observer, and shields the session from its bugs.

    An observer that raises is replaced by one that sees nothing. The terminal goes on.
    """

    def __init__(
        self,
        provider: Provider,
        context: ObserverContext,
        spool: Spool,
        current_turn: Callable[[], Turn | None],
        on_hooks_applied: Callable[[], None],
    ) -> None:
        self._provider = provider
        self._current_turn = current_turn
        self._context = context
        self._spool = spool
        self._on_hooks_applied = on_hooks_applied
        self.hooks_applied = 0
        self._has_failed = False
        self._hooks_go_first = False
        self._owes_status = False
        self._rest: ProgramStatus | None = None  # in a replay, one that waits for its turn's hooks
        self.observer = Observer(context)

    def begin(self) -> None:
        context = replace(self._context, emit=self._emit)
        self.observer = self.guarded(self._provider.observer, context) or self.observer

    def _emit(self, evidence: Evidence) -> None:
        if not self._has_failed:  # its timers may still run
            self._context.emit(evidence)

    def guarded(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Call into the observer. If that raises, replace the observer and return None."""
        try:
            return call(*args, **kwargs)
        except Exception:
            log.exception("The %s adapter failed", self._provider.name)
            self.observer = Observer(replace(self._context, memory=self.observer.memory))
            self._has_failed = True
            self._context.emit(AdapterFailed())
            return None

    def apply_hooks(self, payload: bytes = b"", up_to: Callable[[bytes], bool] = lambda hook: False) -> None:
        """Apply the hooks in the spool, and then one that came without a file."""
        before = self.hooks_applied
        for spooled in self._spool.take(up_to):
            self.guarded(self._hook, spooled)
        if payload:
            self.guarded(self._hook, payload)
        if self.hooks_applied != before:
            self._on_hooks_applied()

    @property
    def _is_answered(self) -> bool:
        turn = self._current_turn()
        return turn is not None and turn.answer is not None

    def _hook(self, payload: bytes) -> None:
        self.hooks_applied += 1
        try:
            self.observer.hook(well_formed_json(payload))
        except (msgspec.DecodeError, UnicodeError) as error:
            log.warning("A hook was not understood: %s", type(error).__name__)

    def replay(self, missed: bytes, backlog: bytes) -> None:
        """Go through what happened while no session was looking.

        Nothing says how its hooks and its output were interleaved. So each turn is taken to have begun
        before its hooks, and to have stopped after them.
        """
        self._hooks_go_first = self._provider.is_assistant
        self._context.pane.replay(missed, backlog)
        self._hooks_go_first = False
        if self._owes_status:
            self.apply_hooks()
            self.guarded(self.observer.status, "", self._context.pane.emulator.statuses.get(""))
        self.output_read(missed + backlog)
        self.apply_hooks()

    # What the pane reports.

    def status_reported(self, record_id: str, status: ProgramStatus | None) -> None:
        state = status.state if status and not record_id else None
        if self._hooks_go_first:
            self._owes_status = state != Activity.WORKING
            if self._owes_status:
                self._rest = self._rest or (status if state in AT_REST else None)
                return
            if self._rest and self._current_turn():
                self.apply_hooks(
                    up_to=lambda hook: self._is_answered and self.observer.opens_turn(well_formed_json(hook))
                )
                self.guarded(self.observer.recall, self._rest)
            self._rest = None
        elif state in AT_REST and self._current_turn():
            self.apply_hooks()  # a session that was held up reads this before the hook's notice
        self.guarded(self.observer.status, record_id, status)

    def output_read(self, data: bytes) -> None:
        self.guarded(self.observer.output, data)

    def keys_typed(self, keys: bytes) -> None:
        self.guarded(self.observer.keys, keys)
