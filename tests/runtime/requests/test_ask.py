import os
import re
import signal
import subprocess

from tests.support.box import TAUWATCH
from tests.support.puppet import request_in
from tests.support.waiting import until


def outcomes(requests):
    return [(each["agent"], each["status"], each["reply"]) for each in requests]


def test_only_a_reply_from_the_agent_that_was_asked_completes_a_request(session):
    bot, other = session.puppet(), session.puppet("other")
    asking = session.later("ask", "bot", "what is 6 x 7?")
    request = request_in(bot.prompt(1))
    bot.say(f"tauwatch reply {request} 41\r\n")
    session.wait_for_text("bot", "41")
    assert session.refusal("reply", "r.0", "42", **bot.identity).code == "not_found"
    assert session.refusal("reply", request, "43", **other.identity).code == "unauthorized"
    assert not asking.done()

    replies = [session.later("reply", request, "42", **bot.identity) for _ in range(4)]
    assert [each.exception().code for each in replies if each.exception()] == ["duplicate_reply"] * 3
    assert outcomes(asking.result()) == [("bot", "done", "42")]
    assert session.inbox() == []


def test_fan_out_reports_each_target_at_one_deadline_and_a_late_reply_reaches_the_inbox(session):
    quick, slow = session.puppet("quick"), session.puppet("slow")
    asking = session.later("ask", "all", "ready?", "--timeout", "6s")
    late = request_in(slow.prompt(1))
    quick.prompt(1)
    for each in (quick, slow):
        each.report("working")  # or the wait for a receipt might end first
    session.call("reply", request_in(quick.prompt(1)), "no key", "--status", "blocked", **quick.identity)
    assert asking.exception().exit_code == 5
    assert outcomes(asking.exception().result) == [("quick", "blocked", "no key"), ("slow", "pending", None)]
    session.call("reply", late, "now I am", **slow.identity)
    assert [(item["agent"], item["body"]) for item in session.inbox()] == [("slow", "now I am")]


def test_request_outlives_a_crash_and_its_reply_goes_to_the_agent_that_asked(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    session.later("ask", "bob", "review it", **amy.identity)
    assert bob.prompt(1).startswith("[from agent amy] review it")
    bob.report("working")
    session.wait_for_delivery(session.call("message list")[0], delivery_state="provider_accepted")
    session.stop(signal.SIGKILL)
    session.start().call("reply", request_in(bob.prompt(1)), "looks right", **bob.identity)
    assert re.fullmatch(r"\[from agent bob\] Your request r\.\w+ to bob is done\. looks right", amy.prompt(1))


def test_ask_that_would_deadlock_is_refused_until_the_wait_is_over(session):
    amy, bob, cat = map(session.puppet, ("amy", "bob", "cat"))
    session.later("ask", "bob", "1", **amy.identity)
    session.later("ask", "cat", "2", **bob.identity)
    first, _ = request_in(bob.prompt(1)), cat.prompt(1)
    refusal = session.refusal("ask", "amy", "3", **cat.identity)
    assert (refusal.code, refusal.exit_code) == ("deadlock", 6)
    assert "@cat waits on @amy waits on @bob waits on @cat" in refusal.message
    assert session.refusal("send", "amy", "3", "--wait", "answered", **cat.identity).code == "deadlock"
    assert session.refusal("ask", "cat", "3", **cat.identity).code == "deadlock"
    assert len(session.call("message list")) == 2

    session.call("reply", first, "done", **bob.identity)
    assert session.refusal("ask", "amy", "3", "--timeout", "10ms", **cat.identity).code == "timed_out"


def test_asker_that_was_killed_blocks_nobody_and_is_sent_the_reply(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    with subprocess.Popen([TAUWATCH, "ask", "bob", "1"], env=session.environment | amy.identity) as asker:
        request = request_in(bob.prompt(1))
        asker.kill()
    until(lambda: session.refusal("ask", "amy", "2", "--timeout", "1ms", **bob.identity).code == "timed_out")
    session.call("reply", request, "late", **bob.identity)
    until(
        lambda: any(each["text"].endswith("late") for each in session.call("message list", "--agent", "amy"))
    )


def test_target_that_does_not_reply_is_reminded_once_and_then_the_user_is_told(session):
    bot = session.puppet()
    asking = session.later("ask", "bot", "count the files")
    request = request_in(bot.prompt(1))
    bot.take_turn("there are 3")
    assert (request_in(bot.prompt(2)), "count the files" in bot.prompt(2)) == (request, True)
    assert session.inbox("problem") == []
    bot.take_turn("I said 3")
    assert until(lambda: session.inbox("problem"))[0]["evidence_id"] == request
    bot.take_turn("still 3")
    until(lambda: session.inbox("completion")[0]["body"] == "still 3")
    assert len(session.call("message list")) == 2

    session.call("reply", request, "3")  # a person may
    assert (outcomes(asking.result()), session.inbox("problem")) == ([("bot", "done", "3")], [])


def test_turn_that_failed_is_not_answered_with_a_reminder(session):
    bot = session.puppet()
    (request,) = session.call("ask", "bot", "count", "--no-wait")
    bot.prompt(1)
    bot.report("working")
    bot.report("error", "no credit")
    until(session.inbox)
    assert not session.call("request show", request["request_id"])["reminded"]
    bot.take_turn()
    assert request_in(bot.prompt(2)) == request["request_id"]


def test_target_that_exits_or_is_deleted_fails_the_ask_and_one_that_is_paused_does_not(session):
    dies, _, rests = session.puppet("dies"), session.puppet("goes", ready=False), session.puppet("rests")
    asking = session.later("ask", "dies,goes,rests", "task")
    for each in (dies, rests):
        each.prompt(1)
        each.report("working")
    until(lambda: [each["delivery_phase"] for each in session.call("message list")].count("in_turn") == 2)
    os.kill(session.agent("dies")["pid"], signal.SIGKILL)
    session.call("agent delete", "goes", "--force")
    session.call("agent pause", "rests")
    session.call("reply", request_in(rests.prompt(1)), "fine")
    failure = asking.exception()
    assert (failure.code, failure.exit_code) == ("ask_failed", 1)
    assert [(each["status"], each["reason"]) for each in failure.result] == [
        ("failed", "agent_stopped"),
        ("failed", "agent_deleted"),
        ("done", None),
    ]
    assert session.refusal("ask", "dies", "again").code == "ask_failed"


def test_cancelling_a_request_or_its_message_cancels_both_and_a_retry_revives_both(session):
    bot = session.puppet(ready=False)
    (first,), (second,) = (session.call("ask", "bot", text, "--no-wait") for text in "ab")
    session.call("request cancel", first["request_id"])
    session.call("message cancel", second["message_id"])
    assert [each["status"] for each in session.call("request list")] == ["cancelled"] * 2
    assert session.refusal("reply", first["request_id"], "x").code == "conflict"
    session.call("message retry", second["message_id"])
    bot.report("idle")
    assert session.call("reply", request_in(bot.prompt(1)), "ok")["request_id"] == second["request_id"]


def test_shell_is_not_asked(session):
    session.shell("sh")
    assert session.refusal("ask", "sh", "hello").exit_code == 2
