"""A pause that lasts while a program is at work, since a busy machine makes it slow to show that."""

from collections.abc import Callable

from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.processes import cpu_seconds, with_descendants

_AT_WORK = 0.05  # seconds of CPU in one pause
_MOST_PAUSES = 12


class BusyPause:
    """Is on after `start` until the program has used next to no CPU for a pause, and then calls `ended`."""

    def __init__(self, pid: int, ended: Callable[[], object]) -> None:
        self._pid = pid
        self._ended = ended
        self._pause = Pause(self._check)
        self._used = 0.0
        self._pauses = 0

    @property
    def is_on(self) -> bool:
        return self._pause.is_on

    def start(self) -> None:
        self._used = cpu_seconds(with_descendants(self._pid))
        self._pauses = 1
        self._pause.start()

    def _check(self) -> None:
        before, self._used = self._used, cpu_seconds(with_descendants(self._pid))
        if self._used - before >= _AT_WORK and self._pauses < _MOST_PAUSES:
            self._pauses += 1
            self._pause.start()
        else:
            self._ended()
