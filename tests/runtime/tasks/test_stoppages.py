"""A task whose program ends in the middle of a turn."""

import os
import signal

from tests.support.processes import reboot
from tests.support.scripts import put_script
from tests.support.tasks import at_gate
from tests.support.waiting import until


def begin(session, tasks):
    tasks.give("one", f"echo half >one; {at_gate('never')}", "--then", "land", "--check", "true")
    until((tasks.tree("one") / "one").exists)
    session.wait_for_delivery(session.call("message list")[0], delivery_phase="in_turn")
    tasks.mend_with("echo whole >one")


def check_that_it_went_on_once(repo, tasks):
    tasks.wait_until_gone("one")
    _, continuation, *others = map(str.strip, tasks.prompts("one"))
    assert "Continue the task" in continuation and "Do one" not in continuation
    assert (repo / "one").read_text() == "whole\n"
    return others


def test_killed_task_has_one_item_and_goes_on_ahead_of_its_queue_once_resumed(session, repo, tasks):
    begin(session, tasks)
    session.send("one", "[[echo 2 >two]]")
    os.killpg(session.agent("one")["pid"], signal.SIGKILL)
    (item,) = until(lambda: tasks.items("one"))
    assert (item["title"], item["choices"]) == ("killed by signal 9", ["resume"])

    program = (session.bin / "claude").rename(session.home / "away")
    session.restart().call("inbox resolve", item["id"], "resume")
    (item,) = until(lambda: tasks.items("one"))
    assert item["title"].startswith("could not be resumed")
    program.rename(session.bin / "claude")
    session.call("inbox resolve", item["id"], "resume")

    assert check_that_it_went_on_once(repo, tasks) == ["[[echo 2 >two]]"]


def test_task_goes_on_when_resumed_after_a_reboot(session, repo, tasks):
    begin(session, tasks)
    reboot(session, "one")
    session.call("agent resume", "--all")
    assert check_that_it_went_on_once(repo, tasks) == []


def test_task_that_a_person_pauses_in_its_turn_asks(session, repo, tasks):
    begin(session, tasks)
    session.call("agent pause", "one")
    assert "finish" in tasks.item("one", "was cut short")["choices"]
    session.call("agent resume", "one")
    session.wait("one", "ready")
    assert len(session.call("message list")) == 1 and not (repo / "one").exists()


def test_task_whose_cli_fails_to_start_has_one_item_for_that_and_none_for_its_prompt(session, repo, tasks):
    session.call("config set", "delivery.held_alert", "0.1")
    put_script(session, "opencode", "[ ! -t 0 ] || exit 1")
    tasks.give("one", "", provider="opencode")
    (item,) = until(lambda: [each for each in tasks.items("one") if each["choices"]])
    session.puppet("later")
    session.call("agent pause", "later")
    session.send("later", "is held for as long")
    until(lambda: any("is held" in each["title"] for each in tasks.items("later")))
    assert [each for each in tasks.items("one") if each["kind"] != "update"] == [item]
    session.call("inbox dismiss", item["id"])
    until(lambda: any("is held" in each["title"] for each in tasks.items("one")))
