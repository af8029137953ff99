"""Hooks, with a puppet on PATH in Claude Code's place so that they can come late, wrongly or not at all."""

import json
import socket

import pytest

from tests.support.puppet import COMPOSER, pasted
from tests.support.waiting import until


def test_receipt_needs_the_same_text(session, claude):
    delivery = session.send("bot", "hello")
    claude.wait_for(pasted("hello "))
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="something else")
    claude.hook("UserPromptSubmit", prompt="hello", agent_id="a subagent")
    assert session.call("message show", delivery["message_id"])["delivery_state"] == "submitted"
    claude.hook("UserPromptSubmit", prompt="hello")
    session.wait_for_delivery(delivery, delivery_state="provider_accepted")


def test_half_an_emoji_in_a_hook_costs_no_answer(session, claude):
    delivery = session.send("bot", "hello")
    prompt = claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt=prompt)
    claude.hook("Stop", last_assistant_message="🚀 \\ud83d \ude80 \ud83d")
    claude.report("done")
    session.wait_for_delivery(delivery, answer="🚀 \\ud83d \ufffd \ufffd")


def test_hook_from_before_a_clear_is_dropped(session, claude):
    earlier = claude.environment
    session.call("agent clear", "bot")
    claude.wait_for_launch()
    claude.hook("UserPromptSubmit", earlier, prompt="old", session_id="old")
    assert session.agent("bot")["conversation_id"] is None
    claude.hook("UserPromptSubmit", prompt="new", session_id="new")
    assert until(lambda: session.agent("bot")["conversation_id"]) == "new"


def test_later_activity_does_not_erase_a_dialog(session, claude):
    claude.report("working")
    claude.hook("PreToolUse", tool_name="Bash")
    claude.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "touch x"})
    claude.report("blocked")
    session.wait("bot", "action_required")
    held = session.send("bot", "hi")
    for event in ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"):
        claude.hook(event, tool_name="Read")
    claude.say(f"\x1b]7501;id=helper:state=working\x1b\\{COMPOSER}\x1b[3Hspinner\x1b[1;3H")
    session.wait_for_text("bot", "spinner")
    session.wait_for_delivery(held, delivery_state="queued", reason="action_required")
    assert ["touch x" in item["title"] for item in session.inbox("action_needed")] == [True]
    assert claude.received == b""


def test_users_settings_argument_is_kept_beside_the_hooks(claude):
    assert claude.arguments.count("--settings") == 1
    with open(claude.arguments[claude.arguments.index("--settings") + 1]) as file:
        settings = json.load(file)
    assert settings["theme"] == "light"
    assert "UserPromptSubmit" in settings["hooks"]


def test_hook_succeeds_when_the_session_is_gone_or_deaf(session, claude, tmp_path_factory):
    directory = tmp_path_factory.mktemp("deaf")
    environment = claude.environment | {"TAUWATCH_SESSION_DIR": str(directory)}
    assert claude.hook("Stop", environment) == (0, b"")
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.bind(str(directory / "session.sock"))
        deaf.listen()
        assert claude.hook("Stop", environment, last_assistant_message="x" * 2**21) == (0, b"")


@pytest.mark.parametrize("receipt_is_late", [False, True])
def test_blocked_prompt_is_a_problem_whichever_hook_is_quicker(session, claude, receipt_is_late):
    delivery = session.send("bot", "hello")
    claude.wait_for(pasted("hello "))
    claude.report("working")
    if receipt_is_late:
        claude.report("idle")
    claude.hook("UserPromptSubmit", prompt="hello")
    claude.report("idle")
    session.wait_for_delivery(delivery, delivery_phase="finished", reason="turn_failed")
    assert [item["kind"] for item in session.inbox()] == ["problem"]


def test_cli_whose_hooks_have_stopped_gets_no_further_message_until_one_arrives(box, request):
    box.configure('[delivery]\nreceipt_timeout = "5s"')
    claude = request.getfixturevalue("claude")
    first, second = box.send("bot", "one"), box.send("bot", "two")
    claude.wait_for(pasted("one "))
    claude.report("working")
    claude.report("done")
    box.wait_for_delivery(first, delivery_state="failed", reason="no_receipt")
    box.wait_for_delivery(second, delivery_state="queued", reason="no_evidence")
    assert any("2.1.358" in item["body"] for item in box.inbox("problem"))
    assert claude.received == pasted("one ")

    claude.hook("UserPromptSubmit", prompt="typed by a person")
    claude.wait_for(pasted("one ") + pasted("two "))
    assert not any("2.1.358" in item["body"] for item in box.inbox("problem"))


def test_empty_box_that_is_drawn_again_before_a_persons_text_lets_no_message_in(session, claude):
    session.call("agent input", "bot", "abc")
    held = session.send("bot", "xyz")
    claude.say(COMPOSER)
    assert session.refusal("agent wait", "bot", "--output", "abc", "--timeout", "1.5").code == "timed_out"
    claude.say(COMPOSER.replace("❯ ", "❯ abc"))
    session.wait_for_text("bot", "abc")
    session.wait_for_delivery(held, delivery_state="queued", reason="user_draft")
    assert claude.received == b"abc"
    claude.say(COMPOSER)
    claude.wait_for(b"abc" + pasted("xyz "))


def test_key_that_never_shows_in_the_box_holds_a_message_only_for_a_while(session, claude):
    session.call("agent input", "bot", "i")
    session.send("bot", "xyz")
    claude.say(COMPOSER)
    claude.wait_for(b"i" + pasted("xyz "))


@pytest.mark.parametrize(
    "order",
    [
        ("job ended", "about the job", "hello", "hi"),
        ("job ended", "hello", "about the job", "hi"),
        ("hello", "job ended", "hi", "about the job"),
        ("hello", "hi", "job ended", "about the job"),
    ],
    ids=", ".join,
)
def test_answer_is_not_that_of_a_turn_that_a_background_job_began(session, claude, order):
    prompts = {"hello": "hello", "job ended": "<task-notification>done</task-notification>"}
    delivery = session.send("bot", "hello")
    claude.wait_for(pasted("hello "))
    claude.report("working")
    for step in order:
        if step in prompts:
            claude.hook("UserPromptSubmit", prompt=prompts[step])
        else:
            claude.hook("Stop", last_assistant_message=step)
    claude.report("done")
    assert session.wait_for_delivery(delivery, delivery_phase="finished")["answer"] == "hi"
