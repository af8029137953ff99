"""Slows bulk work down while a person types.

While a person types in one pane, the others that print in bulk take turns, so keys find the loop free.
"""

import math

_TYPING = 1.0  # seconds that a key counts for
_BULK = 1024  # bytes in one read
_TURN = 0.001  # several times what one read takes to emulate
_ECHO = 0.005  # in which a key has usually come back
_REST = 0.0015


class Pacing:
    """Knows when a key was last typed, and tells other work how long to wait.

    There is one for the session, because any number of floods must share the same few turns.
    """

    def __init__(self) -> None:
        self.typed_at = self._last_turn = -math.inf

    def rest(self, now: float) -> float:
        """How long other long work rests between its slices, so that most keys find the loop asleep."""
        if self.typed_at < now - _TYPING:
            return 0
        return max(self.typed_at + _ECHO - now, _REST)

    def next_turn(self, now: float, read: int, own_typed_at: float) -> float | None:
        """When a pane that has just read so many bytes may read again, unless that is at once."""
        if read < _BULK or not self.typed_at > now - _TYPING > own_typed_at:
            return None
        self._last_turn = max(self._last_turn, now) + _TURN
        return self._last_turn
