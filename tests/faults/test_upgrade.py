"""A release whose modules have moved is installed under a running session."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tauwatch
from tests.support.puppet import pasted
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.faults
MOVED = {"runtime.git": "runtime.vcs", "runtime.core.workers": "runtime.core.pool", "screens": "views"}


@pytest.fixture
def installed(box):
    """A copy of the package that every process on the box loads in place of the real one."""
    site = box.home / "site"
    shutil.copytree(Path(tauwatch.__file__).parent, site / "tauwatch")
    box.environment["PYTHONPATH"] = str(site)
    found = subprocess.check_output(
        [sys.executable, "-P", "-c", "import tauwatch; print(tauwatch.__file__)"],
        env=box.environment,
        text=True,
    )
    assert found.startswith(str(site))
    return site / "tauwatch"


def upgrade(package):
    for old, new in MOVED.items():
        path = package / old.replace(".", "/")
        path = path if path.is_dir() else path.with_suffix(".py")
        path.rename(path.with_name(new.rpartition(".")[2] + path.suffix))
    for file in package.rglob("*.py"):
        text = before = file.read_text()
        for old, new in MOVED.items():
            text = re.sub(rf"\btauwatch\.{old}\b", f"tauwatch.{new}", text)
        if text != before:
            file.write_text(text)


@pytest.mark.parametrize("first", ["git status", "attach"])
def test_session_goes_on_or_says_to_restart_and_then_works(box, installed, first):
    session = box.start()
    Repository.create(session).commit({"a.txt": "a"}, "first")
    bot = session.puppet()
    pid = session.agent("bot")["pid"]
    upgrade(installed)

    if first == "attach":
        terminal = session.terminal(size=(200, 30))
        terminal.wait_for("tauwatch session restart")
        assert terminal.wait_for_exit() != 0
    refused = until(lambda: (done := session.run("git", "status")).returncode and done)
    assert "tauwatch session restart" in refused.stderr
    assert ["restart the session" in item["title"] for item in session.inbox("problem")] == [True]
    session.report("send", "bot", "before")
    bot.wait_for(pasted("before"))
    bot.take_turn()

    session.restart()
    assert (session.run("git", "status").returncode, session.inbox("problem")) == (0, [])
    session.report("send", "bot", "after")
    bot.wait_for(pasted("before") + pasted("after"))
    session.attach()
    assert session.agent("bot")["pid"] == pid
