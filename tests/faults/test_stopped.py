"""A session or a keeper that SIGSTOP has stopped."""

import contextlib
import fcntl
import os
import signal
import subprocess

import psutil
import pytest

from tests.support.box import TAUWATCH
from tests.support.waiting import until


@contextlib.contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_client_keeps_its_own_timeout_and_without_one_says_what_it_waits_for(session):
    session.puppet(ready=False)
    with stopped(session.pid):
        short = session.run_later("send", "bot", "hi", "--timeout", "100ms")
        long = session.run_later("send", "bot", "--stdin", "--timeout", "100ms", stdin=b"x" * 1_000_000)
        terminal = session.terminal()
        spawn = [TAUWATCH, "agent", "spawn", "late", "--provider", "shell"]
        patient = subprocess.Popen(
            spawn,
            env=session.environment,
            cwd=session.project,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        assert b"Waiting for session 'main', which does not answer" in patient.stderr.readline()
        terminal.wait_for("which does not answer")
        for done in (short.result(), long.result()):
            assert (done.returncode, "does not answer" in done.stderr) == (5, True)
    assert (patient.communicate()[1], patient.returncode) == (b"", 0)
    terminal.wait_for("Inbox")


def test_timeout_holds_while_another_client_is_stuck_in_a_start(box):
    box.session_directory.mkdir(parents=True)
    with (box.session_directory / "start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert box.run("send", "bot", "hi", "--timeout", "100ms").returncode == 5


@pytest.mark.faults
def test_spawn_names_a_stopped_keeper_and_leaves_no_process_behind(session):
    keeper = psutil.Process(session.shell("sh")["pid"]).parent()
    with stopped(keeper.pid):
        for name in ("one", "two"):
            refusal = session.refusal("agent spawn", name, "--provider", "shell")
            assert (refusal.exit_code, refusal.message) == (5, "The keeper process does not answer.")
    until(lambda: session.run("agent", "spawn", "one", "--provider", "shell").returncode == 0)
    kept = {session.agent(name)["pid"] for name in ("sh", "one")}
    until(lambda: {child.pid for child in keeper.children()} == kept)
