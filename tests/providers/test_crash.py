"""The real agent CLIs, while their session is killed, restarted or stopped."""

import json
import os
import signal

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers


def completions(box):
    return [item["body"] for item in box.call("inbox list", "--all", "--kind", "completion")]


def records(cli):
    """The folders in which it keeps conversations."""
    return [path for pattern in cli.conversations for path in cli.box.home.glob(pattern)]


def test_idle_agent_is_adopted_ready_with_its_screen(cli, box):
    pid = cli.start()["pid"]
    cli.ask("[[say before]]")
    box.stop(signal.SIGKILL)
    box.start().wait_for_text("bot", "[[say before]]")
    assert cli.ask("hi")["answer"] == "ok"
    assert (box.agent("bot")["pid"], sorted(completions(box))) == (pid, ["before", "ok"])


@pytest.mark.parametrize("ends", ["in the gap", "afterwards"])
def test_turn_survives_a_kill_and_its_completion_reaches_the_inbox_once(cli, box, model, ends):
    pid = cli.start()["pid"]
    delivery, waiting = box.send("bot", "[[hold]]"), box.send("bot", "next")
    until(lambda: model.prompts)
    box.wait_for_delivery(delivery, delivery_phase="in_turn")
    box.stop(signal.SIGKILL)
    if ends == "afterwards":
        box.start().wait("bot", "busy")
    model.release.set()
    if ends == "in the gap":
        until(cli.has_ended_a_turn)
        box.start()
    box.wait_for_delivery(waiting, answer="ok")
    box.wait_for_delivery(delivery, answer="Thinking.\n\nReleased.")
    box.restart().wait("bot", "ready")
    assert sorted(completions(box)) == ["Thinking.\n\nReleased.", "ok"]
    assert (model.prompts, box.agent("bot")["pid"], box.inbox("problem")) == (["[[hold]]", "next"], pid, [])


def test_agent_in_a_dialog_is_adopted_blocked(cli, box):
    cli.start()
    delivery = box.send("bot", "[[run touch approved]]")
    ((item),) = until(lambda: [each for each in box.inbox() if each["choices"]])
    held = box.send("bot", "hi")
    box.restart().wait_for_delivery(held, reason="action_required")
    assert [each["id"] for each in box.inbox()] == [item["id"]]
    cli.choose(cli.allow)
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].startswith("Tool said")


def test_resume_that_fails_keeps_the_conversation_for_the_next(cli, box, model):
    cli.start()
    cli.ask("the password is swordfish")
    conversation = box.agent("bot")["conversation_id"]

    def restart_and_resume(meanwhile):
        assert box.run("session", "kill", "main").returncode == 0
        meanwhile()
        box.start().call("agent resume", "--all")

    hidden = {path: box.home / f"hidden-{number}" for number, path in enumerate(records(cli))}
    assert hidden
    restart_and_resume(lambda: [path.rename(away) for path, away in hidden.items()])
    until(
        lambda: (agent := box.agent("bot"))["lifecycle"] == "exited" or agent["input"]["state"] != "booting"
    )

    def put_back():
        for number, path in enumerate(records(cli)):
            path.rename(box.home / f"made-meanwhile-{number}")
        for path, away in hidden.items():
            away.rename(path)

    restart_and_resume(put_back)
    box.call("agent resume", "bot")
    assert cli.ask("what was it?")["answer"] == "ok"
    assert ("swordfish" in json.dumps(model.requests[-1].body), box.agent("bot")["conversation_id"]) == (
        True,
        conversation,
    )


@pytest.mark.parametrize("cli", ["gemini lived in", "qwen"], indirect=True)
def test_message_that_a_crash_left_without_its_enter_arrives_once(cli, box, model):
    pid = cli.start()["pid"]
    cli.freeze()  # so that it shows no pasted text, which the Enter waits for
    message = box.send("bot", "[[say once]]")
    box.wait("bot", "busy")
    box.stop(signal.SIGKILL)
    os.killpg(pid, signal.SIGCONT)
    box.start().wait_for_delivery(message, delivery_state="provider_accepted", answer="once")
    assert (model.prompts, box.inbox("problem")) == (["[[say once]]"], [])
