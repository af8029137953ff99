"""Ends a process and all that it started, for an agent, a run or a shell step.

Those carry a token in their environment, by which they are found even after a crash.
"""

import contextlib
import os
import signal
import time
from collections.abc import Iterable

import psutil

GRACE = 3.0


def carries(pid: int, token: str) -> bool:
    """Whether that process has this token in its environment."""
    with contextlib.suppress(psutil.Error, OSError):
        return psutil.Process(pid).environ().get("TAUWATCH_TOKEN") == token
    return False


def _members(leader: int | None, token: str | None) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            # An orphan has lost its parent but not its session. A daemon has only its environment.
            in_session = os.getsid(process.pid) == leader
            if in_session or (token and carries(process.pid, token)):
                found |= {process, *process.children(recursive=True)}
    return found


def _alive(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    alive = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.add(process)
    return alive


def end_tree(leader: int | None, token: str | None = None) -> None:
    """Hang up on `leader`'s session and descendants, and on whatever carries `token`; then kill. Blocks."""
    remaining: set[psutil.Process] = set()
    polite = (signal.SIGTERM, signal.SIGHUP, signal.SIGCONT)
    # Each round looks again, for what was started during the last.
    for signals in (polite, (signal.SIGKILL,), (signal.SIGKILL,)):
        if not (remaining := _alive(remaining | _members(leader, token))):
            return
        for process in remaining:
            with contextlib.suppress(psutil.Error):
                for number in signals:
                    process.send_signal(number)
        deadline = time.monotonic() + GRACE
        # No portable call waits for a process that is not one's child.
        while (remaining := _alive(remaining)) and time.monotonic() < deadline:
            time.sleep(0.01)
