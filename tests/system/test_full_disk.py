"""A real disk that fills: a small tmpfs, mounted where only the session and its agents see it."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.box import TAUWATCH
from tests.support.puppet import pasted
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.fixture
def small(box, need, monkeypatch):
    """The file that takes up the rest of the disk. Clients look in through /proc."""
    (state := box.tauwatch_home / "state").mkdir()
    starts = f"while read _; do {TAUWATCH} session start --json; done"
    script = f"{need('mount')} -t tmpfs -o size=12m small {state} && {starts}"
    unshare, pipe = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script], subprocess.PIPE
    with subprocess.Popen(unshare, stdin=pipe, stdout=pipe, env=box.environment, bufsize=0) as inside:

        def start():
            inside.stdin.write(b"\n")
            box.pid = json.loads(inside.stdout.readline())["pid"]
            return box

        monkeypatch.setattr(box, "start", start)
        box.tauwatch_home = Path(f"/proc/{inside.pid}/root{box.tauwatch_home}")
        box.session_directory = box.tauwatch_home / "state" / "sessions" / "main"
        box.environment["TAUWATCH_HOME"] = str(box.tauwatch_home)
        yield box.tauwatch_home / "state" / "filler"
        box.close()


def fill(filler):
    with contextlib.suppress(OSError), filler.open("ab", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


def test_full_disk_refuses_commands_keeps_terminals_and_loses_nothing(box, small):
    bot = box.start().puppet()
    first, second = box.send("bot", "one"), box.send("bot", "two")
    bot.prompt(1)
    bot.report("working")
    box.wait_for_delivery(first, delivery_phase="in_turn")
    fill(small)
    for line in (
        "send bot never",
        "agent spawn new --provider shell",
        "agent rename bot new",
        "session restart",
    ):
        done = box.run("--json", *line.split())
        error = json.loads(done.stderr)["error"]
        assert (done.returncode, error["code"], "Nothing was done" in error["message"]) == (
            1,
            "disk_full",
            True,
        )

    bot.report("done", "the answer")
    terminal = box.terminal(TAUWATCH)
    bot.say("x" * 3_000_000 + "\r\nstill shown")
    terminal.wait_for("still shown")
    terminal.press("typed\x15")
    bot.wait_for(pasted("one") + b"typed\x15")
    assert ["cannot be written" in item["title"] for item in box.inbox("problem")] == [True]

    small.unlink()
    bot.wait_for(pasted("one") + b"typed\x15" + pasted("two"))
    box.wait_for_delivery(second, delivery_state="submitted")
    until(lambda: not box.inbox("problem"))
    terminal.hang_up()
    box.stop(signal.SIGKILL)
    box.start()
    assert [(each["text"], each["answer"]) for each in box.call("message list")] == [
        ("one", "the answer"),
        ("two", None),
    ]


@pytest.mark.parametrize("command", [("send",), ("ask", "--no-wait")])
def test_message_that_the_rest_of_the_disk_cannot_hold_is_refused_whole(box, small, command):
    bot = box.start().puppet()
    fill(small)
    os.truncate(small, small.stat().st_size - 400_000)
    assert box.refusal(*command, "bot", "x" * 900_000).code == "disk_full"
    small.unlink()
    box.send("bot", "next")
    bot.wait_for(pasted("next"))
    assert box.call("request list") == []


def test_screen_is_saved_once_there_is_room_and_adopted_when_there_is_none(box, small):
    bot = box.start().puppet()
    (checkpoint,) = box.session_directory.glob("agents/*.screen")
    before = checkpoint.read_bytes()
    fill(small)
    bot.say("x" * 1_500_000 + "\r\nthe end")
    box.wait_for_text("bot", "the end")
    small.unlink()
    until(lambda: checkpoint.read_bytes() != before)
    box.stop(signal.SIGKILL)
    fill(small)
    box.start().wait_for_text("bot", "the end")
    assert box.agent("bot")["input"]["state"] == "ready"


def test_pruning_on_a_full_disk_says_what_it_did(box, small):
    bot = box.start().puppet()
    fill(small)
    bot.report("working")  # which cannot be stored
    until(lambda: any("cannot be written" in item["title"] for item in box.inbox("problem")))
    everything = ("journal prune", "--before", "2999-01-01", "--yes")
    refusal = str(box.refusal(*everything))
    assert "Pruning stopped before its end" in refusal
    assert "Free some space" in refusal
    assert box.call("journal prune", "--before", "90d", "--yes")["events"] == 0  # which needs no room
    small.unlink()
    assert box.call(*everything)["events"] > 0
