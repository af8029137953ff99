"""The session is killed while tasks wait, are checked, land and are removed. The choices are seeded."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

import tauwatch
from tests.support.box import is_running
from tests.support.processes import end, helpers
from tests.support.repository import Repository
from tests.support.tasks import Tasks, at_gate
from tests.support.waiting import until

pytestmark = pytest.mark.faults


def test_queue_goes_on_in_its_order(session, repo, tasks):
    names = ["one", "two", "three"]
    for name in reversed(names):
        tasks.done(name, f"echo 1 >{name}")
    check = f"echo $$ >>~/checks; {at_gate('check')}"
    for name in names:
        session.later("agent finish", name, "--check", check)
        tasks.wait_for_stage(name, "checking" if name == "one" else "waiting_to_land")
    first_check = int(until(lambda: (file := session.home / "checks").exists() and file.read_text()))
    session.stop(signal.SIGKILL)
    session.start()
    until(lambda: not is_running(first_check))
    tasks.open_gate("check")
    tasks.wait_until_gone(*names)
    assert repo.git("log", "--reverse", "--format=%s").split("\n") == [
        "first",
        "Do one",
        "Do two",
        "Do three",
    ]
    until(lambda: [each["title"][:14] for each in session.inbox()] == ["Landed in main"] * 3, tasks.describe)


@pytest.mark.timeout(7200)
@pytest.mark.parametrize(
    "count", [6, pytest.param(int(os.environ.get("SOAK_TASKS", 100)), marks=pytest.mark.soak)]
)
def test_each_task_lands_once_and_leaves_nothing(session, repo, tasks, count, request, capsys):
    chance = random.Random(count)
    session.call("config set", "agents.max_working", 3)
    names = [f"t{number}" for number in range(count)]
    for name in names:
        tasks.give(name, f"{at_gate('all')}; echo {name} >>{name}", "--then", "land", "--check", "true")
    tasks.open_gate("all")
    kills = 0

    def is_time_to_kill():
        for item in session.inbox("problem"):  # a kill just before a prompt is typed leaves that to a person
            assert "unconfirmed" in item["title"] and not tasks.prompts(item["agent"]), tasks.describe()
            session.call("message retry", item["evidence_id"], "--force")
            retried.append(item["agent"])
        agents = session.call("agent list")
        return not agents or any(each["stage"] for each in agents)

    retried = []
    while until(is_time_to_kill, tasks.describe) and tasks.names:
        time.sleep(chance.uniform(0, 2))
        workers = helpers(session, "workers")
        session.stop(signal.SIGKILL)
        if chance.random() < 0.5:
            end(workers)
        session.start()
        kills += 1
    assert sorted(repo.git("log", "--format=%s").split("\n")) == sorted(
        ["first", *(f"Do {each}" for each in names)]
    )
    assert [(repo / name).read_text().split() for name in names] == [[name] for name in names]
    assert (repo.git("status", "--short"), repo.git("branch")) == ("", "* main")
    assert len(repo.git("worktree", "list").split("\n")) == 1 and not (session.home / "shop.wt").exists()
    if request.node.get_closest_marker("soak"):
        with capsys.disabled():
            print(f"\n{count} tasks landed through {kills} kills; {len(retried)} had to be sent again")


def test_tasks_wait_for_the_restart_after_an_upgrade(box):
    site = shutil.copytree(Path(tauwatch.__file__).parent, box.home / "site/tauwatch")
    box.environment["PYTHONPATH"] = str(site.parent)
    repo, tasks = Repository.create(box.start()), Tasks(box)
    repo.commit({}, "first")
    box.call("config set", "agents.max_working", 2)
    tasks.give("checked", "touch a", "--then", "land", "--check", at_gate("upgrade"))
    tasks.give("working", f"{at_gate('upgrade')}; touch b", "--then", "land", "--check", "true")
    tasks.give("waiting", "touch c", "--then", "land", "--check", "true")
    tasks.wait_for_stage("checked", "checking")

    (site / "__init__.py").touch()
    until(lambda: box.run("git", "status").returncode)
    tasks.open_gate("upgrade")
    tasks.wait_for_stage("checked", "waiting_to_land")
    box.wait("working", "ready")
    assert [each["title"] for each in box.inbox()] == ["tauwatch was upgraded: restart the session"]

    box.restart()
    tasks.wait_until_gone("checked", "working", "waiting")
    assert repo.git("ls-files").split() == ["a", "b", "c"] and not box.inbox("problem")
