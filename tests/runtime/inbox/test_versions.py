"""The warning about an agent CLI whose version is not supported."""

import json
import os

from tauwatch.config.versions import AGENT_CLIS
from tests.support.box import is_running
from tests.support.scripts import put_script
from tests.support.waiting import until


def put_claude(box, when_asked):
    put_script(box, "claude", f'[ "$1" = --version ] || exec cat\n{when_asked}')


def warnings(box):
    return [item for item in box.inbox() if item["evidence_source"] == "version"]


def test_old_cli_launches_with_one_warning_that_closes_on_upgrade(session):
    put_claude(session, "echo >>~/asked; echo wrapper 9.9.9; echo '2.1.99 (Claude Code)'")
    session.call("agent spawn", "one", "--provider", "claude")
    (item,) = until(lambda: warnings(session))
    done = session.run("--json", "agent", "spawn", "two", "--provider", "claude")
    assert json.loads(done.stdout)["lifecycle"] == "live"
    assert (
        f"2.1.99 is older than {AGENT_CLIS['claude'].oldest}" in done.stderr and "npm install" in done.stderr
    )
    assert (session.home / "asked").read_text() == "\n"
    assert warnings(session.restart()) == [item]

    put_claude(session, f"echo {AGENT_CLIS['claude'].oldest}")
    until(lambda: not warnings(session))
    assert session.run("agent", "spawn", "three", "--provider", "claude").stderr == ""


def test_early_opencode_2_is_known_by_its_package_and_told_to_upgrade_within_its_line(session):
    package = session.home / "node_modules" / "@opencode" / "cli"
    package.mkdir(parents=True)
    (package / "package.json").write_text('{"name": "@opencode/cli", "version": "2.0.1"}')
    put_script(session, "opencode", "exec cat")
    (session.bin / "opencode").symlink_to((session.bin / "opencode").rename(package / "opencode"))
    done = session.run("agent", "spawn", "bot", "--provider", "opencode")
    assert done.returncode == 0 and "2.0.1 is older than 2." in done.stderr
    assert "@opencode/cli@2." in warnings(session)[0]["body"]


def test_cli_that_never_gives_its_version_holds_up_neither_a_spawn_nor_a_stop(session):
    os.mkfifo(session.home / "never")
    put_claude(session, "echo $$ >~/new; mv ~/new ~/pid; exec cat ~/never")
    assert session.run("agent", "spawn", "bot", "--provider", "claude").returncode == 0
    until((session.home / "pid").exists)
    pid = int((session.home / "pid").read_text())
    assert is_running(pid) and not warnings(session)
    session.stop()
    until(lambda: not is_running(pid))
