"""How the session's processes start."""

import contextlib
import resource
import select
import signal
import socket

import psutil
import pytest

from tauwatch.host.serving import raise_file_limit
from tests.support.box import TAUWATCH
from tests.support.waiting import until

# Loaded by every Python process. `subprocess` does not count: it runs no Python between fork and exec.
FORK_LOG = """
import os, sys
def note():
    with open(os.environ["HOME"] + "/forks", "a") as log:
        print(sys.orig_argv[3], *{"watchfiles", "pygit2", "psutil"} & set(sys.modules), file=log)
os.register_at_fork(before=note)
"""


def test_only_the_keeper_forks_and_it_has_no_library_that_uses_the_frameworks_of_macos(box):
    (box.home / "sitecustomize.py").write_text(FORK_LOG)
    box.environment["PYTHONPATH"] = str(box.home)
    box.start().shell("sh")
    (box.project / "a.txt").write_text("for a worker")
    assert box.call("file list")
    assert set((box.home / "forks").read_text().splitlines()) == {"tauwatch.host.keeper"}
    assert box.pid not in [child.pid for child in psutil.Process().children()]


def test_session_raises_its_file_limit_and_agents_keep_the_users(box):
    assert box.terminal("bash", "-c", f"ulimit -Sn 256; {TAUWATCH} session start").wait_for_exit() == 0
    session = psutil.Process(box.call("session start")["pid"])
    agent = psutil.Process(box.shell("sh")["pid"])
    assert session.rlimit(psutil.RLIMIT_NOFILE)[0] > 256
    assert agent.rlimit(psutil.RLIMIT_NOFILE) == (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1])


@pytest.mark.parametrize(("soft", "raised"), [(256, 8192), (10_000, 10_000)])
def test_file_limit_is_raised_under_an_infinite_hard_limit(monkeypatch, soft, raised):
    """Linux allows no such hard limit, so the two calls behave here as they do on macOS."""
    limits = [soft, resource.RLIM_INFINITY]

    def set_limits(_, wanted):
        if not 0 <= wanted[0] <= 10_240:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = wanted

    monkeypatch.setattr(resource, "getrlimit", lambda _: tuple(limits))
    monkeypatch.setattr(resource, "setrlimit", set_limits)
    raise_file_limit()
    assert limits == [raised, resource.RLIM_INFINITY]


def test_start_outlasts_the_socket_of_a_killed_session(session):
    """A child that it was starting holds that socket for a moment longer."""
    session.stop(signal.SIGKILL)
    (session.session_directory / "session.sock").unlink()
    with socket.socket(socket.AF_UNIX) as left:
        with contextlib.chdir(session.session_directory):
            left.bind("session.sock")
        left.listen()
        starting = session.run_later("session", "start")
        until(lambda: select.select([left], [], [], 0)[0])
    assert (starting.result().returncode, starting.result().stderr) == (0, "")
    assert session.call("agent list") == []
