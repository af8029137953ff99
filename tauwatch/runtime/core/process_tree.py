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
_SHELLS = ("sh", "bash", "dash", "zsh", "fish")
_OUR_SERVER = ["-m", "tauwatch", "mcp"]  # pi starts it in a session of its own, as late as the first turn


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


def _jobs(leader: int, token: str, since: float) -> set[psutil.Process]:
    members = _alive(_members(leader, token))
    jobs = set()
    for process in members:
        with contextlib.suppress(psutil.Error, OSError):
            is_apart = os.getsid(process.pid) != leader or process.parent() not in members
            is_command = (is_apart or process.name() in _SHELLS) and process.cmdline()[-3:] != _OUR_SERVER
            if is_command and process.pid != leader and process.create_time() > since:
                jobs.add(process)
    return jobs


def running_job(leader: int, token: str, since: float) -> str | None:
    """The name and id of a command that a CLI started after `since`, if one is running. Blocks.

    That is a shell, an orphan or a process in a session of its own. What a CLI keeps for itself, such as a
    language server, is none of those. A hook is, so there is a moment in which to end.
    """
    for process in sorted(_survivors(_jobs(leader, token, since)), key=lambda each: each.pid):
        with contextlib.suppress(psutil.Error):
            return f"{process.name()!r}, process {process.pid}"
    return None


def _survivors(processes: set[psutil.Process]) -> set[psutil.Process]:
    """Those that have not ended within the grace. No portable call waits for another's child."""
    deadline = time.monotonic() + GRACE
    while (processes := _alive(processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return processes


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
        remaining = _survivors(remaining)
