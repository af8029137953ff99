"""Turns, earlier conversations and attachments by keyboard."""

from tests.support.conversations import store
from tests.support.limits import lengthen
from tests.support.pictures import png
from tests.support.repository import Repository
from tests.support.tasks import Tasks
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until


def test_diff_from_the_inbox_and_the_timeline_and_a_rewind(box):
    lengthen(box, "runtime.rewinding.recorder._MESSAGE_WAITS")
    repo = Repository.create(box.start())
    repo.commit({"a.txt": ""})
    tasks = Tasks(box)
    tasks.start("bot")
    for name in ("one", "two"):
        tasks.turn("bot", f"echo 1 >{name}")
        box.call("git turns", "--agent", "bot")
    terminal = box.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("g diff")
    terminal.press("g")
    terminal.wait_for("added two")
    terminal.press(ESCAPE)
    terminal.command("timeline")
    terminal.wait_for("Timeline", "answered")
    terminal.press("\x1b[H", "g")
    terminal.wait_for("added one")
    terminal.press("x")
    terminal.wait_for("Took back turns 1 to 2")
    assert repo.git("status", "--short") == ""
    terminal.press("u")
    terminal.wait_for("Brought back")
    assert repo.git("status", "--short") == "?? one\n?? two"


def test_picker_continues_a_conversation(session, tasks):
    store(session, "a", "Fix the [bold]login")
    store(session, "b", "Write docs", at=1_800_000_000)
    store(session, "c", "A login that has landed", session.home / "gone", at=1_900_000_000)
    terminal = session.attach()
    terminal.wait_for("New agent")
    terminal.press("\x12")
    terminal.wait_for("Fix the [bold]login", "Write docs")
    terminal.press("login\r")
    terminal.wait_for("@fix-bold-login")
    assert session.agent("fix-bold-login")["conversation_id"] == "a"


def test_composer_attaches_a_dropped_file(session):
    bot = session.puppet()
    (session.project / "my shot.png").write_bytes(png())
    terminal = session.attach()
    terminal.press(PREFIX, "m", "Why?", "\x14", "my\\ shot.pn\r", "\r")
    terminal.wait_for("does not exist", "Why?")
    terminal.press("\x14", "\x1b[F", "g\r", "\r")
    terminal.wait_for("[1 file] Why?")
    assert "my_shot.png" in bot.prompt(1)
    until(lambda: "shot.png" not in terminal.text.partition("Queue and")[0].partition("Message")[2])
