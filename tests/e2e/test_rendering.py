"""What the outer terminal shows of a program's output."""

import os

import pytest

from tauwatch.runtime.terminal.emulator import Emulator
from tests.support.limits import lengthen
from tests.support.oracle import RECORDINGS, cells
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until


def size_of(session, name):
    with open(f"/proc/{session.agent(name)['pid']}/fd/0") as pty:
        return tuple(os.get_terminal_size(pty.fileno()))


def resize(terminal, columns, lines):
    """Wait until it is drawn at that size. The size goes by way of the client, so keys can overtake it."""
    terminal.resize(columns, lines)
    terminal.until(lambda: (row := terminal.rows[-1]).endswith("for keys") and len(row) == columns - 1)


@pytest.mark.parametrize(
    "recording", [path for path in RECORDINGS if "permission" in path.stem], ids=lambda path: path.stem
)
def test_pane_looks_as_a_bare_terminal_would_also_after_a_dialog(session, recording):
    bot = session.puppet()
    terminal = session.attach(size=(149, 43))
    bare = Emulator(120, 40)
    bare.feed(recording.read_bytes())

    def matches(screen):
        return all(cells(screen, y + 1, 29) == cells(bare, y) for y in range(40))

    bot.say(recording.read_bytes())
    terminal.until(lambda: terminal.look(matches))
    terminal.press(PREFIX, "b")
    terminal.wait_for("type a few letters")
    terminal.press(ESCAPE)
    terminal.until(lambda: terminal.look(matches))


def test_no_half_drawn_frame_is_shown(box):
    lengthen(box, "runtime.terminal.display.FRAME_LIMIT", 3600)
    bot, other = box.start().puppet(), box.puppet("other")
    terminal = box.attach()
    bot.say("old frame")
    terminal.wait_for("old frame")
    bot.say("\x1b[?2026h\x1b[2J\x1b[H\x1b]7501;state=working\a")
    other.report("blocked")  # the rest of the screen is redrawn meanwhile
    terminal.wait_for("1 needs you", "1 working")
    assert "old frame" in terminal.text
    bot.say("new frame\x1b[?2026l")
    terminal.wait_for("new frame")


def test_frame_that_never_ends_is_shown_after_all(session):
    bot = session.puppet()
    terminal = session.attach()
    bot.say("\x1b[?2026hstuck")
    terminal.wait_for("stuck")
    assert "stuck" in session.read("bot")


def test_typing_decides_the_size_and_looking_never_does(session):
    bot = session.puppet()
    desk = session.attach(size=(160, 40))
    until(lambda: size_of(session, "bot") == (131, 37))
    phone = session.attach(size=(65, 35))
    phone.wait_for("sized for another window")
    resize(phone, 60, 30)
    phone.mouse(64, 10, 10)
    phone.press(PREFIX, "[", "q", PREFIX, "i")
    phone.wait_for("Nothing needs you")
    assert size_of(session, "bot") == (131, 37)

    phone.press(ESCAPE, "x")
    bot.wait_for(b"x")
    assert size_of(session, "bot") == (60, 27)
    desk.wait_for("sized for another window")
    desk.press("y")
    desk.wait_until_gone("sized for another window")
    assert size_of(session, "bot") == (131, 37)


def test_narrower_client_follows_the_cursor_sideways(session):
    bot = session.puppet()
    session.attach(size=(160, 40))
    until(lambda: size_of(session, "bot") == (131, 37))
    phone = session.attach(size=(40, 20))
    bot.say("start " + "日" * 40 + " far right")
    x, y = phone.find("far right")
    phone.until(lambda: (phone.screen.cursor.x, phone.screen.cursor.y) == (x + 9, y))
    phone.drag((x, y), (x + 2, y))
    until(lambda: phone.copied == ["far"])
    phone.press(PREFIX, "[", "0")
    phone.wait_for("start")
    phone.press("q")
    phone.wait_for("far right")
    bot.say("\r\n$ ")
    phone.wait_for("start", "$")


def test_colours_are_reduced_for_each_client_alone(session):
    bot = session.puppet()
    rich, poor = session.attach(), session.attach(COLORTERM="")
    bot.say("\x1b[38;2;255;0;0mred")

    def colour(terminal):
        x, y = terminal.find("red")
        return terminal.look(lambda screen: screen.style_at(y, x).foreground)

    assert (colour(rich), colour(poor)) == ((255, 0, 0), 196)


def test_sidebar_follows_a_change_of_symbols(session):
    session.puppet("gone")
    session.call("agent pause", "gone")
    terminal = session.attach(size=(100, 24))

    def symbol():
        return next((row.split("gone")[0].split()[-1] for row in terminal.rows if "gone" in row[:28]), None)

    emoji = until(symbol)
    session.configure('[look]\nsymbols = "plain"')
    until(lambda: symbol() not in (None, emoji), lambda: terminal.text)


@pytest.mark.parametrize("columns", [45, 80, 100, 150])
def test_terminal_is_painted_ahead_of_the_frame_in_its_place_and_is_never_blanked(session, columns):
    session.puppet().say("first words")
    session.wait_for_text("bot", "first words")
    terminal = session.attach(size=(columns, 20))
    terminal.wait_for("first words")
    place = terminal.find("first words")

    shown, *frames = bytes(terminal.output).split(b"\x1b[?2026h")
    replayed = Emulator(columns, 20)
    assert b"Inbox" not in shown
    for piece in (shown, *frames):
        replayed.feed(piece)
        assert replayed.text(place[1], place[0]).startswith("first words")
