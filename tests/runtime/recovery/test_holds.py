"""Messages that wait for something that will not end by itself, and the ways out."""

import pytest

from tests.support.puppet import COMPOSER, pasted
from tests.support.waiting import until

ODD_PROMPT = "\x1b[2J\x1b[Hsome other look\r\n=> "


@pytest.fixture(autouse=True)
def impatient(box):
    box.configure('[delivery]\nheld_alert = "0.3s"\n')


def held(session, choices):
    def find():
        return [each for each in session.inbox() if "is held" in each["title"] and each["choices"] == choices]

    return until(find, session.inbox)[0]


def unrecognised(session, claude, screen=ODD_PROMPT):
    claude.say(screen)
    session.wait("bot", "unknown")
    return session.send("bot", "hello")


def test_prompt_that_is_not_recognised_is_shown_and_can_be_sent_to_anyway(session, claude):
    message = unrecognised(session, claude)
    item = held(session, ["send anyway"])
    assert "some other look\n=>" in item["body"] and "not recognised" in item["body"]
    phone = {"TAUWATCH_DEVICE": "phone:inbox"}
    assert session.refusal("inbox resolve", item["id"], "send anyway", **phone).code == "unauthorized"
    session.call("inbox resolve", item["id"], "send anyway")
    claude.wait_for(pasted("hello "))
    claude.hook("UserPromptSubmit", prompt="hello")
    session.wait_for_delivery(message, delivery_state="provider_accepted")


def test_nothing_is_sent_once_the_lines_have_changed(session, claude):
    unrecognised(session, claude)
    item = held(session, ["send anyway"])
    claude.say("\r\nReally delete 2 files? ")
    session.wait_for_text("bot", "Really")
    assert session.refusal("inbox resolve", item["id"], "send anyway").code == "conflict"
    assert "Really delete" in held(session, ["send anyway"])["body"]
    assert claude.received == b""


def test_it_is_not_offered_over_typed_text_also_after_a_restart(session, claude):
    unrecognised(session, claude)
    item = held(session, ["send anyway"])
    session.call("agent input", "bot", "x")
    assert session.restart().refusal("inbox resolve", item["id"], "send anyway").code == "conflict"
    assert held(session, []) and claude.received == b"x"


def test_it_is_not_offered_over_a_dialog(session, claude):
    unrecognised(session, claude, "\x1b[2J\x1b[HPick\r\n  ❯ 1. This\r\n    2. That\x1b[H")
    assert "1. This" in held(session, [])["body"]


def test_agent_that_says_it_is_busy_while_its_screen_stands_still_is_put_to_a_person(session, claude):
    claude.report("working")
    session.wait("bot", "busy")
    session.send("bot", "hello")
    assert "stands still" in held(session, ["send anyway"])["title"]
    claude.report("done")
    claude.say(COMPOSER)
    assert claude.prompt(1) == "hello "
    until(lambda: not session.inbox("action_needed"))


def test_shell_that_runs_another_shell_is_put_to_a_person(session):
    session.shell("bot")
    session.send("bot", "bash")
    session.wait_for_text("bot", "$ bash\n$")
    session.wait("bot", "busy")
    session.send("bot", "echo $((6 * 7))")
    session.call("inbox resolve", held(session, ["send anyway"])["id"], "send anyway")
    session.wait_for_text("bot", "42")


def test_leftover_is_cleared_only_while_nobody_has_typed(session, claude):
    session.send("bot", "one")
    claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="one")
    claude.report("done")
    claude.say(f"{COMPOSER}one")
    session.wait_for_text("bot", "❯ one")
    until(lambda: session.inbox("problem"))
    session.send("bot", "two")
    item = held(session, ["clear it"])
    session.call("agent input", "bot", "!")
    assert session.refusal("inbox resolve", item["id"], "clear it").code == "conflict"
    assert claude.received == pasted("one ") + b"!"


def test_message_on_its_way_in_is_no_leftover(session, claude):
    session.send("bot", "one")
    claude.prompt(1)
    claude.say(f"{COMPOSER}one")
    session.wait_for_text("bot", "❯ one")
    assert session.send("bot", "two")["reason"] == "busy"
    (item,) = until(lambda: [each for each in session.inbox() if "is held" in each["title"]], session.inbox)
    assert "prompt box" not in item["title"]
