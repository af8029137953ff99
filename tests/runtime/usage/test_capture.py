"""Following a transcript, pricing its calls, and budgets."""

import signal

import psutil
import pytest

from tests.support.puppet import pasted
from tests.support.transcript import Transcript, response, tool_use
from tests.support.waiting import until

MILLION = 1_000_000


@pytest.fixture
def transcript(session, claude):
    return Transcript(session, claude)


def wait_for_usage(box, tokens, cost, is_complete=True):
    usage = {"tokens": tokens, "cost": cost, "cost_is_complete": is_complete}
    until(lambda: box.agent("bot")["usage"] == usage, lambda: box.agent("bot"))


def test_repeated_broken_unknown_half_written_and_unpriced_rows(session, transcript):
    (below := session.home / "chat" / "subagents").mkdir(parents=True)
    (below / "agent-1.jsonl").write_text(response(tokens=(MILLION, 0, 0, 0), agentId="1"))
    growing = [response(tool_use("t", "ls"), id="a", tokens=(MILLION, MILLION, 0, n)) for n in (1, 200_000)]
    unpriced = response(model="nobodys-model", tokens=(MILLION, 0, 0, 0))
    transcript.add(
        growing[0], "tokens {\n", '{"type": "new"}\n', "[]\n\n", response(tokens=(1, 0, 0, "many"))
    )
    transcript.name()
    wait_for_usage(session, 3 * MILLION + 1, 2.100005)
    transcript.add(growing[1], unpriced[:40])  # with no hook
    wait_for_usage(session, 3_200_000, 3.1)
    transcript.add(unpriced[40:])
    wait_for_usage(session, 4_200_000, 3.1, False)

    session.stop()
    stats = session.report("session", "stats")
    assert [(gap["reason"], gap["model"], gap["count"]) for gap in stats["missing_data"]] == [
        ("unknown_price", "nobodys-model", 1),
        ("skipped_rows", None, 4),
    ]
    assert (stats["complete"], stats["totals"]["model_calls"], stats["totals"]["tool_calls"]) == (False, 3, 1)
    assert [each["estimated_api_cost_dollars"] for each in stats["totals"]["models"]] == [3.1, None]
    wait_for_usage(session.start(), 4_200_000, 3.1, False)


def test_only_what_is_new_is_read_after_a_crash_and_a_rewritten_file_counts_nothing_twice(
    session, transcript
):
    transcript.add(*(response("x" * MILLION, tokens=(1, 0, 0, 0)) for _ in range(40)))
    transcript.name()
    until(lambda: session.agent("bot")["usage"]["tokens"] == 40)
    session.stop(signal.SIGKILL)
    size = transcript.path.stat().st_size
    with transcript.path.open("r+") as file:
        rows = file.read()
        file.seek(0)
        file.write("?" * size)  # each row that was read again would be skipped and counted
    transcript.add(last := response(tokens=(2, 0, 0, 0)))
    until(lambda: session.start().agent("bot")["usage"]["tokens"] == 42)
    assert psutil.Process(session.pid).io_counters().read_chars < size

    (new := session.home / "new").write_text(
        rows[: rows.index("\n") + 1] + last + response(tokens=(3, 0, 0, 0))
    )
    new.replace(transcript.path)
    until(lambda: session.agent("bot")["usage"]["tokens"] == 45)
    assert session.report("session", "stats")["complete"]


def test_users_rates_come_first_and_a_cost_stays_as_it_was_captured(box, request):
    box.configure('[prices."own-model"]\ninput = 0.1\noutput = 0.0000004')
    transcript = request.getfixturevalue("transcript")
    transcript.add(*(response(model="own-model", tokens=(3, 0, 0, MILLION)) for _ in range(5)))
    transcript.name()
    wait_for_usage(box, 5 * MILLION + 15, 0.0000035)
    box.configure('[prices."own-model"]\ninput = 9\noutput = 9')
    box.restart()
    assert box.report("session", "stats")["totals"]["estimated_api_cost_dollars"] == 0.000004
    transcript.add(response(model="own-model", tokens=(0, 1, 0, 0)))  # for which it gives no rate
    wait_for_usage(box, 5 * MILLION + 16, 0.0000035, False)


def test_deleted_agent_is_read_to_the_end_and_still_counts(session, transcript):
    transcript.name()
    transcript.add(response())
    session.call("agent delete", "bot", "--force")
    (agent,) = session.report("session", "stats")["agents"]
    assert (agent["name"], agent["deleted"], agent["estimated_api_cost_dollars"]) == ("bot", True, 0.0015)


@pytest.mark.parametrize("whose", ["agent", "session", "own"])
def test_passed_budget_raises_one_item_and_holds_all_but_a_persons_messages(
    session, claude, transcript, whose
):
    def set_budget(dollars):
        if whose == "own":
            session.call("agent set", "bot", f"budget={dollars}")
        else:
            session.configure(f"[budget]\n{whose} = {dollars}")

    other = session.puppet("other")
    set_budget(1.5)
    transcript.add(*(response(tokens=(MILLION, 0, 0, 0)) for _ in range(2)))
    transcript.name()
    ((item),) = until(session.inbox)
    assert item["title"] == "has passed its budget of $1.50"
    (held,) = session.call("send", "bot", "from an agent", **other.identity)
    assert (
        session.refusal("send", "bot", "now", "--policy", "live", **other.identity).result[0]["reason"]
        == "budget"
    )
    session.send("bot", "from me", "--policy", "live")
    claude.wait_for(pasted("from me "))
    transcript.turn("from me")
    session.restart().wait_for_delivery(held, delivery_state="queued", reason="budget")
    assert [each["id"] for each in session.inbox("problem")] == [item["id"]]

    set_budget(10)
    assert claude.prompt(2) == "[from agent other] from an agent "
    assert session.inbox("problem") == []


def test_answers_whose_calls_never_turn_up_are_missing_data_however_many_came_before(
    session, claude, transcript
):
    transcript.turn("first", *[response] * 4)
    until(lambda: session.agent("bot")["usage"]["tokens"] == 5500)
    for _ in range(3):
        transcript.turn("lost", is_recorded=False)
    transcript.add(response(isAbortedMidStream=True)[:-9])
    session.call("agent pause", "bot")
    session.stop()
    gaps = {gap["reason"]: gap["count"] for gap in session.report("session", "stats")["missing_data"]}
    # A call that is captured just after its own answer is credited to the next.
    assert gaps in ({"answers_without_usage": count, "skipped_rows": 1} for count in (2, 3))


def test_conversation_that_another_agent_resumes_is_counted_once(session, claude, transcript):
    transcript.turn("first", lambda: response(tool_use("t", "ls")))
    session.call("agent delete", "bot", "--force")
    session.call("agent spawn", "bot", "--provider", "claude")
    claude.wait_for_launch()
    transcript.add(response(isAbortedMidStream=True))
    transcript.name()
    wait_for_usage(session, 1100, 0.0015)
    stats = session.report("session", "stats")
    assert (stats["totals"]["model_calls"], stats["totals"]["tool_calls"]) == (3, 1)
    assert [gap["reason"] for gap in stats["missing_data"]] == ["interrupted_calls"]


def test_turn_that_passes_a_budget_is_followed_by_no_automatic_message(session, claude, transcript):
    other = session.puppet("other")
    session.call("agent set", "bot", "budget=0.001")
    claude.report("working")
    session.wait("bot", "busy")
    (held,) = session.call("send", "bot", "next", **other.identity)
    transcript.turn("dear")
    assert [item["title"] for item in until(lambda: session.inbox("problem"))] == [
        "has passed its budget of $0.001"
    ]
    session.wait_for_delivery(held, delivery_state="queued", reason="budget")
    assert claude.received == b""
