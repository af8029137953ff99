"""tauwatch inside a real GNU screen and a real mosh, neither of which has an alternate screen."""

import contextlib
import os
import re
import signal
import subprocess

import pytest

from tests.support.box import TAUWATCH
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system

COMMAND = ("sh", "-c", f"{TAUWATCH}; echo prompt; cat")


@pytest.fixture
def bot(session):
    return session.puppet()


@pytest.fixture
def screen(session, bot, need, request):
    """Its parameter is the TERM that it gives to its windows."""
    session.environment["SCREENDIR"] = str(session.home / "screens")
    term = getattr(request, "param", "screen-256color")
    yield session.terminal(need("screen"), "-c", "/dev/null", "-T", term, "-S", "test", *COMMAND)
    subprocess.run([need("screen"), "-S", "test", "-X", "quit"], env=session.environment, check=True)


@pytest.fixture
def mosh(session, bot, need):
    started = subprocess.run(
        [need("mosh-server"), "new", "-i", "127.0.0.1", "-c", "256", "--", *COMMAND],
        env=session.environment,
        cwd=session.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    port, key = re.search(r"MOSH CONNECT (\d+) (\S+)", started.stdout).groups()
    terminal = session.terminal(need("mosh-client"), "127.0.0.1", port, MOSH_KEY=key)
    yield terminal
    with contextlib.suppress(ProcessLookupError):
        os.kill(int(re.search(r"pid = (\d+)", started.stderr)[1]), signal.SIGTERM)
    terminal.wait_for_exit()


@pytest.mark.parametrize("around", ["screen", "mosh"])
def test_output_is_shown_and_detaching_leaves_a_clean_screen(bot, around, request):
    terminal = request.getfixturevalue(around)
    terminal.wait_for("Inbox")
    bot.say("\x1b[38;2;1;5;7m日本語 words")
    x, y = terminal.find("日本語 words")
    style = terminal.look(lambda screen: screen.style_at(y, x))
    assert style.foreground is not None and not (style.bold or style.blink or style.reverse)
    terminal.press(PREFIX, "d")
    terminal.until(lambda: terminal.text.strip() == "[detached from main; its agents keep running]\nprompt")


@pytest.mark.parametrize("screen", ["screen-256color", "xterm-256color"], indirect=True)
def test_escape_and_copies_get_through_screen(bot, screen):
    screen.wait_for("Inbox")
    screen.press("a")
    bot.wait_for(b"a")
    bot.say("\x1b[?1000h" + "word " * 200 + "end")
    screen.wait_for("end")
    screen.press("\x1b")
    bot.wait_for(b"a\x1b")
    screen.press(PREFIX, "[", "y")
    until(lambda: screen.copied == ["word " * 200 + "end"], lambda: screen.copied)


def test_doctor_says_why_the_mouse_is_off_in_screen(box, need):
    doctor = ("sh", "-c", f"{TAUWATCH} doctor >report")
    box.terminal(
        need("screen"), "-c", "/dev/null", *doctor, SCREENDIR=str(box.home / "screens")
    ).wait_for_exit()
    assert "terminal.mouse on" in (box.project / "report").read_text()
