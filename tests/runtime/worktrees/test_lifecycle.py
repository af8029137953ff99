import os
import shutil
import signal

import pytest

from tests.support.repository import Repository
from tests.support.waiting import until


def test_names_listing_and_moves(session, repo):
    repo.commit({"web/x": ""})
    session.shell("Fix__It", "--worktree", "--cwd", "web")
    path = session.home / "shop.wt/fix-it"
    assert session.agent("Fix__It")["cwd"] == str(path / "web")
    assert session.refusal("agent spawn", "fix-it", "--provider", "shell", "--worktree").code == "name_in_use"
    repo.git("worktree", "add", "../theirs")
    session.shell("b")
    session.call("worktree join", "b", path)

    def listed():
        return {
            each["branch"]: (each["managed"], each["agents"], each["deletable"])
            for each in session.call("worktree list")
        }

    assert listed() == {"tauwatch/fix-it": (True, ["Fix__It", "b"], False), "theirs": (False, [], False)}
    (path / "work").write_text("kept")
    assert session.call("worktree disable", "Fix__It")["cwd"] == str(repo / "web")
    session.call("agent delete", "b", "--force")
    assert listed()["tauwatch/fix-it"] == (True, [], True) and (path / "work").exists()
    assert session.refusal("worktree disable", "Fix__It").code == "conflict"
    assert session.call("worktree enable", "Fix__It")["cwd"] == str(path / "web")
    assert session.refusal("worktree enable", "Fix__It", "--name", "more").code == "conflict"


@pytest.mark.parametrize("is_paused", [False, True])
def test_every_move_starts_a_fresh_conversation(session, repo, claude, is_paused):
    for words in (("worktree enable", "bot", "--name", "Ünï code!"), ("worktree disable", "bot")):
        claude.hook("UserPromptSubmit", prompt="hello")
        until(lambda: session.agent("bot")["conversation_id"])
        if is_paused:
            session.call("agent pause", "bot")
        moved = session.call(*words)
        assert moved["lifecycle"] == ("paused" if is_paused else "live")
        session.call("agent resume", "bot")
        claude.wait_for_launch()
        assert "--resume" not in claude.arguments and claude.environment["PWD"] == moved["cwd"]
    assert (session.home / "shop.wt/-n-code-").is_dir()


def test_refused_spawn_leaves_nothing(session):
    def refusal(*words):
        return session.refusal("agent spawn", "a", "--worktree", "--provider", *words or ["shell"])

    assert refusal().code == "not_a_repository"
    repo = Repository.create(session)
    assert "no commit yet" in refusal().message
    repo.commit({".tauwatch.toml": '[worktree]\ncopy = ["../secret"]'})
    assert ".tauwatch.toml" in refusal().message
    repo.commit({".tauwatch.toml": ""})
    repo.script("untracked", "true")
    assert refusal("claude").code == refusal("command", "--", "./untracked").code == "not_found"
    assert (session.call("agent list"), session.call("worktree list"), repo.git("branch")) == (
        [],
        [],
        "* main",
    )


def test_delete_never_forces(session, repo, tree):
    def refused(path=tree.path):
        failure = session.refusal("worktree delete", path)
        assert failure.exit_code == 6
        return failure.message

    assert "assigned" in refused()
    session.call("agent delete", "bot", "--force")
    repo.git("worktree", "add", "../theirs")
    assert "external" in refused("../theirs") and "source" in refused(".")
    repo.git("config", "status.showUntrackedFiles", "no")
    tree.write({"new": "1"})
    assert "new" in refused()
    tree.commit({})
    tree.git("update-index", "--assume-unchanged", "new")
    tree.write({"new": "2"})
    assert "new" in refused()
    tree.write({"new": "1"})
    tree.git("checkout", "--detach")
    tree.commit({"lost": ""})
    assert "detached" in refused()
    tree.git("switch", "tauwatch/bot")
    tip = tree.head
    assert session.restart().call("worktree delete", tree.path)["branch_deleted"] is False
    assert not tree.path.exists() and repo.git("rev-parse", "tauwatch/bot") == tip
    assert session.refusal("worktree delete", tree.path).code == "not_found"


def test_worktree_with_a_submodule_stays_and_one_removed_by_hand_goes(session, repo, tree):
    library = Repository.create(session, session.home / "library")
    library.commit({"x": "1"})
    tree.git("submodule", "add", library.path, "vendor")
    tree.commit({})
    session.call("agent delete", "bot", "--force")
    assert "submodule" in session.refusal("worktree delete", tree.path).message
    shutil.rmtree(tree.path)
    session.call("worktree delete", tree.path)
    assert session.call("worktree list") == []


def test_branch_that_was_squash_merged_by_hand_is_seen_as_landed(session, repo, tree):
    tree.commit({"a.txt": "one\n"})
    tree.commit({"b": "two\n"})
    repo.commit({"unrelated": ""})
    repo.git("merge", "--squash", "tauwatch/bot")
    repo.commit({})
    repo.commit({"a.txt": "and changed again\n"})
    session.call("worktree disable", "bot")
    assert session.call("worktree delete", tree.path)["branch_deleted"] is True
    assert repo.git("branch") == "* main"


def test_files_are_copied_and_linked_and_a_changed_copy_is_not_lost(session, repo):
    repo.commit(
        {
            ".gitignore": ".env\n",
            ".tauwatch.toml": '\ufeff[worktree]\r\ncopy = [".env", "c*"]\r\nlink = ["big"]',
        }
    )
    repo.write({".env": "A=1", "conf/é": "x", "big/data": "y"})
    session.shell("a", "--worktree")
    tree = Repository(session, session.home / "shop.wt/a")
    assert (tree / "conf/é").read_text() == "x" and (tree / "big").readlink() == repo / "big"
    assert tree.git("status", "--short") == ""
    tree.git("worktree", "add", "--detach", "conf/.env")
    assert "another checkout" in session.refusal("worktree clean-up", "a").message
    tree.git("worktree", "remove", "conf/.env")
    tree.write({".env": "A=2"})
    assert ".env" in session.refusal("worktree clean-up", "a").message
    tree.write({".env": "A=1"})
    session.call("worktree clean-up", "a")
    assert not tree.path.exists() and (repo / "big/data").exists()


def choose(session, kind, choice):
    (item,) = until(lambda: session.inbox(kind))
    session.call("inbox resolve", item["id"], choice)
    return item


def test_set_up_runs_only_once_approved_and_the_first_prompt_waits(session, repo):
    repo.commit({".tauwatch.toml": '[worktree]\nsetup = "touch ready"'})
    one = session.puppet("one", "--worktree", "--prompt", "go")
    session.restart()
    assert session.call("message list")[0]["reason"] == "setup" and one.received == b""
    assert not (session.home / "shop.wt/one/ready").exists()
    assert choose(session, "approval", "run")["action"] == "touch ready"
    assert one.prompt(1) == "go" and (session.home / "shop.wt/one/ready").exists()
    assert session.puppet("two", "--worktree", "--prompt", "go").prompt(1) == "go"
    assert (session.home / "shop.wt/two/ready").exists()
    repo.commit({".tauwatch.toml": '[worktree]\nsetup = "touch ready" # edited'})
    three = session.puppet("three", "--worktree", "--prompt", "go")
    choose(session, "approval", "skip")
    assert three.prompt(1) == "go" and not (session.home / "shop.wt/three/ready").exists()


def test_failed_or_interrupted_set_up_goes_to_the_inbox(session, repo):
    repo.commit(
        {".tauwatch.toml": '[worktree]\nsetup = "echo no network; test -p ../../gate && cat ../../gate"'}
    )
    bot = session.puppet("bot", "--worktree", "--prompt", "go")
    choose(session, "approval", "run")
    until(lambda: session.inbox("problem"))
    os.mkfifo(session.home / "gate")
    assert "no network" in choose(session, "problem", "retry")["body"]
    with open(session.home / "gate", "w"):
        session.stop(signal.SIGKILL)
    session.start()
    assert bot.received == b""
    assert "unknown" in choose(session, "problem", "skip")["body"]
    assert bot.prompt(1) == "go"


def test_two_worktrees_that_change_one_file_raise_one_warning_until_they_stop(session, repo, tree):
    session.shell("other", "--worktree")
    other = Repository(session, session.home / "shop.wt/other")
    tree.commit({"a.txt": "mine", "only-mine": ""})
    other.write({"a.txt": "theirs"})
    (item,) = until(lambda: session.inbox("problem"))
    assert item["title"] == "@bot and @other both change a.txt"
    other.git("checkout", "a.txt")
    until(lambda: not session.inbox("problem"))


def test_agent_may_give_its_child_a_worktree_but_runs_no_hook_that_way(session, repo, claude):
    repo.script(".git/hooks/post-checkout", f"touch {session.home}/escaped")
    child = session.call("agent spawn", "child", "--provider", "claude", "--worktree", **claude.identity)
    assert child["cwd"].endswith("shop.wt/child") and not (session.home / "escaped").exists()


def test_many_worktrees_that_change_one_file_raise_one_warning_with_a_count(session, repo):
    for number in range(5):
        session.shell(f"a{number}", "--worktree")
        (session.home / f"shop.wt/a{number}/lock").write_text(str(number))
    until(
        lambda: [item["title"] for item in session.inbox("problem")] == ["5 agents change lock"],
        session.inbox,
    )
    assert [item["kind"] for item in session.call("inbox list", "--all")].count("problem") == 1
