import os
import subprocess

from tests.support.conversations import store
from tests.support.waiting import until


def test_list_needs_no_session_and_passes_over_damage(box):
    store(box, "old", "Fix the\n\x1b[31mlogin \ud83d", at=1)
    with store(box, "new", "hello", box.project / "api", title="A title").open("a") as file:
        file.write('{"type":"user","half a row')
    os.utime(file.name, (1_700_000_000, 1_700_000_000))
    store(box, "far", "hello", box.home / "shopping")
    store(box, "empty", "").write_bytes(b"")
    store(box, "broken", "").write_bytes(b'\xff{"type":"user"\n{"type":"user"}\n[1]\n')
    (box.home / ".codex").mkdir()
    (box.home / ".codex/state_5.sqlite").write_text("no database")
    new, old = box.report("conversation", "list", "--dir", ".")
    assert new == {
        "id": "new",
        "provider": "claude",
        "title": "A title",
        "directory": str(box.project / "api"),
        "updated_at": "2023-11-14T22:13:20.000Z",
    }
    assert old["title"].startswith("Fix the ") and "\x1b" not in old["title"]
    assert box.report("conversation", "list", "--provider", "gemini") == []
    assert box.run("conversation", "list", "--provider", "shell").returncode == 2
    assert box.run("conversation", "list", TAUWATCH_ROLE="agent").returncode == 6
    assert not box.session_directory.exists()


def test_refusals(session, tasks):
    store(session, "old", "hello")
    store(session, "gone", "hello", session.home / "gone")

    def refused(*options):
        return str(session.refusal("agent spawn", "new", "--conversation", *options))

    assert "no conversation" in refused("nothing") and "is gone" in refused("gone")
    assert "its own directory" in refused("old", "--worktree") and "its own" in refused("old", "--cwd", "~")
    both = [session.later("agent spawn", name, "--conversation", "old") for name in ("a", "b")]
    assert sorted(each.exception() is None for each in both) == [False, True]
    assert "is in that conversation" in refused("old")


def test_warns_if_it_seems_to_be_open_elsewhere(session, tasks):
    store(session, "old", "hello")
    (program := session.home / "claude").write_text("read line")
    with subprocess.Popen(["sh", program, "--resume", "old"], stdin=subprocess.PIPE) as other:
        done = session.run("agent", "spawn", "bot", "--conversation", "old")
    assert done.returncode == 0 and f"also be open in process {other.pid}" in done.stderr
    assert until(lambda: session.inbox("update"))[0]["agent"] == "bot"
