"""The processes that a test's session has started."""

import contextlib
import signal

import psutil

from tests.support.box import is_running
from tests.support.waiting import until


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


def reboot(session, agent):
    """Kill the session, the keeper that holds the agent, and all below that. Then start the session."""
    keeper = psutil.Process(session.agent(agent)["pid"]).parent()
    session.stop(signal.SIGKILL)
    end([keeper, *keeper.children(recursive=True)])
    until(lambda: not is_running(keeper.pid))
    session.start()
