"""The agent menu, on the viewed agent and on those marked in the overview."""

from tests.support.tasks import at_gate
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until


def test_rename_restart_sleep_fork_and_delete(session, tasks):
    tasks.start("bot")
    tasks.turn("bot", "true")
    terminal = session.attach()
    terminal.press(PREFIX, ".", "n", "no good\r")
    terminal.wait_for("letters")
    terminal.press("n")
    terminal.wait_for("no good")
    terminal.press("\x15", "api\r")
    terminal.wait_for("@api ")
    terminal.wait_until_gone("Esc")
    before = session.agent("api")
    terminal.press(PREFIX, ".", "r")
    terminal.wait_for("@api is live.")
    after = session.wait("api", "ready")
    assert after["pid"] != before["pid"] and after["conversation_id"] == before["conversation_id"]
    terminal.press(PREFIX, ".", "f", "\r", "s")
    session.wait("api", "ready")
    terminal.wait_for("@api-2 ")
    terminal.press(PREFIX, ".", "D")
    terminal.wait_for("Delete @api-2?", "cannot be resumed")
    terminal.press("y")
    tasks.wait_until_gone("api-2")
    terminal.wait_for("Deleted @api-2")
    terminal.press(PREFIX, ".", "jj\r")
    session.wait("api", "asleep")


def test_what_does_not_suit_an_agent_says_so_and_interrupt_works(session):
    bot = session.puppet()
    terminal = session.attach()
    terminal.press(PREFIX, ".", "F")
    terminal.wait_for("only for one that is at rest in a worktree")
    bot.report("working")
    terminal.wait_for("cut its turn short")
    terminal.press("r")
    terminal.wait_for("cuts short the turn of @bot")
    terminal.press("n", "i")
    bot.wait_for(b"\x03")
    bot.report("idle")
    terminal.wait_for("Interrupted @bot")


def test_marked_agents_are_finished_and_discarded_together(session, repo, tasks):
    for name in ("one", "two"):
        tasks.done(name, f"touch {name}")
    tasks.give("three", at_gate("three"))
    session.wait("three", "busy")
    terminal = session.attach()
    terminal.press(PREFIX, "o", "   ")
    terminal.wait_for("3 marked")
    terminal.press(".", "n")
    terminal.wait_for("one agent at a time")
    terminal.press("F")
    terminal.wait_for("Land the work of @one, @two if")
    terminal.press("y")
    tasks.wait_until_gone("one", "two")
    assert {"one", "two"} <= {path.name for path in session.project.iterdir()}
    terminal.wait_for("Overview  1 agent")
    terminal.press(".", "X")
    terminal.wait_for("Discard @three? This ends @three")
    terminal.press("y")
    tasks.wait_until_gone("three")
    terminal.wait_for("Discarded.")


def test_menu_is_for_the_highlighted_agent_and_not_for_marks_out_of_sight(session):
    for name in ("amy", "bob", "cat"):
        session.puppet(name)
    terminal = session.attach()
    terminal.press(PREFIX, "b", "cat", PREFIX, ".")
    terminal.wait_for("─ @cat ─")
    terminal.press(ESCAPE, PREFIX, "o", " ", "/bob\r", ".", "D", "y")
    until(lambda: [each["name"] for each in session.call("ls")] == ["amy", "cat"])


def test_users_own_binding_keeps_the_menus_key(box):
    box.configure('[keys.bindings]\nusage = "."\ninbox = "N"')
    box.start().shell("sh")
    terminal = box.attach()
    terminal.press(PREFIX, ".")
    terminal.wait_for("Usage")
    assert box.inbox() == []


def test_menu_never_falls_back_on_an_agent_that_is_out_of_sight(session):
    session.puppet("amy")
    session.puppet("bob").report("blocked", "needs approval: rm -rf build/")
    session.wait("bob", "action_required")
    terminal = session.attach()
    terminal.press(PREFIX, "N")
    terminal.wait_for("@bob  rm -rf")
    terminal.press(PREFIX, ".")
    terminal.wait_for("─ @bob ─")
    terminal.press(ESCAPE, PREFIX, "o", "/nobody\r", ".")
    terminal.wait_for("No agent is highlighted")


def test_question_about_many_is_whole_on_a_small_screen(session):
    for number in range(5):
        session.shell(f"a-long-name-for-a-shell-{number}")
    terminal = session.attach(size=(45, 20))
    terminal.press(PREFIX, "o")
    terminal.wait_for("ll-0", "ll-4")
    terminal.press("     ", ".", "D")
    terminal.wait_for("2 more", "stay.", "y yes", "n no")
    terminal.press("y")
    terminal.wait_for("Done for 5 agents.")
