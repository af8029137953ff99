"""Terminals that lack something, or differ from the usual dark one."""

import pytest

from tauwatch.common import full_screen
from tauwatch.runtime.terminal.emulator import Emulator, Style
from tests.e2e.test_rendering import size_of
from tests.support.limits import lengthen
from tests.support.snapshots import LIGHT
from tests.support.terminal import PLAIN_XTERM, PREFIX
from tests.support.waiting import until

ASK_COLOURS = "\x1b]11;?\a\x1b[?996n\x1b[5n"
READY = b"\x1b[0n"
WHITE = b"\x1b]11;rgb:ff/ff/ff\a\x1b[?997;2n"


def test_colours_are_unanswered_until_a_terminal_tells_them_and_then_outlast_a_restart(session):
    bot = session.puppet()
    bot.say(ASK_COLOURS)
    bot.wait_for(READY)

    for count, options in enumerate(({"colours": LIGHT}, {"withholds": rb"\x1b\]"}), 1):
        terminal = session.attach(**options)
        terminal.press(".")
        bot.wait_for(READY + b"." * count)
        terminal.hang_up()
    session.restart()
    bot.say(ASK_COLOURS)
    bot.wait_for(READY + b".." + WHITE + READY)
    newer = session.puppet("newer")
    newer.say(ASK_COLOURS)
    newer.wait_for(WHITE + READY)


def test_damaged_record_of_the_colours_is_as_good_as_none(box):
    box.session_directory.mkdir(parents=True)
    (box.session_directory / "colours.json").write_text('{"background": "white"}')
    bot = box.start().puppet()
    bot.say(ASK_COLOURS)
    bot.wait_for(READY)


def test_shift_enter_works_on_a_terminal_without_kitty_keys(session):
    bot = session.puppet()
    terminal = session.attach(**PLAIN_XTERM)
    bot.say("\x1b[>1u")
    terminal.until(lambda: terminal.screen.input_modes.modify_other_keys == 1)
    terminal.press("\x1b[27;2;13~")
    bot.wait_for(b"\x1b[13;2u")
    bot.say("\x1b[<u")
    terminal.until(lambda: terminal.screen.input_modes.modify_other_keys == 0)

    terminal.press(PREFIX, "m", "first line")
    terminal.until(lambda: terminal.screen.input_modes.modify_other_keys == 1)
    terminal.press("\x1b[27;2;13~", "second line")
    x, y = terminal.find("second line")
    assert terminal.find("first line") == (x, y - 1)
    assert b"\x1b[>1u" not in terminal.output


def test_setting_turns_the_mouse_off_whatever_a_program_asks(session):
    bot = session.puppet()
    terminal = session.attach()
    bot.say("\x1b[?1003h")
    terminal.until(lambda: terminal.screen.input_modes.mouse_tracking == 1003)
    session.configure('[terminal]\nmouse = "off"')
    terminal.until(lambda: terminal.screen.input_modes.mouse_tracking == 0)
    session.configure("")
    terminal.until(lambda: terminal.screen.input_modes.mouse_tracking == 1003)


def test_variables_of_the_outer_terminal_do_not_reach_an_agent(session):
    leaks = (
        "XTERM_VERSION",
        "KITTY_PID",
        "KITTY_LISTEN_ON",
        "TERMINFO",
        "WINDOWID",
        "WEZTERM_PANE",
        "GPG_TTY",
    )
    kept = {"TERMINFO_DIRS": "/mine", "TMUX_TMPDIR": "/mine", "DISPLAY": ":9"}
    session.environment |= dict.fromkeys(leaks, "1") | kept
    environment = session.puppet("bot", "--env", "KITTY_PID=asked for").environment
    assert {name: environment[name] for name in leaks if name in environment} == {"KITTY_PID": "asked for"}
    assert kept.items() <= environment.items()


def test_underlines_are_plain_where_their_colour_would_be_read_as_blinking(session):
    bot = session.puppet()
    terminal = session.attach(**PLAIN_XTERM)
    bot.say("\x1b[4:3;58;5;1;38;5;200mmisspelt")
    x, y = terminal.find("misspelt")
    assert terminal.look(lambda screen: screen.style_at(y, x)) == Style(foreground=200, underline=1)


@pytest.mark.parametrize(
    ("script", "variables", "notice"),
    [
        ('cat >"$HOME/clipboard"', {}, "Copied “日本語”."),
        ("exit 1", {}, "Asked your terminal to copy “日本語”."),
        ('cat >"$HOME/clipboard"', {"SSH_CONNECTION": "from afar"}, "Asked your terminal to copy"),
    ],
)
def test_copy_is_claimed_only_when_the_desktops_clipboard_took_it(session, script, variables, notice):
    lengthen(session, "clients.clipboard._TIMEOUT")
    (session.bin / "xclip").write_text(f"#!/bin/sh\n{script}")
    (session.bin / "xclip").chmod(0o755)
    (clipboard := session.home / "clipboard").touch()
    session.puppet().say("日本語")
    terminal = session.attach(DISPLAY=":9", **variables)
    x, y = terminal.find("日本語")
    terminal.drag((x, y), (x + 5, y))
    terminal.wait_for(notice)
    assert terminal.copied == ["日本語"]
    assert clipboard.read_text() == ("日本語" if notice.startswith("Copied") else "")


def test_terminal_fits_the_only_client(session):
    session.puppet()
    desk = session.attach(size=(160, 40))
    until(lambda: size_of(session, "bot") == (131, 37))
    desk.press(PREFIX, "d")
    desk.wait_for_exit()
    phone = session.attach(size=(60, 30))
    until(lambda: size_of(session, "bot") == (60, 27))

    desk = session.attach(size=(160, 40))
    desk.wait_for("sized for another window")
    phone.hang_up()
    desk.wait_until_gone("sized for another window")
    assert size_of(session, "bot") == (131, 37)


def test_leaving_twice_spares_the_shells_screen():
    """The session leaves for a client that was stopped, and the client does so again when it goes on."""
    screen = Emulator(20, 4)
    screen.feed(
        b"before\r\n" + full_screen.ENTER + b"the UI" + full_screen.LEAVE + b"after" + full_screen.LEAVE
    )
    assert [row.rstrip() for row in screen.display] == ["before", "after", "", ""]


@pytest.mark.parametrize(("rest", "result"), [("b", "one Xtwo"), ("[D", "one twXo")])
def test_key_that_comes_in_two_reads_is_one_key_in_the_composer(box, rest, result):
    lengthen(box, "host.router._SEQUENCE_GAP", 3600)
    bot = box.start().puppet()
    terminal = box.attach()
    terminal.press(PREFIX, "m", "one two\x1b")
    terminal.wait_for("one two")
    terminal.press(rest, "X")
    terminal.wait_for(result)
    assert bot.received == b""


def test_lone_escape_closes_the_composer(session):
    bot = session.puppet()
    terminal = session.attach(**PLAIN_XTERM)
    terminal.press(PREFIX, "m")
    terminal.wait_for("Queue and receipts")
    terminal.press("\x1b")
    terminal.wait_until_gone("Queue and receipts")
    terminal.press("b")
    bot.wait_for(b"b")
