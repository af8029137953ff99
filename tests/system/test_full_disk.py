"""A real disk that fills: a small tmpfs, mounted where only the session and its agents see it."""

import contextlib
import json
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
    box.start().wait_for_text("bot", "still shown")
    assert [(each["text"], each["answer"]) for each in box.call("message list")] == [
        ("one", "the answer"),
        ("two", None),
    ]
