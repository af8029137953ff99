"""Tells whether a process belongs to an agent, by looking at its ancestors.

A process can change its own environment, but not theirs.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator

import psutil

CONFINED = "TAUWATCH_CONFINED"  # in the environment of a confined run, and of its holder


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
    """Whether any of `processes` is an agent of a session in `sessions_directory`.

    Sessions that are kept elsewhere do not count: an agent may start its own, as when it runs tests.
    """
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            variables = process.environ()
            if variables.get("TAUWATCH_ROLE") == "agent":
                home = os.path.dirname(variables.get("TAUWATCH_SESSION_DIR", ""))
                if os.path.samefile(home, sessions_directory):
                    return True
    return False


def has_a_confined_run(processes: Iterable[psutil.Process]) -> bool:
    """Whether any of `processes` is part of a confined run, of whatever session."""
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            if CONFINED in process.environ():
                return True
    return False
