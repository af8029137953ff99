"""Tasks by keyboard."""

from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

RIGHT = "\x1b[C"


def test_prompt_to_landed_in_six_keys(session, repo, tasks):
    session.shell("sh")
    terminal = session.attach()
    keys = []

    def press(*more):
        keys.extend(more)
        terminal.press(*more)

    press(PREFIX, "n")
    terminal.press("Add hats [[echo hat >hats; echo Added a hat.]]")
    press("\r")
    terminal.wait_for("+1 −0")
    press(PREFIX, "i")
    terminal.wait_for("Added a hat.", "F finish")
    press("F")
    terminal.wait_for("Landed in main")
    assert (repo / "hats").read_text() == "hat\n" and len(keys) == 6
    assert tasks.names == ["sh"] and repo.git("branch") == "* main"


def test_form_remembers_its_choices_and_warns_about_the_check(session, repo, tasks):
    repo.git("branch", "next")
    terminal = session.attach()
    terminal.wait_for("New agent")
    terminal.press("[[echo 1 >one]]", "\t\t", "big", "\t\t\t", "next", "\t\t", RIGHT)
    terminal.wait_for("outside its sandbox")
    terminal.press("\r")
    until(lambda: repo.git("show", "next:one", check=False), lambda: terminal.text)
    terminal.hang_up()
    until(lambda: not tasks.names)
    terminal = session.attach()
    terminal.wait_for("New agent", "big", "outside its sandbox")
    terminal.press("[[echo 2 >two]]\r")
    until(lambda: repo.git("show", "next:two", check=False), lambda: terminal.text)
    assert '"big"' in (session.home / "echo-2-two.arguments").read_text()


def test_keeping_one_rival_discards_the_others(session, repo, tasks):
    tasks.give("hat", "basename $PWD >hat; echo I am $(cat hat).", provider="claude,claude")
    tasks.item("hat-claude1"), tasks.item("hat-claude2")
    terminal = session.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("C compare")
    terminal.press("C")
    terminal.wait_for("Rivals", "I am hat-claude")
    terminal.press("k")
    terminal.wait_for("I am hat-claude1.")
    terminal.press("j")
    terminal.wait_for("I am hat-claude2.")
    terminal.press("K")
    terminal.wait_for("discard @hat-claude1?")
    terminal.press("y")
    terminal.wait_for("Base")
    terminal.press("F")
    terminal.wait_for("Landed in main")
    assert (repo / "hat").read_text() == "hat-claude2\n" and tasks.names == []


def test_review_and_discard(session, repo, tasks):
    tree = tasks.done("one", "echo 1 >one")
    tasks.mend_with("echo It lacks a test.")
    terminal = session.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("R review")
    terminal.press("R")
    terminal.wait_for("Review @one with")
    terminal.press("\r")
    until(lambda: [each for each in tasks.items("one-review") if each["choices"]], tasks.describe)
    session.call("inbox dismiss", tasks.item("one")["id"])
    terminal.press(PREFIX, "i")
    terminal.wait_for("H pass on")
    terminal.press("H")
    terminal.wait_for("X discard")
    assert "@one-review has reviewed" in tasks.prompts("one")[-1]
    terminal.press(ESCAPE, PREFIX, "i", "X")
    terminal.wait_for("Discard it?")
    terminal.press("y")
    terminal.wait_for("brings the work back")
    assert tasks.names == [] and not tree.path.exists()


def test_git_screen_hands_a_failed_check_back(session, tasks):
    tasks.done("one", "echo 1 >one", "--check", "echo 2 failed; false")
    terminal = session.attach()
    terminal.press(PREFIX, "g")
    terminal.wait_for("Changes")
    terminal.press("F")
    terminal.wait_for("Hand it back to @one?")
    terminal.press("y")
    until(lambda: len(tasks.prompts("one")) == 2)
    assert "2 failed" in tasks.prompts("one")[1]
