"""Waits for a program to show that it has acted on a command."""

from collections.abc import Callable

from tauwatch.runtime.providers.observer import Later

_WITHIN = 5  # seconds, for a command that shows nothing
_LINES = 3


class Reaction:
    """Watches the last lines above a prompt box, from the submit key until they change.

    A program may empty its box at once, and then lose a prompt that comes while it changes conversation.
    """

    def __init__(self, later: Later, on_overdue: Callable[[], object]) -> None:
        self._later = later
        self._on_overdue = on_overdue
        self._lines: list[str] = []
        self._wait: object = None

    def expect(self) -> None:
        wait = self._wait = object()
        self._later(_WITHIN, lambda: self._give_up(wait))

    def _give_up(self, wait: object) -> None:
        if self._wait is wait:
            self._wait = None
            self._on_overdue()

    def cancel(self) -> None:
        self._wait = None

    def is_due(self, above: str) -> bool:
        """Whether it is still to come. `above` is the text above an empty prompt box."""
        lines = [line.strip() for line in above.splitlines() if line.strip()][-_LINES:]
        if lines != self._lines:
            self._lines = lines
            self._wait = None
        return self._wait is not None
