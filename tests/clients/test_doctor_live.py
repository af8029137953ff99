"""`doctor --live` with CLIs that misbehave, and what it keeps out of its output."""

import contextlib
import signal
import subprocess
from functools import partial

import psutil
import pytest

from tauwatch.clients.doctor import live
from tauwatch.clients.doctor.redaction import Redactor
from tauwatch.config.settings import Settings
from tests.support.box import TAUWATCH
from tests.support.scripts import put_script
from tests.support.waiting import until

VERSION = '[ "$1" = --version ] && echo 2.1.358 && exit\n'


def left_behind(box):
    """The throwaway sessions' folders and processes."""
    found = list((box.home / "tmp").glob("tauwatch*"))
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("TAUWATCH_HOME", "").startswith(str(box.home / "tmp")):
                found.append(process.cmdline())
    return found


def test_it_asks_first_and_reports_a_cli_that_exits(box):
    put_script(box, "claude", f'{VERSION}echo "$@" >~/started; exit 3')
    box.configure('[providers.claude]\nargs = ["--my-flag"]')
    refused = box.run("doctor", "--live", stdin=b"n\n")
    assert "Go ahead?" in refused.stderr and refused.returncode and not (box.home / "started").exists()
    done = box.run("doctor", "--live", stdin=b"y\n")
    assert done.returncode == 1 and "problem  claude readiness: it exited with status 3" in done.stdout
    assert "--my-flag" in (box.home / "started").read_text()
    assert not left_behind(box) and not (box.tauwatch_home / "state").exists()


def test_silent_cli_is_given_up_on_and_is_typed_nothing(box):
    put_script(box, "claude", f"{VERSION}stty raw; exec cat >~/typed")
    found = live.findings(["claude"], Settings(), str(box.project), box.environment, None, patience=1)
    (problem,) = (each for each in found if each.status == "problem")
    assert problem.check == "claude readiness" and "never showed" in problem.detail
    assert not any(path.read_text() for path in box.home.glob("typed")) and not left_behind(box)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_nothing_is_left_when_it_is_cut_short(box, number):
    put_script(box, "claude", f"{VERSION}setsid -f sleep 600; touch ~/started; exec cat")
    words = [TAUWATCH, "doctor", "--live", "--yes"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would ignore it
    with subprocess.Popen(words, env=box.environment, cwd=box.project, preexec_fn=heed_ctrl_c) as doctor:
        until((box.home / "started").exists)
        assert left_behind(box)
        doctor.send_signal(number)
    if number == signal.SIGINT:
        assert doctor.returncode == 130 and not left_behind(box)
    until(lambda: not left_behind(box), lambda: left_behind(box))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is at rest. Run /login, or turn ui.hideWindowTitle off; tested with 2.1.358.", None),
        ("key hunter2 was refused", "key <secret> was refused"),
        ("key sk-ab***yz or 0123456789abcdef0123456789", "key <secret> or <secret>"),
        ("see /home/ann lee/.claude/x.json and /srv/a/b, or ~/notes", "see <path> and <path>, or <path>"),
        (
            "annl as ann@corp.example at https://llm.corp/v1 10.1.2.3",
            "<name> as <address> at <url> <address>",
        ),
        ("Ready (merger)", "Ready (<name>)"),
        ("It asks: fire the whole sales team. Answer it.", "It asks: <screen>. Answer it."),
        ("a draft: 'buy Initech'", "a draft: '<screen>'"),
        ("It rests on:\n\nanything", "It rests on:"),
    ],
)
def test_private_words_are_replaced(text, shown):
    environment = {"HOME": "/home/ann lee", "USER": "annl", "MY_API_KEY": "hunter2", "DEBUG": "off"}
    screen = "│ Shall I fire the whole sales\n│ team today?\n❯ buy Initech"
    assert Redactor(environment, "/work/merger", [])(text, screen) == (shown or text)
