"""Takes a file lock in a way that lets the caller time out, or say why it waits."""

import fcntl
import time
from collections.abc import Callable
from typing import IO

_POLL_INTERVAL = 0.005  # flock itself takes no time limit


def take_lock(file: IO[str] | int, mode: int, still_waiting: Callable[[], object]) -> None:
    """Return with the lock held. `still_waiting` is called meanwhile, and gives up by raising."""
    while True:
        try:
            return fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            still_waiting()
            time.sleep(_POLL_INTERVAL)
