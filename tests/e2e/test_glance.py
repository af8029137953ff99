"""What the sidebar, the overview, the picker and `ls` say of an agent, and that they agree."""

import pytest

from tests.support.box import approval
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.transcript import Transcript
from tests.support.waiting import until


def row_of(session, name):
    return next(each for each in session.call("ls") if each["name"] == name)


def test_task_is_the_first_prompt_until_the_agent_reports_a_title(session, claude):
    transcript = Transcript(session, claude)
    transcript.turn("\n# Fix the [b]login[/b]\n\nand more")
    transcript.turn("Now the tests")
    assert row_of(session, "bot")["task"] == "Fix the [b]login[/b]"
    terminal = session.restart().attach()
    terminal.wait_for("   Fix the [b]login[/b]", "claude", "💤 bot")
    assert "❓" not in terminal.text
    session.call("status", "working", "login, part two", "--agent", "bot")
    terminal.wait_for("🚀💤 bot", "   login, part two")


def test_fresh_conversation_has_a_new_task_and_a_shell_has_none(session, tasks):
    tasks.start("bot")
    session.shell("sh")
    session.send("sh", "echo hunter2")
    tasks.turn("bot", "true")
    assert [each["task"] for each in session.call("ls")] == ["[[true]]", None]
    session.call("agent clear", "bot")
    assert row_of(session, "bot")["task"] is None


def test_lines_of_an_agent_with_no_task_are_those_of_its_turns(session, repo, tasks):
    def lines():
        return (row := row_of(session, "bot"))["added"], row["removed"]

    repo.write({"mine.txt": "1\n2\n3\n"})
    tasks.start("bot")
    tasks.turn("bot", "seq 2 >new; printf '\\0' >binary")
    tasks.turn("bot", "sed -i 1d a.txt")
    until(lambda: lines() == (2, 1), lines)
    session.call("agent rewind", "bot", "--yes")
    assert lines() == (2, 0)


@pytest.mark.parametrize("columns", [150, 80])
def test_every_list_has_the_task_the_changes_and_the_last_error(session, tasks, columns):
    tasks.done("hat", "seq 3 >hat", "--check", "false")
    session.refusal("agent finish", "hat")
    tasks.item("hat", "not finished")
    terminal = session.attach(size=(columns, 30))
    terminal.wait_for("🔴 hat", "   Do hat", "   not finished", "   +3 −0 · check ×")
    for key in "ob":
        terminal.press(PREFIX, key)
        terminal.wait_for("Esc", "claude", "not finished: the check", "+3 −0 · check failed")
        terminal.press(ESCAPE)
        terminal.wait_until_gone("Esc")


def test_counts_agree_and_a_narrow_overview_keeps_state_and_command(session):
    busy, blocked, asking = map(session.puppet, ("busy", "blocked", "asking"))
    busy.report("working")
    blocked.report("blocked", "needs approval for a command: rm -rf build/")
    asking.report("working")
    session.call(*approval(), **asking.identity)
    until(lambda: [each["state"] for each in session.call("ls")] == ["responding", "needs_you", "needs_you"])
    status = session.call("status")
    assert (status["working"], status["need_you"], status["inbox"], len(status["waiting"])) == (1, 2, 2, 2)
    terminal = session.attach()
    terminal.wait_for("Inbox 2 (2 need you) · 1 working")
    terminal.press(PREFIX, "i")
    terminal.wait_for("Inbox  2 need you")
    terminal.press("o")
    terminal.wait_for("3 agents · 1 working · 2 need you")
    assert not any(word in terminal.text for word in ("none", "nobody", "Team", "CPU", "COST", "watchlist"))
    terminal.resize(45, 20)
    terminal.wait_for("needs you    rm -rf build/")
    session.call("inbox dismiss", session.inbox("action_needed")[0]["id"])
    terminal.resize(100, 20)
    terminal.wait_for("in a dialog", "1 needs you")


def test_many_agents_get_one_line_each(session):
    for number in range(6):
        session.puppet(f"bot{number}")
        session.call("status", "working", f"task {number}", "--agent", f"bot{number}")
    terminal = session.attach(size=(100, 14))
    terminal.wait_for("bot5", "   task 5")
    terminal.resize(100, 12)
    terminal.until(lambda: "bot5" in terminal.text and "task 5" not in terminal.text)


def test_form_offers_classes_once_one_is_in_use(session):
    terminal = session.attach()
    terminal.wait_for("New agent", "Directory")
    assert "Class" not in terminal.text
    session.call("class create", "mine", "--instructions", "Be brief.")
    terminal.press(PREFIX, "n")
    terminal.wait_for("Class", "mine")
