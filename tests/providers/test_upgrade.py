"""A session of the last release, with a live agent CLI, has this one installed over it."""

import shutil
import subprocess
from pathlib import Path

import pytest

import tauwatch
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers
LAST_RELEASE = "a4d5227"
PACKAGE = Path(tauwatch.__file__).parent


@pytest.fixture
def box(box):
    """Every process on it loads the last release, from `site` in its home."""
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE, "tauwatch"], cwd=PACKAGE.parent, capture_output=True
    )
    if archive.returncode:
        pytest.xfail("this checkout lacks the history")
    (site := box.home / "site").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=site, check=True)
    box.environment["PYTHONPATH"] = str(site)
    return box


def upgrade(box):
    shutil.rmtree(box.home / "site/tauwatch")
    shutil.copytree(PACKAGE, box.home / "site/tauwatch")


@pytest.mark.needs("last release")
def test_turn_tools_and_receipts_survive_an_upgrade(cli, box, model):
    pid = cli.start()["pid"]
    assert box.query("PRAGMA user_version") == [(6,)]
    delivery = box.send("bot", "[[hold]]")
    until(lambda: model.prompts)
    box.wait_for_delivery(delivery, delivery_phase="in_turn")

    upgrade(box)
    box.restart()
    model.release.set()

    box.wait_for_delivery(delivery, answer="Thinking.\n\nReleased.")
    after = cli.ask(cli.tool("list"))
    assert after["delivery_state"] == "provider_accepted" and "bot" in after["answer"]
    assert (box.agent("bot")["pid"], box.inbox("problem")) == (pid, [])


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_session_that_is_not_yet_restarted_delivers_or_says_to_restart(cli, box):
    Repository.create(box).commit({"a.txt": "a"})
    cli.start()
    upgrade(box)

    assert cli.ask("hi")["answer"] == "ok"
    assert "tauwatch session restart" in box.run("git", "status").stderr
    terminal = box.terminal(size=(200, 30))
    terminal.wait_for("tauwatch session restart")
    box.restart()
    assert box.run("git", "status").returncode == 0
    (box.session_directory / "session.log").unlink()  # that release logged the modules that it missed
