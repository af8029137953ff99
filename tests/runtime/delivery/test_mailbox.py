"""Delivery through a real session, to an agent that does only what the test says."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tauwatch.common.errors import Failure
from tests.support.puppet import pasted
from tests.support.waiting import until


def state(delivery):
    return delivery["delivery_state"], delivery["reason"]


def take_turn(session, bot, delivery, answer="ok"):
    session.wait_for_delivery(delivery, delivery_state="submitted")
    bot.report("working")
    bot.report("done", answer)
    return session.wait_for_delivery(delivery, delivery_phase="finished")


def test_message_is_accepted_only_once_a_turn_starts(session):
    bot = session.puppet()
    delivery = session.send("bot", "hello")
    bot.wait_for(pasted("hello"))
    session.wait_for_delivery(delivery, delivery_state="submitted", delivery_phase="awaiting_receipt")
    bot.report("working")
    session.wait_for_delivery(delivery, delivery_state="provider_accepted", answer=None)
    bot.report("done", "hi there")
    session.wait_for_delivery(delivery, delivery_phase="finished", answer="hi there", retry_safe=False)


def test_without_evidence_nothing_is_typed(session):
    bot = session.puppet(ready=False)
    assert session.agent("bot")["input"]["state"] == "unknown"
    delivery = session.send("bot", "hello")
    assert state(delivery) == ("queued", "no_evidence")
    assert bot.received == b""
    bot.report("idle")
    bot.wait_for(pasted("hello"))


def test_one_message_goes_per_turn_in_order(session):
    bot = session.puppet()
    deliveries = [session.send("bot", text) for text in "abc"]
    for count, delivery in enumerate(deliveries, start=1):
        bot.wait_for(b"".join(map(pasted, "abc"[:count])))
        bot.report("idle")  # a repeated report is no new turn
        assert take_turn(session, bot, delivery, str(count))["answer"] == str(count)


def test_blocked_agent_is_never_typed_at(session):
    bot = session.puppet()
    bot.report("blocked")
    session.wait("bot", "action_required")
    assert state(session.send("bot", "y")) == ("queued", "action_required")
    session.call("agent input", "bot", "n")
    bot.report("idle")
    bot.wait_for(b"n" + pasted("y"))


def test_message_waits_while_the_user_has_a_draft(session):
    bot = session.puppet()
    session.call("agent input", "bot", "abc")
    assert state(session.send("bot", "xyz")) == ("queued", "user_draft")
    session.call("agent input", "bot", "\x15")
    bot.wait_for(b"abc\x15" + pasted("xyz"))


def test_no_receipt_is_a_problem_that_late_evidence_corrects(box):
    box.configure('[delivery]\nreceipt_timeout = "100ms"')
    bot = box.start().puppet()
    lost, behind = box.send("bot", "one"), box.send("bot", "two")
    box.wait_for_delivery(lost, delivery_state="failed", reason="no_receipt", retry_safe=False)
    box.wait_for_delivery(behind, delivery_state="queued", reason="no_evidence")
    assert [item["evidence_id"] for item in box.inbox("problem")] == [lost["message_id"]]
    assert bot.received == pasted("one")

    bot.report("working")
    box.wait_for_delivery(lost, delivery_state="provider_accepted", reason=None)
    assert box.inbox("problem") == []


def test_working_is_no_receipt_while_the_pty_has_not_taken_every_byte(session):
    bot = session.puppet()
    pid = session.agent("bot")["pid"]
    os.kill(pid, signal.SIGSTOP)
    text = "x" * 2**20
    (session.home / "big").write_text(text)
    (delivery,) = session.call("send", "bot", "--file", session.home / "big")
    session.wait_for_delivery(delivery, delivery_phase="writing")
    bot.report("working")
    session.wait("bot", "busy")
    assert session.call("message show", delivery["message_id"])["delivery_state"] == "queued"
    os.kill(pid, signal.SIGCONT)
    bot.wait_for(pasted(text))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_mailbox_survives_a_restart_and_what_was_in_flight_is_not_replayed(session, ending):
    bot = session.puppet()
    flying, waiting = session.send("bot", "one"), session.send("bot", "two")
    session.wait_for_delivery(flying, delivery_state="submitted")
    bot.wait_for(pasted("one"))
    session.stop(ending)
    session.configure('[delivery]\nreceipt_timeout = "2s"')
    session.start()
    session.wait_for_delivery(flying, delivery_state="failed", retry_safe=False)
    assert len(session.inbox("problem")) == 1

    if ending == signal.SIGTERM:
        session.wait_for_delivery(waiting, reason="paused")
        session.call("agent resume", "bot")
        bot.wait_for_launch()
    bot.report("idle")
    bot.wait_for(pasted("one") + pasted("two"))


def test_only_a_queued_message_can_be_cancelled(session):
    bot = session.puppet()
    first, second, third = (session.send("bot", text) for text in "abc")
    cancelled = session.call("message cancel", second["message_id"])
    assert (cancelled["delivery_state"], cancelled["retry_safe"]) == ("cancelled", True)
    take_turn(session, bot, first)
    with pytest.raises(Failure, match="Only a queued"):
        session.call("message cancel", first["message_id"])
    take_turn(session, bot, third)
    bot.wait_for(pasted("a") + pasted("c"))


def test_live_policy_fails_rather_than_waits(session):
    session.puppet(ready=False)
    with pytest.raises(Failure) as caught:
        session.send("bot", "now", "--policy", "live")
    (delivery,) = caught.value.result
    assert (*state(delivery), delivery["retry_safe"]) == ("failed", "no_evidence", True)


def test_wait_that_times_out_leaves_the_message_queued(session):
    session.puppet(ready=False)
    with pytest.raises(Failure) as caught:
        session.send("bot", "later", "--wait", "accepted", "--timeout", "10ms")
    assert caught.value.exit_code == 5
    assert [each["delivery_state"] for each in session.call("message list")] == ["queued"]


def test_message_cannot_end_its_own_paste(session):
    bot = session.puppet()
    session.send("bot", "a\x1b[201~\rb\x03")
    bot.wait_for(pasted("a␛[201~\nb␃"))


def test_deleting_an_agent_cancels_its_queue(session):
    session.puppet(ready=False)
    delivery = session.send("bot", "never")
    session.call("agent delete", "bot", "--force")
    assert state(session.call("message show", delivery["message_id"])) == ("cancelled", "agent_deleted")


def test_senders_racing_a_restless_agent_each_arrive_once_in_listed_order(session):
    bot, chance = session.puppet(), random.Random(1)
    with ThreadPoolExecutor(4) as pool:
        sending = pool.map(lambda number: session.send("bot", f"m{number}"), range(24))
        for count in range(1, 25):
            until(lambda count=count: bot.received.count(b"\r") >= count)
            assert bot.received.count(b"\r") == count
            for report in (
                ["idle"] * chance.randrange(2) + ["working"] + ["blocked", "working"] * chance.randrange(2)
            ):
                bot.report(report)
            bot.report("done")
        list(sending)
    deliveries = session.call("message list")
    session.wait_for_delivery(deliveries[-1], delivery_phase="finished")
    assert bot.received == b"".join(pasted(each["text"]) for each in deliveries)
    assert {each["delivery_state"] for each in session.call("message list")} == {"provider_accepted"}


def test_program_that_reads_lines_is_not_sent_several_as_one_message(session):
    script = r"printf '\033]7501;state=idle\a'; cat"
    session.call("agent spawn", "bot", "--provider", "command", "--prompt", "a\nb", "--", "sh", "-c", script)
    (delivery,) = session.call("message list")
    session.wait_for_delivery(delivery, delivery_state="failed", reason="line_mode", retry_safe=True)
    assert len(session.inbox("problem")) == 1


def test_unconfirmed_messages_are_one_item_that_each_leaves_by_itself(box):
    box.configure('[delivery]\nreceipt_timeout = "100ms"')
    bot = box.start().puppet()
    ids = []
    for number, text in enumerate(("one", "two", "three"), start=1):
        if ids:
            box.call("agent clear", "bot")
            bot.wait_for_launch()
            bot.report("idle")
        lost = box.send("bot", text)
        box.wait_for_delivery(lost, delivery_state="failed", reason="no_receipt")
        assert bot.prompt(number) == text
        ids.append(lost["message_id"])
    (item,) = box.inbox("problem")
    assert (item["count"], item["title"].startswith("3 times: message unconfirmed")) == (3, True)
    assert item["evidence_ids"] == ids and all(each in item["body"] for each in (*ids, "three"))

    bot.report("working")  # a late receipt for the last
    box.wait_for_delivery(lost, delivery_state="provider_accepted")
    box.call("message retry", ids[0], "--force")
    (left,) = box.inbox("problem")
    assert (left["id"], left["count"], left["evidence_id"]) == (item["id"], 1, ids[1])
    assert left["title"].startswith("message unconfirmed") and ids[0] not in left["body"]
    box.call("message retry", ids[1], "--force")
    assert box.inbox("problem") == []
