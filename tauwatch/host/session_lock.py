"""The lock that lets one process at a time use a session's directory."""

import fcntl
import os
import time

from tauwatch.common.errors import Failure
from tauwatch.common.locks import take_lock

_EXIT_TIMEOUT = 60.0  # the process before may still be pausing its agents


def hold_session_lock(directory: str) -> None:
    """Take the lock and hold it until this process exits.

    Its release tells `session kill` and the next session that the process has gone.
    """
    path = os.path.join(directory, "session.lock")
    deadline = time.monotonic() + _EXIT_TIMEOUT

    def still_waiting() -> None:
        if time.monotonic() > deadline:
            hint = "An earlier session process is stopped or stuck. Continue it, or end it."
            raise Failure("timed_out", f"Another process holds {path}.", hint)

    take_lock(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), fcntl.LOCK_EX, still_waiting)
