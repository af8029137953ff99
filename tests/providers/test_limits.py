"""Usage limits and failed turns, on the real CLIs."""

import signal
from datetime import datetime
from itertools import pairwise

import pytest

from tests.providers.clis import DRIVERS
from tests.support.waiting import until

pytestmark = pytest.mark.providers
LONG = 170  # Claude Code goes on by itself up to a minute and a half after a reset
EVERY_ACCOUNT = [*DRIVERS, "claude on a plan"]


@pytest.fixture
def account(request, install):
    """A CLI that gives up soon, and with which nothing continues but tauwatch."""
    cli = install(request.param.split()[0]).give_up_soon()
    return cli.use_plan() if "plan" in request.param else cli


def finished(box, delivery, patience=60):
    def show():
        return box.call("message show", delivery["message_id"])

    return until(
        lambda: (now := show())["delivery_phase"] == "finished" and now,
        lambda: f"{show()}\n{box.inbox()}\n{box.read(delivery['agent'])}",
        patience=patience,
    )


def limited_until(box, name="bot"):
    found = until(lambda: box.agent(name)["limited_until"], lambda: box.read(name))
    return datetime.fromisoformat(found).timestamp()


def tasks(model):
    """The words that the model was told to say, in the requests that it took."""
    return [each.task.rpartition("[[say ")[2].partition("]]")[0] for each in model.requests]


def limit_item(box):
    (item,) = [each for each in box.inbox() if each["choices"] == ["try now"]]
    return item


@pytest.mark.needs("a package")
@pytest.mark.parametrize("account", EVERY_ACCOUNT, indirect=True)
def test_limit_is_waited_out_and_the_queue_goes_on_in_order(box, model, account):
    account.start()
    seconds = 36 if account.name == "gemini" else 12  # it waits up to 30 by itself, and says nothing
    first = box.send("bot", f"[[limit {seconds}]] [[say one]]")
    others = [box.send("bot", f"[[say {word}]]") for word in ("two", "three")]
    limited_until(box)
    (reset,) = model.resets.values()
    assert limit_item(box)["agent"] is None
    now = [box.call("message show", each["message_id"]) for each in (first, *others)]
    assert [(each["delivery_phase"], each["reason"]) for each in now] == [
        ("in_turn", "usage_limit"),
        ("mailbox", "usage_limit"),
        ("mailbox", "usage_limit"),
    ]
    assert [finished(box, each)["answer"] for each in (first, *others)] == ["one", "two", "three"]
    assert tasks(model) == ["one", "two", "three"]
    assert 0 <= model.requests[0].at - reset < 15
    assert (box.agent("bot")["limited_until"], box.inbox("problem")) == (None, [])
    assert len(box.call("message list")) == 3


@pytest.mark.timeout(LONG + 60)
def test_claude_on_a_plan_is_left_to_continue_by_itself(box, model, install):
    cli = install("claude").use_plan()
    cli.start()
    waiting = box.run_later(
        "send", "bot", "--wait", "answered", "--timeout", "15", "[[limit 20]] [[say one]]"
    )
    assert limited_until(box) == next(iter(model.resets.values()))
    assert (waiting.result().returncode, "@bot is limited until" in waiting.result().stderr) == (5, True)
    second = box.send("bot", "[[say two]]")
    assert finished(box, second, LONG)["answer"] == "two"
    assert [each["answer"] for each in box.call("message list")] == ["one", "two"]
    assert tasks(model) == ["one", "two"]
    assert "usage limit has reset" in model.requests[0].prompt


@pytest.mark.needs("a package", "a reset time")  # or tauwatch would soon try by itself
@pytest.mark.parametrize("account", [each for each in EVERY_ACCOUNT if each != "claude"], indirect=True)
def test_try_now_continues_a_task_that_was_typed_in_the_terminal(box, model, account):
    account.start()
    account.press("[[limit 900]] [[say typed]]")
    box.wait_for_text("bot", "typed]]")
    account.submit()
    until_then = limited_until(box)
    assert abs(until_then - next(iter(model.resets.values()))) <= 61
    queued = box.send("bot", "[[say next]]")
    refused, item = len(model.refused), limit_item(box)
    box.call("inbox resolve", item["id"], "try now")
    until(lambda: len(model.refused) > refused, lambda: box.read("bot"))
    again = until(lambda: [each for each in box.inbox() if each["choices"] == ["try now"]])[0]
    assert box.call("message show", queued["message_id"])["reason"] == "usage_limit"
    model.resets.clear()
    box.call("inbox resolve", again["id"], "try now")
    assert finished(box, queued)["answer"] == "next"
    assert tasks(model) == ["typed", "next"]


def test_geminis_quota_dialog_is_an_item_with_its_lines_and_is_answered_at_a_try(box, model, install):
    cli = install("gemini")
    cli.start("--model", "gemini-2.5-pro")
    message = box.send("bot", "[[limit 900]] [[say one]]")
    limited_until(box)
    dialog = until(lambda: [each for each in box.inbox("action_needed") if each["choices"]])[0]
    assert "Usage limit reached" in dialog["body"] and "Access resets at" in dialog["body"]
    assert box.agent("bot")["input"]["state"] == "action_required"
    model.resets.clear()
    box.call("inbox resolve", limit_item(box)["id"], "try now")
    assert finished(box, message)["answer"] == "one"
    assert [each.body for each in model.requests][1:] == []


@pytest.mark.parametrize("account", ["gemini", "opencode", "opencode2"], indirect=True)
def test_task_that_waits_inside_its_turn_outlasts_a_pause(box, model, account):
    account.start()
    messages = box.send("bot", "[[limit 900]] [[say one]]"), box.send("bot", "[[say two]]")
    limited_until(box)
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    box.wait("bot", "ready")
    model.resets.clear()
    box.call("inbox resolve", limit_item(box)["id"], "try now")
    assert [finished(box, each)["answer"] for each in messages] == ["one", "two"]


def test_any_number_of_tries_leaves_the_limit_a_limit(box, model, install):
    install("opencode").start()
    message = box.send("bot", "[[limit 900]] [[say one]]")
    for tries in range(5):
        until(lambda: len(model.refused) > tries and box.agent("bot")["retrying"] and box.inbox())  # noqa: B023
        if tries == 4:
            model.resets.clear()
        box.call("inbox resolve", limit_item(box)["id"], "try now")
    assert finished(box, message)["answer"] == "one"


def test_interrupt_also_cancels_claudes_own_continuation(box, install):
    install("claude").use_plan().start()
    message = box.send("bot", "[[limit 900]]")
    box.wait_for_text("bot", "Continuing automatically")
    box.wait("bot", "ready")
    box.call("agent interrupt", "bot")
    assert finished(box, message)["reason"] == "interrupted"
    assert "Continuing automatically at" not in box.read("bot").rpartition("────")[2]


def test_with_no_reset_time_one_agent_tries_at_growing_intervals(box, model, install):
    model.tells_reset = False
    cli = install("codex").give_up_soon()
    for cli.agent in ("bot", "other"):
        cli.start()
    first = box.send("bot", "[[limit 25]] [[say one]]")
    limited_until(box, "other")
    second = box.send("other", "[[say two]]")
    assert [finished(box, each, 80)["answer"] for each in (first, second)] == ["one", "two"]
    met, tried = (each.at for each in model.refused)
    assert model.requests[0].at - tried > 1.5 * (tried - met)
    assert tasks(model) == ["one", "two"]


def test_other_credentials_are_another_account(box, model, install):
    cli = install("codex")
    cli.start()
    cli.agent = "other"
    cli.start("--env", "MOCK_API_KEY=another")
    box.send("bot", "[[limit 900]]")
    limited_until(box)
    assert (cli.ask("[[say free]]")["answer"], box.agent("other")["limited_until"]) == ("free", None)


@pytest.mark.timeout(400)
def test_ten_messages_over_three_agents_across_two_limits_and_a_kill(box, model, install):
    claude, codex = install("claude", "a").use_plan(), install("codex", "b")
    claude.start()
    for codex.agent in ("b", "c"):
        codex.start()
    plan = ["a", "b", "c", "a", "b", "c", "a", "b", "c", "b"]
    limits = {0: "[[limit 20]]", 4: "[[limit 25]]"}
    sent = [box.send(name, f"{limits.get(n, '')} [[say {name}{n}]]") for n, name in enumerate(plan)]
    limited_until(box, "a"), limited_until(box, "b")
    box.stop(signal.SIGKILL)
    box.start()
    assert len([each for each in box.inbox() if each["choices"][:1] == ["try now"]]) == 2
    wanted = [f"{name}{n}" for n, name in enumerate(plan)]
    assert [finished(box, each, LONG)["answer"] for each in sent] == wanted
    for name in "abc":
        assert [each for each in tasks(model) if each[0] == name] == [
            each for each in wanted if each[0] == name
        ]


@pytest.mark.needs("a package")
@pytest.mark.parametrize("account", EVERY_ACCOUNT, indirect=True)
def test_lasting_failure_holds_the_queue_until_it_is_retried(box, model, account):
    account.start()
    model.outage = 400
    first, second = account.send_together("[[say one]]", "[[say two]]")
    assert finished(box, first)["reason"] == "turn_failed"
    box.wait_for_delivery(second, reason="after_failure")
    (item,) = box.inbox("problem")
    assert item["choices"] == ["retry", "skip"]
    assert all(words in item["body"] for words in ("400", "mock error", "1 message waits"))
    model.outage = None
    box.call("inbox resolve", item["id"], "retry")
    assert finished(box, second)["answer"] == "two"
    assert (finished(box, first)["answer"], tasks(model), box.inbox("problem")) == ("one", ["one", "two"], [])


@pytest.mark.needs("a package")
@pytest.mark.parametrize("account", EVERY_ACCOUNT, indirect=True)
def test_passing_failure_is_ridden_out(box, model, account):
    account.start()
    model.outage = 503
    first, second = (box.send("bot", f"[[say {word}]]") for word in ("one", "two"))
    assert until(lambda: box.agent("bot")["retrying"], lambda: box.read("bot"), patience=40)
    if not account.retries_for_minutes:
        box.wait("bot", "ready")
    model.outage = None
    assert [finished(box, each)["answer"] for each in (first, second)] == ["one", "two"]
    assert (tasks(model), box.inbox("problem"), box.agent("bot")["retrying"]) == (["one", "two"], [], None)


@pytest.mark.timeout(240)  # its pauses alone take 65 s
def test_passing_failure_is_continued_three_times_and_then_put_to_a_person(box, model, install):
    install("codex").give_up_soon().start()
    message = box.send("bot", "[[error 503]]")
    assert finished(box, message, 110)["reason"] == "turn_failed"
    turns = list({len(each.history): each.at for each in model.requests}.values())
    pauses = [later - earlier for earlier, later in pairwise(turns)]
    assert len(turns) == 4 and pauses == sorted(pauses)
    assert "503" in box.inbox("problem")[0]["body"]
