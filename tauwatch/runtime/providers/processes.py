"""Looks at the processes of a CLI, which may run below a wrapper script and start others of its own."""

import contextlib
from collections.abc import Iterable, Iterator

import psutil


def with_descendants(pid: int) -> list[psutil.Process]:
    """The process, and then all below it. Empty if it has ended."""
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


def command_lines(processes: Iterable[psutil.Process]) -> Iterator[list[str]]:
    """The command line of each process that can still be read."""
    for process in processes:
        with contextlib.suppress(psutil.Error):
            yield process.cmdline()


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """The CPU time that the processes have used."""
    seconds = 0.0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])  # with the children that have ended
    return seconds
