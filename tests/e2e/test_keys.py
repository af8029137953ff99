"""What a program receives when a person types, and what the terminal is asked for on its behalf."""

import os
import signal

import psutil
import pytest

from tauwatch.runtime.terminal.emulator import InputModes
from tests.support.box import TAUWATCH
from tests.support.snapshots import LIGHT
from tests.support.terminal import PREFIX
from tests.support.waiting import until

EVERY_MODE = "\x1b[>7u\x1b[>4;2m\x1b[?1h\x1b=\x1b[?1003h\x1b[?1006h\x1b[?1004h\x1b[5 q"


@pytest.fixture
def bot(session):
    return session.puppet()


@pytest.fixture
def terminal(session, bot):
    terminal = session.attach()
    bot.say("shown")
    terminal.wait_for("shown")
    return terminal


def test_every_byte_but_the_prefix_arrives_unchanged(bot, terminal):
    keys = [bytes([byte]) for byte in range(256) if byte != 0x1C]
    keys += [
        b"\x1b\r",
        b"\x1bb",
        b"\x1b[27;2;13~",
        b"\x1b[97;1:3u",
        b"\x1b[1;5D",
        b"\x1bOP",
        "é日🚀".encode(),
        b"\x1b[",
    ]
    terminal.press(*keys)
    bot.wait_for(b"".join(keys))


def test_escape_is_passed_on_before_the_next_key_comes(bot, terminal):
    terminal.press("\x1b")
    bot.wait_for(b"\x1b")
    terminal.press("f")
    bot.wait_for(b"\x1bf")


def test_shift_enter_arrives_once_the_program_asks_for_kitty_keys(bot, terminal):
    bot.say("\x1b[>1u")
    terminal.until(lambda: terminal.screen.input_modes.kitty_flags == 1)
    terminal.press("\x1b[13;2u")
    bot.wait_for(b"\x1b[13;2u")


@pytest.mark.parametrize(
    "prefix", [PREFIX, "\x1b[92;5u", "\x1b[92;5:1u\x1b[92;5:3u", "\x1b[92;69u", "\x1b[27;5;92~"]
)
def test_prefix_is_known_in_every_form(bot, terminal, prefix):
    terminal.press(prefix, PREFIX, prefix, "i")
    terminal.wait_for("Nothing needs you")
    bot.wait_for(PREFIX.encode())


def test_paste_is_one_block_and_holds_no_prefix(bot, terminal):
    block = f"\x1b[200~a\r\rb{PREFIX}d\x1b[<0;1;1M\x1b[201~"
    terminal.press(block)
    bot.wait_for(block.encode())
    bot.say("\x1b[?2004l plain")
    terminal.wait_for("plain")
    terminal.press(block)
    bot.wait_for(block.encode() + block[6:-6].encode())


def test_mebibyte_paste_arrives_whole_and_stalls_nobody(session, bot, terminal):
    pid = session.agent("bot")["pid"]
    os.kill(pid, signal.SIGSTOP)
    block = b"\x1b[200~" + b"0123456789 abcd\r" * 65536 + b"\x1b[201~"
    terminal.press(block, PREFIX, "i")
    terminal.wait_for("Nothing needs you")
    os.kill(pid, signal.SIGCONT)
    bot.wait_for(block)


def test_modes_follow_the_focus_and_detaching_undoes_them(session):
    bot = session.puppet()
    session.puppet("plain")
    terminal = session.terminal("sh", "-c", f'{TAUWATCH}; read -r line; echo "got $line"; cat')
    bot.say(EVERY_MODE)
    screen = terminal.screen
    wanted = InputModes(True, True, True, True, 1003, 1006, kitty_flags=7, modify_other_keys=2)
    terminal.until(lambda: (screen.input_modes, screen.cursor_shape) == (wanted, 5))

    terminal.press(PREFIX, "l")
    plain = InputModes(bracketed_paste=True, focus_events=True, mouse_tracking=1002, mouse_encoding=1006)
    terminal.until(lambda: (screen.input_modes, screen.cursor_shape) == (plain, 0))
    terminal.press(PREFIX, "\t")
    terminal.until(lambda: screen.input_modes == wanted)
    bot.wait_for(b"\x1b[O\x1b[I")

    terminal.press(PREFIX, "d")
    terminal.wait_for("detached")
    terminal.press("ls\r")
    terminal.wait_for("\nls\ngot ls")
    assert (screen.input_modes, screen.cursor_shape, screen.cursor.hidden) == (InputModes(), 0, False)
    assert screen.kitty_stacks == [[0], [0]]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_keys_are_the_shells_again_after_the_client_is_killed(session, bot, number):
    terminal = session.terminal(
        "sh", "-c", f'{TAUWATCH}; stty sane; echo ended; read -r line; echo "got $line"; cat'
    )
    terminal.wait_for("Inbox")
    terminal.press("before")
    bot.wait_for(b"before")
    (client,) = psutil.Process(terminal.process.pid).children()
    client.send_signal(number)
    terminal.until(lambda: b"ended" in terminal.output)
    terminal.press("after\r")
    terminal.until(lambda: b"got after" in terminal.output)
    bot.wait_for(b"before")
    terminal.until(lambda: not terminal.screen.alternate and terminal.screen.input_modes == InputModes())


@pytest.mark.parametrize("noticed_by", ["key", "output", "fg"])
def test_terminal_is_the_shells_again_after_the_client_is_stopped(session, bot, noticed_by):
    terminal = session.terminal("bash", "--norc")
    terminal.press(f"{TAUWATCH}\r")
    terminal.wait_for("Inbox")
    (client,) = psutil.Process(terminal.process.pid).children()
    client.suspend()
    terminal.until(lambda: b"Stopped" in terminal.output)
    if noticed_by == "output":
        bot.say("painted")
        terminal.until(lambda: not terminal.screen.alternate)
    if noticed_by == "fg":
        os.kill(session.pid, signal.SIGSTOP)  # so that the shell reads every key first
    try:
        terminal.press("echo sum $((1 + 1))\r")
        terminal.until(lambda: b"sum 2" in terminal.output)
        terminal.press("fg; exit\r")
        terminal.until(lambda: terminal.output.count(TAUWATCH.encode()) >= 3)  # typed, stopped and resumed
    finally:
        os.kill(session.pid, signal.SIGCONT)
    assert terminal.wait_for_exit() == 0
    terminal.until(lambda: terminal.screen.input_modes == InputModes())
    assert bot.received == b"" and b"painted" not in terminal.output


def test_nothing_is_painted_over_the_shell_after_the_client_is_told_to_end(session):
    session.call("agent spawn", "loud", "--provider", "command", "--", "seq", "999999999")
    terminal = session.terminal("sh", "-c", f'{TAUWATCH}; read -r line; printf "got $line"; cat')
    terminal.wait_for("Inbox")
    (client,) = psutil.Process(terminal.process.pid).children()
    client.terminate()
    terminal.until(lambda: not terminal.screen.alternate)
    terminal.press("ls\r")
    terminal.wait_for("got ls")
    assert terminal.output.count(b"\x1b[?1049l") == 1
    assert terminal.text.strip() == "ls\ngot ls"


def test_query_gets_exactly_one_reply_with_two_clients_attached(session, bot, terminal):
    second = session.attach()
    bot.say("\x1b[6n\x1b]52;c;?\a done")
    for each in (terminal, second):
        each.wait_for("done")
        each.press(".")
    bot.wait_for(b"\x1b[1;6R..")
    assert b"\x1b]52" not in terminal.output


def test_program_is_told_the_terminals_real_colours(session, bot):
    terminal = session.attach(colours=LIGHT)
    terminal.press(".")
    bot.wait_for(b".")
    bot.say("\x1b]11;?\a\x1b]4;1;?\a")
    bot.wait_for(b".\x1b]11;rgb:ff/ff/ff\a\x1b]4;1;rgb:cf/22/2e\a")


def test_program_writes_to_the_clipboard(bot, terminal):
    bot.say("\x1b]52;c;aGVsbG8=\a")
    until(lambda: terminal.copied == ["hello"])
    terminal.press(PREFIX, "]")
    bot.wait_for(b"\x1b[200~hello\x1b[201~")


def test_mouse_and_wheel_reach_a_program_that_tracks_them_in_its_own_coordinates(bot, terminal):
    bot.say("\x1b[?1000h\x1b[?1006h\x1b[4;8Htarget")
    x, y = terminal.find("target")
    terminal.mouse(64, x, y)
    terminal.drag((x, y), (0, 0))
    bot.wait_for(b"\x1b[<64;8;4M\x1b[<0;8;4M\x1b[<0;1;1m")


def test_wheel_is_arrow_keys_on_an_alternate_screen_without_mouse_tracking(bot, terminal):
    bot.say("\x1b[?1049hpager")
    terminal.mouse(65, *terminal.find("pager"))
    bot.wait_for(b"\x1b[B" * 3)


def test_prefix_can_be_changed(box):
    box.configure('[keys]\nprefix = "ctrl+a"')
    bot = box.start().puppet()
    terminal = box.attach()
    terminal.press(PREFIX, "\x01", "i")
    terminal.wait_for("Nothing needs you")
    bot.wait_for(PREFIX.encode())
