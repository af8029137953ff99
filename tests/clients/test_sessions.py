"""`session list` and `session kill`."""

import json
import os
import signal

import psutil
import pytest

from tests.support.box import is_running
from tests.support.limits import lengthen
from tests.support.waiting import until


def listed(box, *options):
    return [row["session_id"] for row in json.loads(box.run("session", "list", "--json", *options).stdout)]


def test_list_creates_nothing_and_takes_no_row_from_the_disk(box):
    lengthen(box, "clients.sessions._PROBE_TIMEOUT")
    done = box.run("session", "list", "--json")
    assert (done.returncode, done.stdout, list(box.tauwatch_home.iterdir())) == (0, "[]\n", [])
    box.run("-s", "live", "session", "start")
    box.start().stop(signal.SIGKILL)
    sessions = box.session_directory.parent
    (sessions / "empty").mkdir()
    (sessions / "not a name").touch()
    (sessions / "alias").symlink_to("live")
    before = sorted(box.tauwatch_home.rglob("*"))
    done = box.run("session", "list")
    assert ([row.split("\t")[0] for row in done.stdout.splitlines()], done.stderr) == (["live"], "")
    assert sorted(box.tauwatch_home.rglob("*")) == before


def test_rows_are_escaped_and_dir_matches_the_canonical_root_exactly(box):
    lengthen(box, "clients.sessions._PROBE_TIMEOUT")
    (root := box.project / "a\\b\tc\nd\re\x1bf").mkdir()
    (root / "inside").mkdir()
    (box.project / "link").symlink_to(root)
    pid = json.loads(box.run("session", "start", "--json", cwd=box.project / "link").stdout)["pid"]
    assert box.run("session", "list").stdout == f"main\t{box.project}/a\\\\b\\tc\\nd\\re\\u{{1b}}f\t{pid}\n"
    assert [listed(box, "--dir", each) for each in ("link/", "link/inside/..", "link/inside", ".")] == [
        ["main"],
        ["main"],
        [],
        [],
    ]
    assert [
        box.run("session", "list", "--dir", each).returncode for each in ("missing", "../.bashrc", "")
    ] == [2] * 3


def test_sessions_that_do_not_answer_are_counted_in_one_warning(box):
    lengthen(box, "clients.sessions._PROBE_TIMEOUT", 6)
    pids = [json.loads(box.run("-s", name, "session", "start", "--json").stdout)["pid"] for name in "abc"]
    for pid in pids[:2]:
        os.kill(pid, signal.SIGSTOP)
    done = box.run("session", "list")
    for pid in pids[:2]:
        os.kill(pid, signal.SIGCONT)
    assert (done.returncode, done.stdout[:2], done.stdout.count("\n")) == (0, "c\t", 1)
    assert done.stderr == "tauwatch: 2 running session(s) did not answer.\n"


def test_kill_uses_no_signal_and_waits_for_the_process(session):
    session.call(
        "agent spawn", "stubborn", "--provider", "command", "--", "sh", "-c", "trap '' HUP TERM; echo on; cat"
    )
    session.wait_for_text("stubborn", "on")
    terminal = session.attach()
    os.kill(session.pid, signal.SIGSTOP)
    until(lambda: psutil.Process(session.pid).status() == psutil.STATUS_STOPPED)  # till then it is pending
    killing = session.run_later("session", "kill", "main")
    with pytest.raises(TimeoutError):
        killing.result(timeout=1)
    with open(f"/proc/{session.pid}/status") as status:
        assert {line.split()[1].strip("0") for line in status if line.startswith(("SigPnd", "ShdPnd"))} == {
            ""
        }
    os.kill(session.pid, signal.SIGCONT)
    assert (killing.result().returncode, is_running(session.pid)) == (0, False)
    assert (terminal.wait_for_exit(), listed(session)) == (0, [])
