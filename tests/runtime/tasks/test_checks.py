import json
import sys

import pytest

from tests.support.box import is_running
from tests.support.tasks import at_gate
from tests.support.waiting import until

NOT_BOTH = "if [ -e one -a -e two ]; then seq 5000; echo they clash; exit 3; fi"


def give_check(repo, command, more=""):
    repo.commit({".tauwatch.toml": f"{more}\n[land]\ncheck = {json.dumps(command)}\n"})


def test_branches_that_pass_alone_and_fail_together(session, repo, tasks):
    give_check(repo, f"{at_gate('check')}; {NOT_BOTH}")
    for name in ("one", "two"):
        tasks.done(name, f"echo 1 >{name}")
    tasks.answer("check", "allow")
    first = session.later("agent finish", "one")
    tasks.wait_for_stage("one", "checking")
    second = session.run_later("--json", "agent", "finish", "two")
    tasks.wait_for_stage("two", "waiting_to_land")
    tasks.open_gate("check")
    error = json.loads(second.result().stderr.splitlines()[-1])["error"]
    assert (second.result().returncode, error["code"]) == (1, "check_failed")
    assert error["message"].endswith("5000\nthey clash") and "\n1\n" not in error["message"]
    assert first.result()["commit"] == repo.head and not (repo / "two").exists()
    ran = [
        json.loads(each) for (each,) in session.query("SELECT payload FROM events WHERE kind = 'check_ran'")
    ]
    assert [each["passed"] for each in ran] == [True, False] and NOT_BOTH in ran[0]["command"]
    assert ran[0]["tree"] == repo.git("rev-parse", "HEAD^{tree}")
    assert len(repo.git("worktree", "list").split("\n")) == 2

    tasks.mend_with("mv two three")
    tasks.choose("two", "hand back", "fails")
    tasks.choose("two", "finish", "+1")
    tasks.wait_until_gone("two")
    assert "they clash" in tasks.prompts("two")[1] and (repo / "three").exists()


@pytest.mark.parametrize("answer", ["none", "dismiss", "refuse"])
def test_check_that_is_not_approved_lands_nothing(session, repo, tasks, answer):
    give_check(repo, "touch ~/ran")
    head = repo.head
    tasks.done("one", "echo 1 >one; git add one; git commit -qm one")
    (question,) = session.inbox("approval")
    if answer == "dismiss":
        session.call("inbox dismiss", question["id"])
    elif answer == "refuse":
        tasks.answer("check", "refuse")
    assert {session.refusal(name, "one").code for name in ("agent finish", "worktree land")} == {"unapproved"}
    assert repo.head == head and not (session.home / "ran").exists() and len(session.inbox("approval")) == 1
    assert session.call("worktree land", "one", "--check", "true")["check"]["command"] == "true"


def test_approval_is_for_that_file_and_an_agent_cannot_change_the_check(session, repo, tasks):
    give_check(repo, "false")
    tasks.done("one", "rm .tauwatch.toml")
    tasks.answer("check", "allow")
    assert session.refusal("agent finish", "one").code == "check_failed"
    repo.write({".tauwatch.toml": "[land]\ncheck = 'true'"})
    assert session.refusal("agent finish", "one").code == "unapproved"


def test_tasks_that_land_by_themselves_wait_for_one_approval(session, repo, tasks):
    give_check(repo, "true")
    for name in ("one", "two"):
        tasks.give(name, f"echo 1 >{name}", "--then", "land")
        tasks.wait_for_stage(name, "awaiting_approval")
    assert [each["kind"] for each in session.inbox()] == ["approval"]
    tasks.answer("check", "allow")
    tasks.wait_until_gone("one", "two")
    assert (repo / "one").exists() and (repo / "two").exists()


def test_check_has_the_merged_tree_with_the_worktrees_other_files(session, repo, tasks):
    needs = "[worktree]\ncopy = ['.env']\nlink = ['modules']\nsetup = 'mkdir -p out; echo 3 >out/built'"
    repo.write({".gitignore": "out\n.env\nmodules\n", ".env": "1\n", "modules/m": "2\n"})
    give_check(repo, "cat .env modules/m out/built mine theirs; rm -r out; exit 1", needs)
    tree = tasks.give("one", "echo 4 >mine")
    for item in session.inbox("approval"):
        session.call("inbox resolve", item["id"], item["choices"][0])
    tasks.item("one")
    repo.commit({"theirs": "5\n"})
    assert session.refusal("agent finish", "one").result["check"]["output"].split() == list("12345")
    assert (tree / "out/built").exists() and (repo / "modules/m").exists()


def test_editable_install_imports_the_merged_code(session, repo, tasks):
    venv = f"{sys.executable} -m venv --without-pip .venv"
    setup = f"[worktree]\nsetup = '{venv}; echo $PWD/src >$(echo .venv/lib/*/site*)/shop.pth'"
    repo.commit({".gitignore": ".venv\n__pycache__", "src/shop.py": "print('old')", ".tauwatch.toml": setup})
    tasks.give("one", "echo 1 >one")
    tasks.answer("set-up", "run")
    tasks.item("one")
    repo.commit({"src/shop.py": "print('new')"})
    landed = session.call("agent finish", "one", "--check", ".venv/bin/python -c 'import shop'")
    assert landed["check"]["output"] == "new"


def test_check_that_changes_a_tracked_file_fails(session, tasks):
    tasks.done("one", "echo 1 >one")
    assert "It changed a.txt" in str(session.refusal("agent finish", "one", "--check", "echo >>a.txt"))


def test_base_that_moves_during_the_check_is_checked_again(session, repo, tasks):
    tasks.done("one", "echo 1 >one")
    finishing = session.later(
        "agent finish", "one", "--check", f"touch ~/began; {at_gate('check')}; {NOT_BOTH}"
    )
    until((session.home / "began").exists)
    head = repo.commit({"two": ""})
    tasks.open_gate("check")
    assert finishing.exception().code == "check_failed" and repo.head == head


def test_check_shows_progress_and_can_be_stopped(session, repo, tasks):
    tasks.done("one", "echo 1 >one")
    check = "setsid sleep 600 & echo $! >~/server; echo 3 of 9; wait"
    finishing = session.run_later("agent", "finish", "one", "--check", check)
    until(lambda: session.agent("one")["check_output"] == "3 of 9")
    session.call("agent interrupt", "one")
    assert "nothing has landed" in finishing.result().stderr and not (repo / "one").exists()
    assert not is_running(int((session.home / "server").read_text()))
    assert len(repo.git("worktree", "list").split("\n")) == 2 and tasks.item("one")


def test_time_limit(session, repo, tasks):
    session.call("config set", "git.check_timeout", "1s")
    tasks.done("one", "echo 1 >one")
    failure = session.refusal("agent finish", "one", "--check", at_gate("never"))
    assert failure.code == "check_failed" and "1s" in str(failure).replace(" ", "")


def test_failure_is_handed_back_twice_and_only_then_asks(session, repo, tasks):
    tasks.give("one", "echo 1 >one", "--then", "land", "--check", "echo 2 failed; false")
    item = tasks.item("one")
    assert item["kind"] == "problem" and "2 failed" in item["body"] and tasks.items("one") == [item]
    assert ["2 failed" in each for each in tasks.prompts("one")] == [False, True, True]
    assert not (repo / "one").exists()


@pytest.mark.parametrize("mend", ["echo both >a.txt", "echo both >a.txt; git commit -qam merged"])
def test_conflict_is_handed_back_and_then_lands(session, repo, tasks, mend):
    tasks.mend_with(mend)
    tasks.give("one", f"echo mine >a.txt; {at_gate('one')}", "--then", "land")
    repo.commit({"a.txt": "theirs\n"}, "theirs")
    tasks.open_gate("one")
    tasks.wait_until_gone("one")
    assert "- a.txt" in tasks.prompts("one")[1] and (repo / "a.txt").read_text() == "both\n"
    assert repo.git("log", "--format=%s").split("\n") == ["Do one", "theirs", "first"]


@pytest.mark.parametrize("mend", ["echo >>a.txt; git add a.txt", "git commit -qam merged"])
def test_conflict_markers_never_land(session, repo, tasks, mend):
    tasks.mend_with(mend)
    tasks.give("one", f"echo mine >a.txt; {at_gate('one')}", "--then", "land")
    head = repo.commit({"a.txt": "theirs\n"})
    tasks.open_gate("one")
    assert "conflicts with main in a.txt" in tasks.item("one")["title"] and repo.head == head
    assert "mine" in repo.git("show", f"{session.call('agent discard', 'one', '--yes')['ref']}:a.txt")


def test_land_can_hand_a_failed_check_over(session, repo, tasks):
    bot = session.puppet("bot", "--worktree")
    tasks.tree("bot").commit({"one": "1"})
    session.refusal("worktree land", "bot", "--check", "echo 2 failed; false", "--hand-over")
    assert "2 failed" in bot.prompt(1) and not (repo / "one").exists()


def test_sessions_share_the_queue(session, repo, tasks):
    tasks.done("one", "echo 1 >one")
    other = {"TAUWATCH_SESSION": "other"}
    session.run("agent", "spawn", "two", "--provider", "shell", "--worktree", **other)
    tasks.tree("two").commit({"two": "2"})
    first = session.later("agent finish", "one", "--check", at_gate("check"))
    tasks.wait_for_stage("one", "checking")
    second = session.run_later("agent", "finish", "two", "--check", NOT_BOTH, **other)
    until(lambda: "waiting_to_land" in session.run("--json", "agent", "show", "two", **other).stdout)
    tasks.open_gate("check")
    assert first.result()["commit"] and "they clash" in second.result().stderr


NOT_BAD = "[ ! -e bad ]"


def test_check_holds_while_the_checkout_is_on_a_branch_without_it(repo, tasks):
    repo.git("branch", "old")
    give_check(repo, NOT_BAD)
    tasks.give("one", f"{at_gate('one')}; echo 1 >bad", "--then", "land")
    tasks.answer("check", "allow")
    repo.git("checkout", "old")
    tasks.open_gate("one")
    assert tasks.item("one", "fails") and "bad" not in repo.git("ls-tree", "main")


def test_bare_repository_has_its_bases_check(session, repo, tasks):
    give_check(repo, NOT_BAD)
    repo.git("clone", "--bare", ".", session.home / "bare.git")
    tasks.give("one", "echo 1 >bad", "--then", "land", "--cwd", session.home / "bare.git")
    tasks.answer("check", "allow")
    assert tasks.item("one", "fails")


def test_every_way_to_land_uses_the_agents_own_check(session, repo, tasks):
    tasks.done("one", "echo 1 >bad; git add bad; git commit -qm bad", "--check", NOT_BAD)
    assert session.refusal("worktree land", "one").code == "check_failed"
    tasks.done("two", "echo 1 >bad")
    for options in (["--check", NOT_BAD], [], []):
        assert session.refusal("agent finish", "two", *options).code == "check_failed"
    assert session.call("agent finish", "two", "--check", "")["check"] is None


def test_leaving_the_check_out_holds_only_once(session, repo, tasks):
    give_check(repo, NOT_BAD)
    tasks.done("one", "echo 1 >one")
    tasks.answer("check", "allow")
    repo.commit({"one": "2\n"})
    assert session.refusal("agent finish", "one", "--check", "").code == "merge_conflict"
    session.call("agent pause", "one")
    tasks.mend_with("echo 3 >one; echo 1 >bad")
    tasks.choose("one", "hand back")
    tasks.choose("one", "finish", "+")
    assert tasks.item("one", "fails") and not (repo / "bad").exists()


def test_check_lacks_the_ignored_files_that_the_agent_made(session, repo, tasks):
    repo.commit({".gitignore": "lib/\n"})
    tasks.done("one", "mkdir lib; echo true >lib/util.sh; echo '. lib/util.sh' >run.sh")
    assert "It ran without lib" in str(session.refusal("agent finish", "one", "--check", "sh run.sh"))
