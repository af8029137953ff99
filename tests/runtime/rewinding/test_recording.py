import signal

import msgspec

from tauwatch.runtime.rewinding.records import History, TurnRecord
from tests.support.limits import lengthen
from tests.support.processes import reboot
from tests.support.repository import Repository
from tests.support.scripts import put_script
from tests.support.tasks import Tasks, at_gate
from tests.support.waiting import until


def changes(session, turn="last", *more):
    diffs = session.call("git diff", "--turn", turn, "--agent", "bot", *more)
    return {each["path"]: each["note"] or each["change"] for each in diffs}


def test_each_turn_has_its_own_diff(session, repo, turn):
    repo.write({"mine": "before", ".gitignore": "out\n"})
    turn("echo 1 >one; mkdir out; echo >out/built; echo >>a.txt")
    repo.write({"between": "turns"})
    turn("rm a.txt; echo 2 >>one; git add one; git commit -qm one")
    assert changes(session, 1) == {"a.txt": "modified", "one": "added"}
    assert changes(session) == changes(session, 2) == {"a.txt": "deleted", "one": "modified"}
    (diff,) = session.call("git diff", "one", "--turn", "2", "--agent", "bot")
    assert diff["hunks"][0]["lines"] == [" 1", "+2"]
    turn("true")
    turns = session.call("git turns", "--agent", "bot")
    assert [(each["turn"], each["changed"], each["note"]) for each in turns] == [
        (1, True, None),
        (2, True, None),
        (3, False, None),
    ]
    assert "Turns 1 to 3" in str(session.refusal("git diff", "--turn", "9", "--agent", "bot"))
    assert session.refusal("git diff", "--turn", "last").code == "bad_usage"


def test_repository_is_not_touched_and_no_hook_runs(session, repo, turn):
    repo.write({"staged": "1"})
    repo.git("add", "staged")
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        repo.script(f".git/hooks/{hook}", "touch ~/hooked")

    def inside():
        files = (each for each in (repo / ".git").rglob("*") if each.is_file())
        return {each: each.read_bytes() for each in files if "tauwatch" not in each.name}

    before = inside()
    turn("echo secret >new; echo 2 >staged")
    assert changes(session) == {"new": "added", "staged": "modified"}
    session.call("agent rewind", "bot")
    assert inside() == before and not (session.home / "hooked").exists()


def test_typed_prompt_is_recorded_and_shows_its_diff_so_far(session, repo, turn):
    session.call("agent input", "bot", f"[[{at_gate('one')}; echo 1 >one; {at_gate('never')}]]\r")
    until(lambda: session.call("git turns", "--agent", "bot"))
    (session.home / "gate-one").touch()
    until((repo / "one").exists)
    assert changes(session) == {"one": "added"}
    assert "middle of a turn" in str(session.refusal("agent rewind", "bot"))


def test_turn_that_ends_while_no_session_runs(session, repo, turn):
    session.send("bot", f"[[{at_gate('one')}; echo 1 >one]]", "--wait", "accepted")
    session.call("git turns", "--agent", "bot")
    session.stop(signal.SIGKILL)
    (session.home / "gate-one").touch()
    until((repo / "one").exists)
    session.start().wait("bot", "ready")
    (only,) = session.call("git turns", "--agent", "bot")
    assert only["ended_at"] and changes(session) == {"one": "added"}
    assert "its end was not seen" in str(session.refusal("agent rewind", "bot"))


def test_turn_that_a_reboot_cut_off(session, repo, turn):
    session.send("bot", f"[[echo 1 >one; {at_gate('never')}]]", "--wait", "accepted")
    session.call("git turns", "--agent", "bot")
    reboot(session, "bot")
    repo.write({"mine": "later"})
    assert "its end was not seen" in str(session.refusal("agent rewind", "bot"))


def test_large_file_is_left_out_and_named(session, repo, turn):
    turn("head -c 9000000 /dev/zero >big; echo 1 >one")
    assert changes(session) == {"one": "added", "big": "Left out: over 8 MiB"}
    assert session.call("agent rewind", "bot")["left_out"] == ["big"] and (repo / "big").exists()


def test_slow_repository_holds_no_message_up_and_says_so(box):
    lengthen(box, "runtime.rewinding.recorder._TIME_LIMIT", 0.3)
    repo = Repository.create(box.start())
    repo.commit({"a.txt": ""})
    put_script(
        box,
        "git",
        'case "$*" in *--ignored=matching*) echo >>~/asked; sleep 600;; esac; exec /usr/bin/git "$@"',
    )
    tasks = Tasks(box)
    tasks.start("bot")
    for _ in range(2):
        tasks.turn("bot", "echo 1 >>one")
        assert "was not recorded. Git takes over 0.3 s" in str(box.refusal("agent rewind", "bot"))
    assert len((box.home / "asked").read_text()) <= 2  # by the first turn alone


def test_start_that_was_recorded_late_is_doubted(box):
    repo = Repository.create(box.start())
    repo.commit({"a.txt": ""})
    put_script(
        box, "git", f'case "$*" in *--ignored=matching*) {at_gate("git")};; esac; exec /usr/bin/git "$@"'
    )
    tasks = Tasks(box)
    tasks.start("bot")
    tasks.turn("bot", "echo 1 >one")
    tasks.open_gate("git")
    assert "may lack its first changes" in box.call("git turns", "--agent", "bot")[0]["note"]


def test_old_records_are_forgotten():
    day = 24 * 3600
    history = History([TurnRecord(number=number, began_at=number) for number in range(1, 151)])
    history.forget_old(now=day)
    assert [each.number for each in history.turns] == list(range(51, 151))
    history.forget_old(now=15 * day)
    assert msgspec.to_builtins(history)["turns"][0]["number"] == 150


def test_objects_that_no_record_needs_are_pruned(box):
    lengthen(box, "runtime.rewinding.recorder._MESSAGE_WAITS")
    lengthen(box, "runtime.rewinding.recorder._PRUNE_EVERY", 1)
    lengthen(box, "runtime.rewinding.records._MOST_TURNS", 1)
    lengthen(box, "runtime.rewinding.store._BEING_WRITTEN", '"now"')
    repo = Repository.create(box.start())
    repo.commit({"a.txt": ""})
    tasks = Tasks(box)
    tasks.start("bot")
    blobs = []
    for number in range(3):
        tasks.turn("bot", f"echo {number} >one")
        box.call("git turns", "--agent", "bot")
        blobs.append(repo.git("hash-object", "one"))
    kept = [
        any(box.session_directory.glob(f"agents/*/turns/objects/{each[:2]}/{each[2:]}")) for each in blobs
    ]
    assert kept == [False, True, True] and changes(box) == {"one": "modified"}
