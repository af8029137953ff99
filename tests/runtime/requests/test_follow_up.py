"""No request is stranded, and no reply is lost."""

import signal

import pytest

from tests.support.puppet import request_in
from tests.support.waiting import until


def at_work(session, puppet):
    """The request that it was given and has started on."""
    request = request_in(puppet.prompt(1))
    puppet.report("working")
    session.wait_for_delivery(session.call("request show", request), delivery_phase="in_turn")
    return request


def heard(session):
    return [each["text"].rpartition(". ")[2] for each in session.call("message list", "--agent", "amy")]


@pytest.mark.parametrize("ending", ["crash", "turn"])
def test_replies_reach_an_asker_that_will_not_read_its_result(session, ending):
    amy, bob, cat = map(session.puppet, ("amy", "bob", "cat"))
    amy.report("working")
    session.wait("amy", "busy")
    session.later("ask", "bob,cat", "well?", **amy.identity)
    first, second = at_work(session, bob), at_work(session, cat)
    session.call("reply", first, "one", **bob.identity)
    if ending == "crash":
        session.stop(signal.SIGKILL)
        session.start()
    else:
        amy.report("done")
    until(lambda: heard(session) == ["one"])
    session.call("reply", second, "two", **cat.identity)
    until(lambda: heard(session) == ["one", "two"])
    session.stop(signal.SIGKILL)
    assert heard(session.start()) == ["one", "two"]


def test_turn_that_ends_while_no_session_runs_has_no_answer_and_is_followed_up(session):
    bot = session.puppet()
    (request,) = session.call("ask", "bot", "well?", "--no-wait")
    at_work(session, bot)
    session.stop(signal.SIGKILL)
    bot.report("done", "unheard")
    session.start()
    assert "without replying" in bot.prompt(2)
    bot.take_turn("to the reminder")
    assert session.wait_for_delivery(request, delivery_phase="finished")["answer"] != "to the reminder"


def test_resumed_agent_is_reminded_of_the_task_as_edited_and_a_cleared_one_fails_it(session):
    bot = session.puppet(ready=False)
    (request,) = session.call("ask", "bot", "drop the real table", "--no-wait")
    session.call("message edit", request["message_id"], "drop the test table")
    bot.report("idle")
    at_work(session, bot)
    session.call("agent pause", "bot")
    session.call("agent resume", "bot")
    bot.wait_for_launch()
    bot.report("idle")
    assert "drop the test table" in bot.prompt(2)
    session.call("agent clear", "bot")
    assert session.call("request show", request["request_id"])["status"] == "failed"


def test_reply_is_taken_although_its_message_got_no_receipt_and_outlives_its_agent(box):
    box.configure('[delivery]\nreceipt_timeout = "200ms"')
    bot = box.start().puppet()
    assert box.refusal("ask", "bot", "well?").result[0]["reason"] == "no_receipt"
    assert box.call("reply", request_in(bot.prompt(1)), "the work", **bot.identity)["status"] == "done"
    box.call("agent delete", "bot", "--force")
    assert [item["body"] for item in box.inbox()] == ["the work"]
