"""Writes to a repository take turns, report what truly happened, and survive being cut short."""

import os
import signal

import pytest

from tests.support.box import Box
from tests.support.processes import end, helpers
from tests.support.repository import TWENTY, Repository
from tests.support.waiting import until


@pytest.fixture
def gate(session):
    """`cat` of it waits until the test has opened and closed it."""
    os.mkfifo(path := session.home / "gate")
    return path


def crash(session, with_git=False):
    workers = helpers(session, "workers")
    programs = [each for worker in workers for each in worker.children(recursive=True)]
    session.stop(signal.SIGKILL)
    end(workers + programs if with_git else workers)


def wait_until_settled(session):
    until(lambda: not list((session.session_directory / "repositories").iterdir()), session.inbox)


def test_landings_at_once_all_land_in_turn(session, repo):
    for name in "abc":
        session.shell(name, "--worktree")
        Repository(session, session.home / "shop.wt" / name).commit({name: name})
    for landing in [session.later("worktree land", name, "--by", "squash") for name in "abc"]:
        landing.result()
    assert (repo.git("ls-files").split(), repo.git("status", "--short")) == (["a", "a.txt", "b", "c"], "")


def test_another_session_waits_for_its_turn(session, repo, tree, gate, tmp_path):
    tree.commit({"new": ""})
    repo.script(".git/hooks/commit-msg", f"cat {gate}")
    landing = session.later("worktree land", "bot")
    other = Box(tmp_path)
    other.project = repo.path
    other.configure('[git]\ntimeout = "2s"')
    try:
        with open(gate, "w"):
            assert "still writing" in other.start().refusal("git branch create", "topic").message
            other.configure("")
            assert other.call("git status")["files"] == []
        landing.result()
        other.call("git branch create", "topic")
    finally:
        other.close()


def test_hook_that_hangs_or_fails_after_the_work_does_not_hide_it(session, repo, tree, gate):
    tree.commit({"new": ""})
    repo.script(".git/hooks/post-merge", f'test "$PWD" != {repo.path} || cat {gate}')
    repo.script(".git/hooks/post-commit", f"cat {gate}")
    repo.script(".git/hooks/post-checkout", "exit 1")
    session.configure('[git]\ntimeout = "5s"')
    assert session.call("worktree land", "bot")["commit"] == repo.head and (repo / "new").exists()
    assert "Committed" in session.call("git commit", "--empty", "Late")["summary"]
    session.call("git branch create", "topic", "--switch")
    assert session.call("git branch switch", "main")["summary"] == "On main."


def test_fast_forward_that_fails_after_writing_the_files_takes_them_back(session, repo, tree):
    repo.commit({"mine": "1", "old": "1"})
    tree.git("merge", "main")
    (tree / "old").unlink()
    tree.commit({"a.txt": "changed", "new/file": "1"})
    repo.write({"mine": "2"})
    repo.script(".git/hooks/reference-transaction", "case $(cat) in *refs/heads/main*) exit 1; esac")
    assert "was not moved" in session.refusal("worktree land", "bot").message
    assert repo.git("status", "--short") == "M mine" and (repo / "a.txt").read_text() == TWENTY


@pytest.mark.parametrize(
    ("hook", "condition", "has_landed"),
    [
        ("commit-msg", "*", False),
        ("reference-transaction", "prepared*refs/heads/main*", False),
        ("reference-transaction", "committed*refs/heads/main*", True),
    ],
)
def test_landing_that_is_killed_is_settled_at_the_next_start(
    session, repo, tree, gate, hook, condition, has_landed
):
    tree.commit({"new": "1", "a.txt": "changed"})
    repo.script(f".git/hooks/{hook}", f'case "$1 $(cat)" in {condition}) cat {gate}; esac')
    session.later("worktree land", "bot", "--by", "squash")
    with open(gate, "w"):
        crash(session, with_git=True)
    (repo / f".git/hooks/{hook}").unlink()
    wait_until_settled(session.start())
    assert (repo.git("status", "--short"), (repo / "new").exists()) == ("", has_landed)
    assert len(repo.git("worktree", "list").split("\n")) == 2
    assert (session.call("git diff", "--base", "--agent", "bot") == []) == has_landed


@pytest.mark.parametrize("has_work", [False, True])
def test_making_that_is_killed_is_undone_unless_someone_has_worked_there(session, repo, gate, has_work):
    repo.script(".git/hooks/post-checkout", f"cat {gate}")
    session.later("agent spawn", "a", "--provider", "shell", "--worktree")
    with open(gate, "w"):
        crash(session)
        if has_work:
            (session.home / "shop.wt/a/work").write_text("kept")
        session.start()
    wait_until_settled(session)
    assert [each["deletable"] for each in session.call("worktree list")] == [True] * has_work
    assert (session.home / "shop.wt").exists() == ("tauwatch/a" in repo.git("branch")) == has_work


def test_removal_that_is_killed_is_finished(session, repo, tree, gate):
    session.call("agent delete", "bot", "--force")
    real = (session.bin / "git").resolve()
    (session.bin / "git").unlink()
    half_way = f'case "$*" in *"worktree remove"*) rm {tree.path}/a.txt; cat {gate}; esac'
    repo.script("../bin/git", f'{half_way}\nexec {real} "$@"')
    session.later("worktree delete", tree.path)
    with open(gate, "w"):
        crash(session, with_git=True)
    wait_until_settled(session.start())
    assert (tree.path.exists(), session.call("worktree list"), repo.git("branch")) == (False, [], "* main")


def test_twelve_set_ups_leave_room_for_short_work(session, repo, gate):
    repo.commit({".tauwatch.toml": f'[worktree]\nsetup = "exec 3<{gate}; touch begun; cat <&3"'})
    with open(gate, "r+b", buffering=0):
        for number in range(12):
            session.call("agent spawn", f"a{number}", "--provider", "shell", "--worktree")
            if number == 0:
                session.call("inbox resolve", until(lambda: session.inbox("approval"))[0]["id"], "run")
        until(lambda: len(list(session.home.glob("shop.wt/*/begun"))) == 12)
        assert session.call("file open", "a.txt")["text"] == TWENTY
        session.call("git branch create", "topic")


def test_index_lock_that_a_killed_git_left_is_named_in_the_inbox(session, repo, tree, gate):
    tree.commit({"a.txt": "changed", "z.slow": "1"})
    # Git holds the index's lock while it writes the files, and z.slow comes after a.txt.
    repo.write({".git/info/attributes": "*.slow filter=slow"})
    repo.git("config", "filter.slow.smudge", f'test "$PWD" != {repo.path} || cat {gate}; cat')
    session.later("worktree land", "bot")
    with open(gate, "w"):
        crash(session, with_git=True)
    repo.git("config", "--unset", "filter.slow.smudge")
    session.start()
    (item,) = until(lambda: session.inbox("problem"))
    lock = repo / ".git/index.lock"
    assert (item["title"], str(lock) in item["body"]) == ("a change to a repository was cut short", True)
    assert str(lock) in session.refusal("git branch create", "topic").message
    lock.unlink()
    wait_until_settled(session.restart())
    assert (session.inbox("problem"), repo.git("status", "--short")) == ([], "")
    assert session.call("worktree land", "bot")["commit"] == repo.head
