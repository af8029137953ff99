"""Tells an agent's processes by their ancestors, whose environments a process cannot change."""

import contextlib
import os
from collections.abc import Iterable, Iterator

import psutil


def lineage(pid: int) -> Iterator[psutil.Process]:
    """The process, its ancestors, and the leader of its process session, which an orphan still has."""
    with contextlib.suppress(psutil.Error, OSError):
        process: psutil.Process | None = psutil.Process(pid)
        while process and process.pid > 1:
            yield process
            process = psutil.Process(parent) if (parent := process.ppid()) else None
    with contextlib.suppress(psutil.Error, OSError):
        yield psutil.Process(os.getsid(pid))


def has_an_agent(processes: Iterable[psutil.Process], sessions_directory: str) -> bool:
    """Of any session there. Sessions that are kept elsewhere, as by tests that an agent runs, are its own."""
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            variables = process.environ()
            if variables.get("TAUWATCH_ROLE") == "agent":
                home = os.path.dirname(variables.get("TAUWATCH_SESSION_DIR", ""))
                if os.path.samefile(home, sessions_directory):
                    return True
    return False
