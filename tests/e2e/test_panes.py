"""Splits, zoom and broadcast."""

from tests.support.terminal import PREFIX
from tests.support.waiting import until

LEFT = "\x1b[D"


def names(session):
    return [agent["name"] for agent in session.call("agent list")]


def test_split_opens_a_shell_in_the_agents_directory_that_goes_when_it_exits(session):
    (session.home / "elsewhere").mkdir()
    bot = session.puppet("bot", "--cwd", "~/elsewhere")
    terminal = session.attach(size=(150, 30))
    terminal.press(PREFIX, "v", 'echo "${PWD##*/}" $(stty size)\r')
    terminal.wait_for("@bot ", "@bot-sh", "elsewhere 27 60")
    terminal.press(PREFIX, LEFT, "typed")
    bot.wait_for(b"typed")

    terminal.click(*terminal.find("elsewhere 27"))
    terminal.press("false; exit\r")
    terminal.wait_until_gone("bot-sh")
    assert (names(session), session.inbox()) == (["bot"], [])


def test_closing_a_pane_stops_nothing_and_its_shell_is_used_again(session):
    session.puppet()
    terminal = session.attach()
    terminal.press(PREFIX, "s", "echo kept $((1 + 1))\r")
    terminal.wait_for("kept 2")
    pid = session.wait("bot-sh", "ready")["pid"]
    terminal.press(PREFIX, "x")
    terminal.wait_until_gone("kept 2")
    terminal.press(PREFIX, "v")
    terminal.wait_for("kept 2")
    assert (names(session), session.agent("bot-sh")["pid"]) == (["bot", "bot-sh"], pid)


def test_zoom_and_dividers_resize_the_panes(session):
    session.shell("sh")
    terminal = session.attach(size=(70, 30))

    def expect_size(size):
        terminal.press("\x0c", "stty size\r")
        terminal.wait_for(size)

    terminal.press(PREFIX, "v")
    expect_size("27 34")
    terminal.press(PREFIX, "z")
    expect_size("27 70")
    terminal.wait_for("[zoomed]")
    terminal.press(PREFIX, "z", PREFIX, "\x1b[1;5D")
    expect_size("27 36")
    terminal.drag((33, 10), (20, 10))
    expect_size("27 49")


def test_layout_is_there_after_a_lost_connection_and_gives_way_on_a_tiny_screen(session):
    for name in ("one", "two"):
        session.puppet(name).say(f"output of {name}")
    first = session.attach()
    first.command("split-right two")
    first.wait_for("output of one", "output of two")
    first.hang_up()
    again = session.attach()
    again.wait_for("output of one", "output of two")
    again.resize(18, 10)
    again.wait_until_gone("@one")
    again.wait_for("output of two")


def test_broadcast_reaches_only_marked_panes_each_in_its_own_modes(session):
    a, b, c = (session.puppet(name) for name in "abc")
    terminal = session.attach(size=(160, 30))
    a.say("\x1b[?1h\x1b[?2004l A")
    c.say("\x1b[>1u C")
    terminal.press(PREFIX, "y")
    terminal.command("split-right b")
    terminal.command("split-down c")
    terminal.until(lambda: terminal.screen.input_modes.kitty_flags == 1 and " A" in session.read("a"))
    terminal.press(PREFIX, "y")
    terminal.wait_for("BROADCAST to @a @c")
    assert (terminal.text.count("BROADCAST"), terminal.screen.input_modes.kitty_flags) == (3, 0)

    terminal.press("hi\x1b[A", "\x1b[200~p\x1b[201~")
    a.wait_for(b"hi\x1bOAp")
    c.wait_for(b"hi\x1b[A\x1b[200~p\x1b[201~")
    terminal.press(PREFIX, "Y", ".")
    terminal.wait_until_gone("BROADCAST")
    until(lambda: c.received.endswith(b"."))
    assert (a.received, b.received) == (b"hi\x1bOAp", b"")
