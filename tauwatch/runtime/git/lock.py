"""The lock that whatever writes to a repository holds, in this session or any other."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.locks import take_lock
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git


def _acquire(lock: int, checkout: Checkout) -> None:
    """Waits `git.timeout` for each holder, however many come first."""
    holder: int | None = None
    deadline = 0.0

    def still_waiting() -> None:
        nonlocal holder, deadline
        if (taken_at := os.fstat(lock).st_mtime_ns) != holder:
            holder = taken_at
            deadline = time.monotonic() + checkout.git.timeout
        if time.monotonic() > deadline:
            message = f"Another command is still writing to {printable(checkout.root)}. This one did nothing."
            raise Failure("timed_out", message, "Try again when it has ended, or raise git.timeout.")

    take_lock(lock, fcntl.LOCK_EX, still_waiting)
    os.utime(lock)


@contextlib.contextmanager
def turn(checkout: Checkout, name: str = "turn") -> Iterator[Git]:
    """Hold the repository's lock, and give the `Git` to write with.

    What that runs keeps the lock, even if this process is killed.
    """
    lock = os.open(checkout.common / f"tauwatch-{name}", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        _acquire(lock, checkout)
        yield replace(checkout.git, lock=lock)
    finally:
        os.close(lock)
