"""The processes that a test's session has started."""

import contextlib

import psutil


def helpers(session, kind):
    """`kind` is "workers" or "watcher"."""
    found = []
    for child in psutil.Process(session.pid).children():
        with contextlib.suppress(psutil.Error):
            if any(word.startswith("tauwatch.") and word.endswith(f".{kind}") for word in child.cmdline()):
                found.append(child)
    return found


def command_lines(processes):
    """Of those that still run."""
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            yield process.cmdline()


def end(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
