"""Changing what is queued, repeating a send, and holds that need a person."""

import signal

from tests.support.waiting import until


def test_edited_and_reordered_queue_goes_as_it_was_left_also_after_a_crash(session):
    bot = session.puppet(ready=False)
    a, b, c, d = (session.send("bot", text)["message_id"] for text in "abcd")
    assert session.call("message move", c)["queue_position"] == 1
    session.call("message move", a, "--after", d)
    session.call("message move", d, "--before", b)
    session.call("message edit", b, "better")
    session.send("bot", "e")
    session.stop(signal.SIGKILL)
    session.start()
    bot.report("idle")
    for number, text in enumerate(["c", "d", "better", "a", "e"], start=1):
        assert bot.prompt(number) == text
        bot.take_turn()
    assert session.refusal("message edit", c, "too late").code == "conflict"
    assert session.refusal("message move", c).code == "conflict"


def test_retry_queues_the_same_message_and_doubles_none_unless_forced(box):
    box.configure('[delivery]\nreceipt_timeout = "300ms"')
    bot = box.start().puppet(ready=False)
    delivery = box.send("bot", "again")
    message = delivery["message_id"]
    assert box.refusal("message retry", message).code == "conflict"
    box.call("message cancel", message)
    assert box.call("message retry", message)["delivery_state"] == "queued"
    bot.report("idle")
    box.wait_for_delivery(delivery, delivery_state="failed", retry_safe=False)
    assert "may have arrived" in box.refusal("message retry", message).message

    box.call("message retry", message, "--force")
    assert box.inbox("problem") == []
    bot.report("idle")
    assert (bot.prompt(2), len(box.call("message list"))) == ("again", 1)


def test_idempotency_key_makes_repeats_harmless_at_once_and_after_a_crash(session):
    session.puppet("one", ready=False)
    session.puppet("two", ready=False)
    words = ("send", "two,one", "deploy", "--idempotency-key", "k")
    results = [each.result() for each in [session.later(*words) for _ in range(6)]]
    session.stop(signal.SIGKILL)
    results.append(session.start().call(*words))
    sent = [(each["agent"], each["message_id"]) for each in session.call("message list")]
    assert len(sent) == 2
    assert all([(each["agent"], each["message_id"]) for each in result] == sent for result in results)
    assert session.refusal("send", "one", "other", "--idempotency-key", "k").code == "conflict"


def test_keyed_send_that_was_refused_can_be_repeated(session):
    bot = session.puppet(ready=False)
    words = ("send", "bot", "now", "--policy", "live", "--idempotency-key", "k")
    assert session.refusal(*words).result[0]["retry_safe"]
    bot.report("idle")
    session.wait("bot", "ready")
    session.call(*words)
    assert (bot.prompt(1), len(session.call("message list"))) == ("now", 1)


def test_mailbox_policy_queues_even_for_a_ready_agent(session):
    bot = session.puppet()
    delivery = session.send("bot", "later", "--policy", "mailbox")
    assert (delivery["delivery_state"], delivery["delivery_phase"]) == ("queued", "mailbox")
    assert bot.prompt(1) == "later"


def test_hold_that_only_a_person_can_clear_reaches_the_inbox_and_a_busy_agent_does_not(box):
    box.configure('[delivery]\nheld_alert = "200ms"')
    busy, bot = box.start().puppet("busy"), box.puppet()
    busy.report("working")
    box.wait("busy", "busy")
    box.send("busy", "waits its turn")
    box.call("agent input", "bot", "abc")
    held = box.send("bot", "xyz")
    box.send("bot", "and this")
    (item,) = until(box.inbox)
    assert (item["kind"], item["agent"], item["evidence_id"]) == ("action_needed", "bot", held["message_id"])
    assert "draft" in item["title"]
    box.call("agent input", "bot", "\x15")
    assert bot.prompt(1).endswith("xyz")
    assert box.inbox() == []
