"""The installed command in a real pty, used by keyboard and mouse."""

from tests.support.box import is_running
from tests.support.puppet import pasted
from tests.support.terminal import ESCAPE, PREFIX, SHIFT_TAB
from tests.support.waiting import until


def test_create_type_pick_send_hang_up_and_come_back(box):
    (box.project / "backend").mkdir()
    terminal = box.attach()
    terminal.wait_for("New agent")
    terminal.press(SHIFT_TAB, "one\r")
    terminal.wait_for("@one", "$")
    terminal.press("echo first $((1 + 1))\r")
    terminal.wait_for("first 2")

    terminal.press(PREFIX, "n", SHIFT_TAB, "two", SHIFT_TAB * 2, "/ba\t", "\r")
    terminal.wait_for("@two", "~/shop/backend")
    terminal.press(PREFIX, "b", "oe\r")
    terminal.wait_for("@one", "first 2")
    terminal.press(PREFIX, "m", "echo sent $((2 + 2))\r")
    terminal.wait_for("no receipt is given")
    terminal.press(ESCAPE)
    terminal.wait_for("sent 4")

    pids = [agent["pid"] for agent in box.call("agent list")]
    terminal.hang_up()
    again = box.attach()
    again.wait_for("first 2", "sent 4")
    again.press("echo $$\r")
    again.wait_for(str(pids[0]))
    assert [agent["pid"] for agent in box.call("agent list")] == pids
    assert all(map(is_running, pids))


def test_two_clients_keep_their_own_selection_and_size(session):
    session.shell("one")
    session.shell("two")
    wide = session.attach(size=(140, 40))
    narrow = session.attach(size=(60, 20))
    narrow.press(PREFIX, "l")
    narrow.wait_for("@two")
    for terminal in (wide, narrow):
        terminal.press("stty size\r")
    wide.wait_for("@one", "37 111")
    narrow.wait_for("@two", "17 60")
    narrow.resize(70, 25)
    narrow.until(lambda: "for keys" in narrow.rows[24] and len(narrow.rows[24]) == 69)
    assert len(wide.rows[39]) == 139

    wide.press(PREFIX, "d")
    assert wide.wait_for_exit() == 0
    narrow.press("stty size\r")
    narrow.wait_for("22 70")


def test_inbox_leads_to_the_agent_that_needs_you(session):
    session.puppet("calm")
    asking = session.puppet("asking")
    terminal = session.attach()
    asking.report("blocked", "[bold]may I?[/]")
    terminal.wait_for("1 needs you")
    terminal.press(PREFIX, "i")
    terminal.wait_for("[bold]may I?[/]")
    terminal.press("\r", "y")
    asking.wait_for(b"y")
    asking.report("working")
    terminal.wait_for("Inbox 0")


def test_composer_keeps_a_draft_shows_why_a_message_waits_and_cancels_it(session):
    bot = session.puppet(ready=False)
    terminal = session.attach()
    terminal.press(PREFIX, "m", "one\ntwo", ESCAPE, PREFIX, "m", "\x1b[200~ & \r\nthree\x1b[201~", "\r")
    terminal.wait_for("waiting: no sign")
    terminal.press("mistake\r")
    terminal.until(lambda: terminal.text.count("waiting: no sign") == 3)  # the third is behind the dialog
    terminal.press("\t", "x")
    terminal.wait_for("cancelled")
    bot.report("idle")
    bot.wait_for(pasted("one\ntwo & \nthree"))


def test_composer_edits_reorders_and_retries_without_losing_the_draft(session):
    bot = session.puppet(ready=False)
    one, two, three = (session.send("bot", text) for text in ("one", "two", "three"))
    session.call("message cancel", one["message_id"])
    terminal = session.attach()
    terminal.press(PREFIX, "m", "my draft")
    terminal.wait_for("three", "cancelled")
    terminal.press("\t", "J")
    session.wait_for_delivery(three, queue_position=1)
    terminal.press("e")
    terminal.wait_for("Editing a queued message")
    terminal.press(" and a half\r")
    terminal.wait_for("my draft", "three and a half")
    terminal.press("j", "r")
    session.wait_for_delivery(one, queue_position=3)
    bot.report("idle")
    for number, text in enumerate(["three and a half", "two", "one"], start=1):
        assert bot.prompt(number) == text
        bot.take_turn()
    session.wait_for_delivery(two, answer="ok")


def test_composer_hands_the_text_to_the_editor(session):
    bot = session.puppet()
    terminal = session.attach(EDITOR="""sh -c 'read -r more; echo " $more" >>"$0"'""")
    terminal.press(PREFIX, "m", "start", "\x07")
    terminal.until(lambda: not terminal.screen.alternate)
    terminal.press("and finish\r")
    terminal.wait_for("start and finish", "Message")
    terminal.press("\r")
    bot.wait_for(pasted("start and finish"))


def test_command_line_runs_the_same_commands_and_survives_bad_ones(session):
    session.shell("old")
    terminal = session.attach()
    terminal.command("agent renam old new")
    terminal.wait_for("Did you mean `agent rename`?")
    terminal.press(ESCAPE)
    terminal.command("agent rename old new")
    terminal.wait_for("@new")
    terminal.command("agent show nobody")
    terminal.wait_for("There is no agent 'nobody'")
    terminal.command("send --help")
    terminal.wait_for("--as-command")
    terminal.command("agent pause new")
    terminal.wait_for("r resume")
    terminal.press(ESCAPE, "r")
    session.wait("new", "ready")
    terminal.command("quit-session")
    assert terminal.wait_for_exit() == 0
    until(lambda: not is_running(session.pid))


def test_new_agent_composer_names_a_fault_and_keeps_what_was_typed(box):
    (box.bin / "codex").symlink_to(box.bin / "true")
    terminal = box.attach()
    terminal.wait_for("codex", "shell")
    assert "claude" not in terminal.text
    terminal.press(SHIFT_TAB, "bad name\r")
    terminal.wait_for("is not a valid agent name", "Name       bad name")


def test_sidebar_takes_clicks(session):
    session.shell("one")
    session.shell("two")
    terminal = session.attach()
    terminal.click(*terminal.find("two"))
    terminal.wait_for("@two")
