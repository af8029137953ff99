"""Conversations, hooks and the user's own configuration, across launches of the agent CLIs."""

import json
import re

import psutil
import pytest

from tests.support.processes import command_lines
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.providers


def remembers(model, text):
    return text in json.dumps(model.requests[-1].body)


def test_resume_continues_the_conversation_and_clear_starts_another(cli, box, model):
    cli.start()
    cli.ask("the password is swordfish")
    conversation = box.call("agent pause", "bot")["conversation_id"]
    queued = box.send("bot", "what was it?")
    assert queued["reason"] == "paused"

    box.call("agent resume", "bot")
    box.wait_for_delivery(queued, answer="ok")
    assert remembers(model, "swordfish")
    assert box.agent("bot")["conversation_id"] == conversation

    box.call("agent clear", "bot")
    cli.ask("and now?")
    assert not remembers(model, "swordfish")
    assert box.agent("bot")["conversation_id"] not in (None, conversation)
    assert box.agent("bot")["input"]["generation"] == 3


def test_agent_that_was_never_prompted_resumes(cli, box):
    cli.start()
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    assert cli.ask("hi")["answer"] == "ok"


def test_users_own_hooks_run_and_their_linked_config_is_untouched(cli, box):
    cli.add_users_hook("Stop", f"touch {box.home}/hooked")
    link = box.home / cli.config
    link.symlink_to(config := link.rename(box.home / f"dotfile{link.suffix}"))
    assert "session-flags" not in config.read_text()

    def settings():
        # Codex counts there how often it has shown a notice.
        return re.sub(rb"(?m) = \d+$", b"", config.read_bytes())

    before = settings()

    cli.start()
    for change in ("agent resume", "agent delete"):
        assert cli.ask("hi")["answer"] == "ok"
        until((box.home / "hooked").exists)
        box.call("agent pause", "bot")
        box.call(change, "bot")
    assert (link.readlink(), settings()) == (config, before)


@pytest.mark.parametrize("prompt_before_pause", [True, False])
def test_clear_typed_by_the_user_is_not_undone_by_a_resume(cli, box, model, prompt_before_pause):
    cli.start()
    cli.ask("the password is swordfish")
    old = box.agent("bot")["conversation_id"]
    cli.press(cli.clear)
    box.wait_for_text("bot", cli.clear)
    cli.submit()
    until(lambda: box.agent("bot")["conversation_id"] != old, lambda: box.read("bot"))
    assert box.agent("bot")["conversation_id"] is None or cli.resumes_an_empty_conversation
    if prompt_before_pause:
        assert cli.ask("the colour is mauve")["answer"] == "ok"
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    assert cli.ask("and now?")["answer"] == "ok"
    assert (remembers(model, "swordfish"), remembers(model, "mauve")) == (False, prompt_before_pause)


def test_model_is_given_the_instructions_and_the_tools(cli, box, model):
    cli.start(args=cli.allow_tools)
    answer = cli.ask(cli.tool("list"))["answer"]
    assert box.agent("bot")["id"] in answer
    assert remembers(model, "under the name bot")


def test_person_types_a_prompt_in_the_ui_and_reads_the_answer_in_the_inbox(cli, box, model):
    cli.start()
    terminal = box.attach(size=(120, 40))
    terminal.press("[[say forty-two]]")
    terminal.wait_for("[[say forty-two]]")
    x, y = terminal.find("[[say")
    if cli.name != "gemini":  # which draws a cursor of its own
        terminal.until(lambda: terminal.look(lambda view: (view.cursor.x, view.cursor.y)) == (x + 17, y))
    cli.submit()
    until(lambda: [item["read"] for item in box.inbox("completion")] == [True])
    left = terminal.find("@bot")[0] - 1
    inside = lambda screen: "\n".join(screen.text(y, left).rstrip() for y in range(1, 38))  # noqa: E731
    terminal.until(lambda: terminal.look(inside) == box.read("bot"))

    terminal.press(PREFIX, "i")
    terminal.wait_for("finished", "forty-two")
    terminal.press(ESCAPE)
    assert model.prompts == ["[[say forty-two]]"]


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_left_arrow_moves_no_conversation_into_a_shared_daemon(cli, box):
    pid = cli.start()["pid"]
    cli.ask("first")
    cli.press("\x1b[D")
    assert cli.ask("second")["answer"] == "ok"
    assert "for agents" not in box.read("bot")
    assert not any("daemon" in words for words in command_lines(psutil.Process(pid).children(recursive=True)))


def test_doctor_sees_the_tested_version_and_its_evidence(cli, box):
    cli.start()
    name = box.agent("bot")["provider"]
    box.call("send", "bot", "hello", "--wait", "answered")
    statuses = {each["check"]: each["status"] for each in box.report("doctor")}
    assert statuses[name] == statuses[f"{name} evidence"] == "ok"
