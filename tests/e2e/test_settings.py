"""The Settings screen, bindings and the palette, by keyboard."""

from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until


def colours(terminal):
    return terminal.look(
        lambda screen: {style.foreground for y in range(screen.lines) for _, style in screen.runs(y)}
    )


def test_theme_recolours_every_client_at_once_but_not_the_agents_terminal(session):
    session.puppet().say("\x1b[33mits own")
    first, second = session.attach(), session.attach()
    second.wait_for("its own")
    assert {3, 8} <= colours(second)
    first.press(PREFIX, ",", "\r")
    first.wait_for("* look.theme", "dark")
    until(lambda: 8 not in colours(second) and {3, (125, 133, 144)} <= colours(second))
    first.press("x")
    until(lambda: {3, 8} <= colours(second))
    assert (session.tauwatch_home / "config.toml").read_text().strip() == ""


def test_key_is_rebound_a_conflict_is_refused_and_any_command_can_have_one(session):
    session.puppet()
    terminal = session.attach()
    terminal.press(PREFIX, ",", "2", "N", "inbox\r", "g\r")
    terminal.wait_for("key of both")
    terminal.press("N", "inbox\r", "I\r", "N", "agent pause\r", "f5\r")
    terminal.wait_for("* agent pause")
    terminal.press(ESCAPE, PREFIX, "I")
    terminal.wait_for("Nothing needs you")
    terminal.press(ESCAPE, PREFIX, "\x1b[15~")
    session.wait("bot", "paused")


def test_palette_shows_keys_runs_a_command_or_hands_it_to_the_command_line(session):
    session.puppet()
    terminal = session.attach()
    terminal.press(PREFIX, "p", "spend")
    terminal.wait_for("u    usage")
    terminal.press("\r")
    terminal.wait_for("Usage")
    terminal.press(PREFIX, "p", "agent rename\r")
    terminal.wait_for("agent rename")
    terminal.press("bot amy\r")
    terminal.wait_for("@amy")
    terminal.command("doctor")
    terminal.wait_for("claude: not on your PATH")
