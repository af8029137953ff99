"""The Git and Files screens, by keyboard."""

import os
import signal

import pytest

from tests.support.repository import TWENTY, Repository
from tests.support.terminal import ESCAPE, PREFIX, SHIFT_TAB
from tests.support.waiting import until

DOWN = "\x1b[B"


def test_spawn_edit_review_land_and_clean_up(session, repo):
    bot, terminal = session.puppet("bot", "--worktree"), session.attach(size=(120, 40))
    tree = Repository(session, session.home / "shop.wt/bot")
    terminal.press(PREFIX, "g")
    terminal.wait_for("tauwatch/bot", "Nothing is uncommitted")
    tree.write({"src/new.py": "def f():\n    return 1\n"})
    terminal.wait_for("src/new.py", "return 1")
    terminal.press("\tjjj", "c", "Return two\r")
    terminal.wait_for("◂ Return two")
    terminal.press("S")
    assert bot.prompt(1).endswith("src/new.py:2\n> return 1\nReturn two")
    tree.write({"src/new.py": "def f():\n    return 2\n"})
    bot.take_turn()
    terminal.wait_for("return 2")
    terminal.press("A", "C\r", "Add f\r")
    terminal.wait_for("Committed")
    terminal.press("Ls")
    terminal.wait_for("Landed in main")
    terminal.press("y")
    until(lambda: not session.call("agent list"))
    assert repo.git("log", "-1", "--format=%s") == "Add f" and "return 2" in (repo / "src/new.py").read_text()
    assert repo.git("branch") == "* main" and not tree.path.exists()


def test_hunks_undo_stashes_and_branches(session, repo):
    repo.write({"a.txt": TWENTY.replace("line 1\n", "first\n").replace("line 20", "last")})
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "g")
    terminal.wait_for("first")
    terminal.press("\t]]x")
    terminal.wait_for("u brings it back")
    assert "last" not in (repo / "a.txt").read_text()
    terminal.press("u")
    terminal.wait_for("Brought back")
    terminal.press("[ ")
    terminal.wait_for("staged M a.txt")
    terminal.press("ss", "half\r")
    terminal.wait_for("Stashed")
    terminal.press("5")
    terminal.wait_for("On main: half", "first")
    terminal.press("X")
    terminal.wait_for("That drops")
    terminal.press("n", "4", "N", "topic\r")
    terminal.wait_for("* topic")
    terminal.press("3\t", "\x1b[F", "v\r")
    terminal.wait_for("a.txt at ")
    assert len(session.call("git stash list")) == 1


def test_conflict_is_offered_to_the_agent(session, repo):
    bot, terminal = session.puppet("bot", "--worktree"), session.attach()
    Repository(session, session.home / "shop.wt/bot").commit({"a.txt": "mine"})
    repo.commit({"a.txt": "theirs"})
    terminal.press(PREFIX, "g")
    terminal.wait_for("from main")
    terminal.press("Lm")
    terminal.wait_for("conflicts with main in a.txt")
    terminal.press("y")
    assert "Merge main into it" in bot.prompt(1)


def test_new_agent_in_a_worktree_and_a_move_from_the_screen(session, repo):
    terminal = session.attach()
    terminal.wait_for("New agent")
    terminal.press(SHIFT_TAB, "sh", "\t\t\t", " \r")
    terminal.wait_for("tauwatch/sh")
    terminal.press(PREFIX, "g")
    terminal.wait_for("from main")
    terminal.press("6")
    terminal.wait_for("shop.wt/sh", "Source")
    terminal.press("Dy")
    until(lambda: session.agent("sh")["cwd"] == str(repo.path))


def test_clean_up_names_and_deletes_the_highlighted_worktree(session, repo):
    session.shell("a", "--worktree")
    terminal = session.attach(size=(140, 30))
    session.shell("b", "--worktree")
    terminal.press(PREFIX, "g")
    terminal.wait_for("tauwatch/a", "from main")
    terminal.press("6")
    terminal.wait_for("shop.wt/b", "Source")
    if session.call("worktree list")[0]["agents"] == ["a"]:
        terminal.press(DOWN)
    terminal.wait_for("Branch  tauwatch/b")
    terminal.press("W")
    terminal.wait_for("shop.wt/b, ignored files too?")
    terminal.press("y")
    terminal.wait_for("The worktree is gone")
    assert [each["agents"] for each in session.call("worktree list")] == [["a"]]


def open_files(session):
    terminal = session.attach()
    terminal.press(PREFIX, "f")
    terminal.wait_for("a.txt")
    return terminal


def test_find_preview_edit_conflict_merge_and_delete(session, repo):
    repo.write({"docs/guide.md": "# Title\n\n**bold** [x] \x1b]52;c;eA==\x07\n"})
    session.shell("sh")
    terminal = open_files(session)
    terminal.press("/gui")
    terminal.wait_for("docs/guide.md", "bold [x]")
    terminal.press("\rx")
    terminal.wait_for("for good")
    terminal.press("y")
    until(lambda: not (repo / "docs/guide.md").exists())
    terminal.press("/a.t\re")
    terminal.wait_for("Edit", "line 20")
    repo.write({"a.txt": TWENTY + "by the agent\n"})
    terminal.wait_for("by the agent")
    terminal.press("mine ")
    terminal.wait_for("unsaved")
    repo.write({"a.txt": (theirs := TWENTY + "by the agent, again\n")})
    terminal.wait_for("changed on disk")
    terminal.press("\x13", "dy ")
    terminal.wait_for("nothing was written", "mine dy line 1")
    terminal.press("\x14")
    terminal.wait_for("Merged", "again")
    assert (repo / "a.txt").read_text() == theirs
    terminal.press("\x13")
    terminal.wait_for("Saved.")
    terminal.press(ESCAPE)
    terminal.wait_for("Files")
    assert (repo / "a.txt").read_text() == f"mine dy {theirs}"
    until(lambda: session.call("file draft list") == [])
    assert terminal.copied == []


def test_unsaved_text_is_offered_after_a_crash(session, repo):
    session.shell("sh")
    terminal = open_files(session)
    terminal.press(DOWN, "e")
    terminal.wait_for("Edit")
    terminal.press("!")
    until(lambda: session.call("file draft list"))
    terminal.hang_up()
    session.stop(signal.SIGKILL)
    terminal = open_files(session.start())
    terminal.wait_for("a.txt ✎")
    terminal.press(DOWN, "e")
    terminal.wait_for("restore")
    terminal.press("r")
    terminal.wait_for("!line 1")
    assert (repo / "a.txt").read_text() == TWENTY
    terminal.press(ESCAPE, "s")
    until(lambda: (repo / "a.txt").read_text() == f"!{TWENTY}")


def test_editor_of_the_client_gets_the_file_by_name_however_long(session, repo):
    repo.write({"big.py": (text := "x = 1\r\n" * 1_500_000)})
    repo.script("../edit", 'basename "$1" >>"$1"')
    session.shell("sh")
    terminal = session.attach(EDITOR=str(session.home / "edit"))
    terminal.command("file edit big.py")
    terminal.wait_for("Too long")
    terminal.press("\x07")
    terminal.wait_for("Saved")
    assert (repo / "big.py").read_bytes().decode() == f"{text}big.py\r\n"


@pytest.mark.parametrize("mishap", ["exit 1", r'printf "\377" >>"$1"', "cat ../gate"])
def test_what_was_written_in_the_editor_is_kept_when_it_cannot_arrive(session, repo, mishap):
    os.mkfifo(session.home / "gate")
    repo.script("../edit", f'echo precious >"$1"; {mishap}')
    session.shell("sh")
    terminal = session.attach(EDITOR=str(session.home / "edit"))
    terminal.command("file edit a.txt")
    terminal.press("\x07")
    if "gate" in mishap:
        with open(session.home / "gate", "w"):
            session.restart()
        assert "was not saved" in until(session.inbox)[0]["title"]
    else:
        terminal.wait_for("wrote")
    (kept,) = session.tauwatch_home.glob("state/edits/*/a.txt")
    assert kept.read_bytes().startswith(b"precious") and (repo / "a.txt").read_text() == TWENTY


def test_undo_of_a_long_paste_and_text_whose_agent_has_moved_away(session, repo):
    session.shell("sh", "--worktree")
    terminal = open_files(session)
    terminal.press(DOWN, "e")
    terminal.wait_for("Edit")
    terminal.press("\x1b[200~" + "pasted\n" * 50 + "\x1b[201~")
    until(lambda: session.call("file draft list"))
    assert "unsaved" in session.refusal("worktree clean-up", "sh").message
    session.call("worktree disable", "sh")
    terminal.press("\x1a", "!", "\x0f", ".new\r")
    terminal.wait_for("Saved")
    assert (session.home / "shop.wt/sh/a.txt.new").read_text() == f"!{TWENTY}"


def slow_down_git(session, wait):
    """Every `git status` runs this shell command first."""
    real = (session.bin / "git").resolve()
    (session.bin / "git").unlink()
    (session.bin / "git").write_text(f'#!/bin/sh\ncase "$*" in *status*) {wait};; esac\nexec {real} "$@"\n')
    (session.bin / "git").chmod(0o755)


def test_keys_typed_ahead_wait_for_a_slow_screen(session, repo):
    repo.commit({"api/login.py": "def login(): ...\n"})
    session.shell("sh")
    slow_down_git(session, "sleep 2.5")
    terminal = session.attach()
    terminal.press(PREFIX + "f/login\re")
    terminal.wait_for("def login", "save")


def test_escape_leaves_a_screen_that_does_not_load(session, repo):
    session.shell("sh")
    slow_down_git(session, 'until [ -e "$HOME/go" ]; do sleep 0.1; done')
    terminal = session.attach()
    try:
        terminal.press(PREFIX + "fjj")
        terminal.wait_for("Loading…")
        terminal.press(ESCAPE)
        terminal.wait_until_gone("Loading…")
    finally:
        (session.home / "go").touch()


def test_comment_on_a_heading_goes_to_the_first_line_below_it(session, repo):
    session.puppet("bot", "--worktree")
    Repository(session, session.home / "shop.wt/bot").write({"new.py": "first = 1\nsecond = 2\n"})
    terminal = session.attach(size=(120, 40))
    terminal.press(PREFIX, "g")
    terminal.wait_for("second = 2")
    terminal.press("\t", "c", "Use a better name\r")
    terminal.wait_for("first = 1  ◂ Use a better name")
