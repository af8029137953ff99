"""Scrolling back, selecting and copying, by wheel, keys and mouse."""

import re

import pytest

from tests.support.terminal import PREFIX
from tests.support.waiting import until

LONG = "wrapped " + "0123456789" * 12 + " end"


@pytest.fixture
def bot(session):
    return session.puppet()


@pytest.fixture
def terminal(session, bot):
    terminal = session.attach(size=(70, 20))
    bot.say(
        "".join(f"line {number}.\r\n" for number in range(12_000)) + f"{LONG}\r\nsee (src/日本語.py) here\r\n"
    )
    terminal.wait_for("here")
    return terminal


def test_wheel_scrolls_back_output_moves_nothing_and_a_key_returns(session, bot, terminal):
    for _ in range(10):
        terminal.mouse(64, 5, 5)
    terminal.wait_for("SCROLL 30/10000")
    rows = terminal.rows[1:18]
    bot.say("newer\r\n" * 50)
    session.wait_for_text("bot", "newer")
    terminal.mouse(64, 5, 5)
    terminal.wait_for("SCROLL 33/")
    assert terminal.rows[4:18] == rows[:-3]

    terminal.press("x")
    terminal.wait_for("newer")
    bot.wait_for(b"x")


def test_wheel_down_to_the_end_is_live_again(bot, terminal):
    terminal.mouse(64, 5, 5)
    terminal.wait_for("SCROLL")
    terminal.mouse(65, 5, 5)
    terminal.wait_until_gone("SCROLL")
    bot.say("live")
    terminal.wait_for("live")


def test_copy_mode_finds_selects_and_copies_and_the_program_sees_no_key(bot, terminal):
    terminal.press(PREFIX, "/", "line 5000.\r")
    terminal.wait_for("COPY", "line 5001.")
    terminal.press("Vjy")
    until(lambda: terminal.copied == ["line 5000.\nline 5001."])
    terminal.wait_for("Asked your terminal to copy 2 lines", "here")

    terminal.press(PREFIX, "[", "g")
    terminal.wait_for("COPY 10000/10000")
    terminal.press("?absent\r")
    terminal.wait_for("no match for absent")
    terminal.press("q", PREFIX, "]")
    bot.wait_for(b"\x1b[200~line 5000.\rline 5001.\x1b[201~")


def test_copy_mode_keeps_its_place_during_a_visit_to_another_agent(session, terminal):
    session.puppet("other").say("elsewhere")
    terminal.press(PREFIX, "/", "line 5000.\r", PREFIX, "l")
    terminal.wait_for("elsewhere")
    terminal.press(PREFIX, "\t")
    terminal.wait_for("COPY", "line 5001.")
    terminal.press("y", PREFIX, "\t", PREFIX, "\t")
    until(lambda: terminal.copied == ["line 5000."])
    terminal.wait_for("日本語")


def test_dragging_copies_with_wrapped_lines_joined(terminal):
    x, y = terminal.find("see")
    terminal.drag(terminal.find("wrapped"), (x + 2, y))
    until(lambda: terminal.copied == [f"{LONG}\nsee"])
    terminal.wait_until_gone("SCROLL")


def test_double_click_copies_a_path_and_a_single_click_nothing(terminal):
    terminal.click(*terminal.find("here"))
    x, y = terminal.find("本")
    terminal.press(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m" * 2)
    until(lambda: terminal.copied == ["src/日本語.py"])


def test_dragging_above_the_pane_scrolls(terminal):
    terminal.mouse(0, *terminal.find("here"))
    terminal.mouse(32, 0, 0)
    # It scrolls on, so any one line is in sight only for a moment.
    terminal.until(lambda: any(int(each) <= 11980 for each in re.findall(r"line (\d+)\.", terminal.text)))
    terminal.mouse(0, 0, 1, "m")
    assert "line 11980.\n" in until(lambda: terminal.copied)[0]


def test_stopped_agents_output_can_still_be_copied(session, terminal):
    session.call("agent pause", "bot")
    terminal.wait_for("paused")
    terminal.press(PREFIX, "[", "ky")
    until(lambda: terminal.copied == ["see (src/日本語.py) here"])
