import json
import signal

import psutil
import pytest

from tests.support.limits import lengthen
from tests.support.puppet import COMPOSER, Puppet
from tests.support.repository import Repository
from tests.support.scripts import put_script
from tests.support.tasks import Tasks, at_gate
from tests.support.waiting import until


def limit_slots(session, most):
    session.call("config set", "agents.max_working", most)


def test_task_prints_a_line_and_ends_as_one_item(session, tasks):
    text = "Add the hats [[echo hat >hats; echo >>a.txt; echo Added a hat.]]"
    said = tasks.said("task", text, "--provider", "claude", "--model", "big", "--mode", "edit")
    name = "add-hats-echo-hat"
    assert said == f"@{name} (claude) has started in {tasks.tree(name).path}"
    item = tasks.item(name)
    assert item["title"] == "+2 −0 in 2 files · Added a hat." and "hats" in item["body"]
    assert item["choices"] == ["finish", "pull request", "discard"] and tasks.items(name) == [item]
    assert {"big", "acceptEdits"} <= set(json.loads((session.home / f"{name}.arguments").read_text()))
    assert [each["name"] for each in session.call("task", text, "--provider", "claude")] == [f"{name}-2"]


def test_item_waits_for_an_empty_queue(session, tasks):
    tasks.give("one", f"echo 1 >one; {at_gate('first')}")
    second = session.send("one", f"[[{at_gate('second')}; echo 2 >two]]")
    tasks.open_gate("first")
    session.wait_for_delivery(second, delivery_phase="in_turn")
    assert tasks.items("one") == []
    tasks.open_gate("second")
    assert tasks.item("one")["title"].startswith("+2 −0 in 2 files")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--provider", "shell"], "as commands"),
        (["--provider", "claude,nothing"], "nothing"),
        (["--provider", "claude,codex"], "codex"),
        (["--provider", "claude,claude", "--then", "land"], "Rivals wait"),
        (["--provider", "claude", "--base", "nowhere"], "nowhere"),
        (["--provider", "claude", "--cwd", "~"], "not in a Git checkout"),
        (["--provider", "claude", "--check", "x" * 1001], "1,000"),
        (["--provider", "claude", "--name", "taken"], "tauwatch/taken"),
        ([], "--provider"),
    ],
)
def test_refusal_leaves_nothing_behind(session, repo, tasks, options, words):
    repo.git("branch", "tauwatch/taken")
    assert words in str(session.refusal("task", "Do it", *options))
    assert tasks.names == [] and not (session.home / "shop.wt").exists()


def test_base_is_where_it_starts_and_lands(session, repo, tasks):
    repo.git("branch", "release")
    head = repo.commit({"newer": ""})
    assert not (tasks.done("fix", "echo 1 >fix", "--base", "release") / "newer").exists()
    session.call("agent finish", "fix")
    assert (repo.git("show", "release:fix"), repo.head) == ("1", head)


def test_tasks_wait_in_order_and_start_from_the_base_as_it_then_is(session, repo, tasks):
    limit_slots(session, 1)
    tasks.give("one", f"{at_gate('one')}; echo one >>log", "--then", "land")
    for name in ("two", "three"):
        assert not tasks.give(name, f"echo {name} >>log", "--then", "land").path.exists()
    assert session.agent("three")["pid"] is None
    waiting = [each["reason"] for each in session.call("message list") if each["agent"] != "one"]
    assert waiting == ["no_slot", "no_slot"]
    session.restart()
    tasks.open_gate("one")
    tasks.wait_until_gone("one", "two", "three")
    assert (repo / "log").read_text() == "one\ntwo\nthree\n"
    assert [len(tasks.prompts(name)) for name in ("one", "two", "three")] == [1, 1, 1]


def test_agent_that_waits_for_a_person_frees_its_slot(session, tasks):
    limit_slots(session, 1)
    bot = session.puppet("bot")
    bot.report("working")
    session.wait("bot", "busy")
    tasks.give("one", "echo 1 >one")
    tasks.give("two", "echo 2 >two")
    assert session.agent("one")["task"]["waiting"]
    bot.report("blocked", "may I?")
    assert tasks.item("one") and tasks.item("two")


def test_agent_that_has_drawn_nothing_yet_keeps_its_slot(box):
    lengthen(box, "runtime.agents.launch.BOOT_LIMIT", 0)
    Repository.create(box.start()).commit({"a.txt": ""})
    tasks = Tasks(box)
    limit_slots(box, 1)
    put_script(box, "opencode", "[ ! -t 0 ] || sleep 600")
    tasks.give("slow", "", provider="opencode")
    until(lambda: tasks.items("slow"))
    tasks.give("next", "")
    assert box.agent("next")["task"]["waiting"]


def test_agent_that_is_at_work_on_its_start_has_no_item_until_it_falls_quiet(box):
    lengthen(box, "runtime.agents.launch.BOOT_LIMIT", 0)
    put_script(box.start(), "opencode", "[ -t 0 ] || exit; until [ -e ~/quiet ]; do :; done; sleep 600")
    pid = box.call("agent spawn", "slow", "--provider", "opencode")["pid"]
    until(lambda: sum(psutil.Process(pid).cpu_times()[:2]) > 0.5)
    assert (box.agent("slow")["input"]["state"], box.inbox("action_needed")) == ("booting", [])
    (box.home / "quiet").touch()
    until(lambda: box.inbox("action_needed"))


def test_waiting_task_can_be_started_or_dropped(session, tasks):
    limit_slots(session, 1)
    for name in ("one", "two", "three", "four"):
        tasks.give(name, at_gate("never"))
    session.call("agent resume", "--all")
    assert session.agent("two")["pid"] is None
    assert session.call("agent resume", "two")["pid"]
    assert session.refusal("agent finish", "three").code == "conflict"
    assert session.call("agent discard", "three", "--yes")["ref"] is None
    limit_slots(session, 3)
    until(lambda: session.agent("four")["pid"])
    assert tasks.names == ["one", "two", "four"]


def test_task_that_cannot_start_keeps_its_prompt_and_lets_the_next_go(session, repo, tasks):
    limit_slots(session, 1)
    repo.git("branch", "other")
    tasks.give("one", at_gate("one"))
    tasks.give("two", "echo 2 >two", "--base", "other")
    tasks.give("three", "echo 3 >three")
    repo.git("branch", "-D", "other")
    tasks.open_gate("one")
    tasks.item("three")
    (item,) = tasks.items("two")
    assert "could not start" in item["title"] and "other" in item["title"]
    repo.git("branch", "other")
    session.call("inbox resolve", item["id"], "retry")
    assert tasks.item("two")["title"].startswith("+1")


def test_stopped_session_keeps_its_waiting_tasks(session, tasks):
    limit_slots(session, 1)
    tasks.give("one", at_gate("never"))
    tasks.give("two", "echo 2 >two")
    session.stop(signal.SIGTERM)
    session.start()
    assert tasks.item("two")["title"].startswith("+1")


def test_each_worktree_has_its_own_ports(session, repo, tasks):
    note = "echo $TAUWATCH_PORT >>~/$(basename $PWD).ports"
    repo.commit({".tauwatch.toml": f"[worktree]\nsetup = '{note}'\nteardown = '{note}'\n"})
    for name in ("one", "two"):
        tasks.give(name, f"{note}; echo 1 >{name}")
    for item in session.inbox("approval")[:3]:
        if item in session.inbox("approval"):
            session.call("inbox resolve", item["id"], item["choices"][0])
    tasks.item("one"), tasks.item("two")
    session.shell("sh", "--cwd", tasks.tree("one").path)
    session.send("sh", note)
    until(lambda: len((session.home / "one.ports").read_text().split()) == 3)
    session.call("agent delete", "sh", "--force")
    session.call("agent finish", "one", "--check", "echo $TAUWATCH_PORT >>~/one.ports")
    one, two = ([*map(int, (session.home / f"{name}.ports").read_text().split())] for name in ("one", "two"))
    of_the_check = one.pop(3)
    assert (
        one == [one[0]] * 4
        and two == [two[0]] * 2
        and len({one[0] // 10, two[0] // 10, of_the_check // 10}) == 3
    )


def test_rivals_are_checked_and_raise_no_overlap_warning(session, repo, tasks):
    work = "basename $PWD >a.txt"
    check = "read name <a.txt; [ $name = hat-claude2 ]"
    tasks.give("hat", work, "--check", check, provider="claude,claude")
    assert tasks.names == ["hat-claude1", "hat-claude2"]
    until(lambda: [session.agent(name)["task"]["check"] for name in tasks.names] == ["failed", "passed"])
    assert (
        "hand back" in tasks.item("hat-claude1", "fails")["choices"]
        and repo.git("log", "--format=%s") == "first"
    )
    tasks.done("other", "echo 1 >a.txt")
    (warning,) = until(lambda: [each for each in session.inbox() if not each["agent"]])
    assert "@other" in warning["body"]
    session.call("agent discard", "other", "--yes")
    until(lambda: all(each["agent"] for each in session.inbox()), tasks.describe)


def test_agents_may_not_start_or_end_tasks(session, tasks):
    tasks.done("one", "echo 1 >one")
    bot = session.puppet("bot")
    commands = (
        ("task", "Do it"),
        ("agent finish", "one"),
        ("agent discard", "one", "--yes"),
        ("worktree pr", "one"),
    )
    assert {session.refusal(*each, **bot.identity).code for each in commands} == {"unauthorized"}


def test_tasks_in_a_folder_that_one_of_them_renames(session, repo, tasks):
    repo.commit({"pkg/x": "1"})
    limit_slots(session, 1)
    for name, work in {"one": f"{at_gate('one')}; cd ..; git mv pkg lib", "two": "echo 2 >two"}.items():
        tasks.give(name, work, "--then", "land", "--cwd", "pkg")
    tasks.open_gate("one")
    tasks.wait_until_gone("one", "two")
    assert repo.git("ls-files").split() == ["a.txt", "lib/x", "two"]


def test_task_given_in_a_tasks_worktree_has_the_same_base(session, repo, tasks):
    tree = tasks.done("one", "echo 1 >one")
    tasks.done("two", "echo 2 >two", "--cwd", tree.path)
    assert [session.call("agent finish", name)["base"] for name in ("one", "two")] == ["main", "main"]


def test_commits_of_a_base_that_is_ahead_are_not_the_tasks(session, repo, tasks):
    theirs = repo.commit({"theirs": "1"}, "theirs")
    repo.git("update-ref", "refs/remotes/origin/main", theirs)
    repo.git("reset", "--hard", "HEAD^")
    tasks.give("idle", "true", "--then", "land", "--base", "origin/main")
    tasks.give("one", "echo 1 >one", "--then", "land", "--base", "origin/main")
    assert tasks.item("idle", "no changes") and tasks.item("one", "started from commits that main lacks")
    repo.git("merge", theirs)
    session.call("agent finish", "one")
    assert repo.git("log", "--format=%s").split("\n") == ["Do one", "theirs", "first"]


@pytest.mark.parametrize("is_typed", [False, True])
def test_only_a_draft_that_a_person_has_typed_keeps_a_task_from_landing(session, repo, is_typed):
    with Puppet(session.home / "claude") as claude:
        (session.bin / "claude").symlink_to(claude.program)
        session.call(
            "task", "Do it", "--provider", "claude", "--name", "one", "--then", "land", "--check", ""
        )
        claude.wait_for_launch()
        claude.say(COMPOSER)
        claude.report("idle")
        claude.hook("UserPromptSubmit", prompt=claude.prompt(1))
        claude.report("working")
        session.wait_for_delivery(session.call("message list")[0], delivery_phase="in_turn")
        (session.home / "shop.wt/one/new").write_text("new")
        if is_typed:
            session.call("agent input", "one", "wait")
        claude.say("wait")
        claude.hook("Stop", last_assistant_message="Done.")
        claude.report("done")
        (item,) = until(lambda: [each for each in session.inbox() if each["evidence_source"] != "version"])
        assert (item["kind"], (repo / "new").exists()) == (
            ("completion", False) if is_typed else ("update", True)
        )
