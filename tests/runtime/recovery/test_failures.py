"""Failed turns and limits, with puppets that fail when a test says so."""

import signal

import pytest

from tests.support.puppet import COMPOSER, request_in
from tests.support.terminal import PREFIX
from tests.support.waiting import until

LIMIT = "You've hit your session limit"


def fail(session, bot, words="no credit left"):
    bot.report("working")
    bot.report("error", words)
    return until(lambda: [each for each in session.inbox("problem") if words in each["body"]])[0]


def turn(claude, number, state="done", words="ok"):
    """Take the prompt with that number, and end its turn so."""
    prompt = claude.prompt(number)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt=prompt)
    if state == "done":
        claude.hook("Stop", last_assistant_message=words)
    claude.report(state, words)
    claude.say(COMPOSER)
    return prompt


@pytest.fixture
def stuck(session):
    """An agent whose first message has failed, with two behind it."""
    bot = session.puppet()
    messages = [session.send("bot", text) for text in ("one", "two", "three")]
    bot.prompt(1)
    return bot, messages, fail(session, bot)


def test_queue_waits_behind_a_failure_until_it_is_skipped(session, stuck):
    bot, (first, second, third), item = stuck
    session.wait_for_delivery(first, delivery_phase="finished", reason="turn_failed")
    session.wait_for_delivery(third, reason="after_failure")
    assert "2 messages wait" in item["body"]
    session.call("message cancel", third["message_id"])
    assert "1 message waits" in session.inbox("problem")[0]["body"]
    session.stop(signal.SIGKILL)
    session.start().wait_for_delivery(second, reason="after_failure")
    session.call("inbox resolve", item["id"], "skip")
    assert (bot.prompt(2), session.inbox("problem")) == ("two", [])


def test_dismissing_the_item_is_to_skip(session, stuck):
    bot, _, item = stuck
    session.call("inbox dismiss", item["id"])
    assert bot.prompt(2) == "two"


def test_retry_goes_first_and_a_second_failure_holds_the_queue_again(session, stuck):
    bot, (_, second, _), item = stuck
    session.call("inbox resolve", item["id"], "retry")
    assert bot.prompt(2) == "one"
    assert "2 messages wait" in fail(session, bot, "still none")["body"]
    session.wait_for_delivery(second, reason="after_failure")


def test_later_message_goes_first_and_its_success_releases_the_rest_but_hides_nothing(session, stuck):
    bot, _, item = stuck
    session.send("bot", "mend it", "--policy", "live")
    assert bot.prompt(2) == "mend it"
    bot.take_turn()
    assert bot.prompt(3) == "two"
    (still,) = session.inbox("problem")
    assert (still["id"], "0 messages wait" in still["body"]) == (item["id"], True)


def test_no_script_hangs_behind_a_failure(session):
    bot = session.puppet()
    session.send("bot", "one")
    bot.prompt(1)
    sending = session.run_later("send", "bot", "--wait", "answered", "two")
    asking = session.run_later("ask", "bot", "three")
    run_id = session.automate({"work": {"kind": "task", "agent": "bot", "prompt": "four", "retries": 2}})
    until(lambda: len(session.call("message list")) == 4)
    fail(session, bot)
    for done in (sending.result(), asking.result()):
        assert (done.returncode, "still queued" in done.stderr) == (1, True)
    assert "still queued" in session.wait_for_automation(run_id, "failed")["error"]
    assert [each["reason"] for each in session.call("message list")[1:]] == ["after_failure"] * 3


def test_resumed_step_takes_the_reply_to_the_message_that_it_left_queued(session):
    bot = session.puppet()
    session.send("bot", "one")
    bot.prompt(1)
    run_id = session.automate({"work": {"kind": "task", "agent": "bot", "prompt": "two"}})
    until(lambda: len(session.call("message list")) == 2)
    item = fail(session, bot)
    session.wait_for_automation(run_id, "failed")
    session.call("inbox resolve", item["id"], "skip")
    session.call("reply", request_in(bot.prompt(2)), "done it", **bot.identity)
    session.call("automation resume", run_id)
    assert session.wait_for_automation(run_id, "completed")["steps"]["work"]["output"] == "done it"
    assert len(session.call("message list")) == 2


def test_skipping_a_request_that_failed_ends_it(session):
    bot = session.puppet()
    asking = session.run_later("ask", "bot", "one")
    bot.prompt(1)
    session.call("inbox resolve", fail(session, bot)["id"], "skip")
    assert asking.result().returncode == 1


def test_failed_message_shows_no_tick(session, stuck):
    terminal = session.attach()
    terminal.press(PREFIX + "m")
    terminal.wait_for("× accepted, but its turn ended in an error")


def test_turning_the_hold_off_releases_the_queue_and_holds_no_more(session, stuck):
    bot, _, _ = stuck
    session.configure("[delivery]\nhold_after_failure = false\n")
    assert bot.prompt(2) == "two"
    bot.report("working")
    bot.report("error", "again")
    assert bot.prompt(3) == "three"
    assert [each["body"] for each in session.inbox("problem")] == ["again"]


def test_with_the_hold_off_a_limit_spends_the_queue(session, claude):
    session.configure("[delivery]\nhold_after_failure = false\n")
    first, _ = session.send("bot", "one"), session.send("bot", "two")
    turn(claude, 1, "error", LIMIT)
    assert claude.prompt(2).strip() == "two"
    session.wait_for_delivery(first, reason="turn_failed")
    assert (session.agent("bot")["limited_until"], session.inbox("problem")[0]["choices"]) == (None, [])


def try_now(session):
    (item,) = until(lambda: [each for each in session.inbox() if each["choices"] == ["try now"]])
    session.call("inbox resolve", item["id"], "try now")


def test_ask_rides_out_a_limit_and_says_so(session, claude):
    asking = session.run_later("ask", "bot", "one")
    request = request_in(turn(claude, 1, "error", LIMIT))
    terminal = session.attach()
    terminal.wait_for("limited until")
    try_now(session)
    assert "Continue the task" in claude.prompt(2)
    session.call("reply", request, "here", **claude.identity)
    done = asking.result()
    assert (done.returncode, "here" in done.stdout) == (0, True)
    assert done.stderr.startswith("tauwatch: @bot is limited until ")


def test_cut_task_outlasts_a_stop_of_the_session_and_goes_on_once(session, claude):
    first, second = session.send("bot", "one"), session.send("bot", "two")
    turn(claude, 1, "error", LIMIT)
    session.wait_for_delivery(second, reason="usage_limit")
    session.stop()
    session.start().call("agent resume", "bot")
    claude.wait_for_launch()
    claude.say(COMPOSER)
    claude.report("idle")
    session.wait("bot", "ready")
    try_now(session)
    assert "Continue the task" in turn(claude, 2, words="all done")
    session.wait_for_delivery(first, answer="all done", reason=None)
    assert claude.prompt(3).strip() == "two"


def test_interrupt_gives_up_a_cut_task(session, claude):
    first, second = session.send("bot", "one"), session.send("bot", "two")
    turn(claude, 1, "error", LIMIT)
    session.wait_for_delivery(second, reason="usage_limit")
    session.wait("bot", "ready")
    session.call("agent interrupt", "bot")
    session.wait_for_delivery(first, delivery_phase="finished", reason="interrupted")
    try_now(session)
    assert claude.prompt(2).strip() == "two"


def test_continuation_with_no_receipt_is_not_repeated_but_put_to_a_person(session, claude):
    message = session.send("bot", "one")
    turn(claude, 1, "error", LIMIT)
    session.wait("bot", "ready")
    session.configure('[delivery]\nreceipt_timeout = "2s"\n')
    try_now(session)
    session.wait_for_delivery(message, delivery_phase="finished", reason="turn_failed")
    assert ["retry", "skip"] in [each["choices"] for each in session.inbox()]
    assert claude.received.count(b"Continue the task") == 1


def test_retry_of_a_typed_prompt_leaves_another_message_its_own_answer(session, claude):
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="typed")
    claude.report("error", "API Error: 400 bad")
    claude.say(COMPOSER)
    (item,) = until(lambda: session.inbox("problem"))
    other = session.send("bot", "other")
    claude.prompt(1)
    session.call("inbox resolve", item["id"], "retry")
    turn(claude, 1, words="its own")
    session.wait_for_delivery(other, answer="its own")
    assert claude.prompt(2).strip() == "typed"


def test_request_whose_failure_is_superseded_ends(session):
    bot = session.puppet()
    asking = session.run_later("ask", "bot", "one")
    bot.prompt(1)
    fail(session, bot)
    session.send("bot", "two")
    bot.prompt(2)
    assert "1 more failed" in fail(session, bot, "a second fault")["body"]
    assert asking.result().returncode == 1


def test_work_that_claude_reports_as_it_opens_its_limit_menu_is_no_turn(session, claude):
    delivery = session.send("bot", "one")
    claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="one")
    for state, words in (("error", LIMIT), ("working", ""), ("blocked", "dialog open")):
        claude.report(state, words)
    session.wait_for_delivery(delivery, reason="usage_limit")
    session.wait("bot", "action_required")
    assert session.query("SELECT count(*) FROM events WHERE kind = 'turn_started'") == [(1,)]
