import json
import signal

import pytest

from tests.support.box import approval
from tests.support.waiting import until


@pytest.fixture
def bot(session):
    return session.puppet()


def test_decision_is_returned_to_the_waiting_agent_and_never_typed(session, bot):
    waiting = session.later(*approval(), "--wait", **bot.identity)
    (item,) = until(session.inbox)
    assert (item["kind"], item["choices"], item["action"]) == ("approval", ["ship", "hold"], "deploy")
    assert session.refusal(*approval(), **bot.identity).code == "conflict"
    assert session.refusal("inbox resolve", item["id"], "ship", **bot.identity).code == "unauthorized"
    assert session.refusal("inbox resolve", item["id"], "yes").exit_code == 2

    session.call("inbox resolve", item["id"], "hold")
    assert waiting.result(20) == {"id": item["id"], "status": "decided", "choice": "hold"}
    assert session.refusal("inbox resolve", item["id"], "ship").code == "conflict"
    assert (session.inbox(), bot.received) == ([], b"")
    ((payload,),) = session.query("SELECT payload FROM events WHERE kind = 'approval_decided'")
    assert json.loads(payload).items() >= {"evidence_id": item["evidence_id"], "choice": "hold"}.items()


def test_approval_and_its_decision_outlive_a_crash(session, bot):
    made = session.call(*approval(), **bot.identity)
    assert (made["status"], made["choice"]) == ("pending", None)
    before = session.inbox()
    session.stop(signal.SIGKILL)
    assert session.start().inbox() == before
    session.call("inbox resolve", made["id"], "ship")
    session.stop(signal.SIGKILL)
    assert session.start().call("notify result", made["id"], "--wait", **bot.identity)["choice"] == "ship"
    assert session.refusal("notify result", made["id"], **session.puppet("other").identity).exit_code == 6


def test_silence_and_dismissal_are_never_approval(session, bot):
    name, *words = approval(expires_in="50ms")
    done = session.run(*name.split(), *words, "--wait", "--json", **bot.identity)
    expired = json.loads(done.stdout)
    assert (done.returncode, expired["status"], expired["choice"]) == (5, "expired", None)
    assert session.refusal("inbox resolve", expired["id"], "ship").code == "conflict"

    waiting = session.later(*approval(), "--wait", **bot.identity)
    session.call("inbox dismiss", until(session.inbox)[0]["id"])
    assert waiting.exception(20).result["status"] == "expired"


def test_approval_that_ran_out_while_no_session_ran_is_expired(session, bot):
    made = session.call(*approval(), **bot.identity)
    session.stop()
    session.query("UPDATE inbox SET record = json_set(record, '$.expires_at', 1.0)")
    assert session.start().call("notify result", made["id"])["status"] == "expired"


def test_approval_past_a_limit_or_from_no_live_agent_is_refused(session, bot):
    faults = [{"title": "x" * 161}, {"title": "two\nlines"}, {"text": "x" * 4001}, {"action": "x" * 1001}]
    faults += [{"risk": "x" * 1001}, {"risk": " "}, {"expires_in": "0"}]
    faults += [{"choices": each} for each in ("a", "abcdef", "aa")]
    assert {session.refusal(*approval(**fault), **bot.identity).exit_code for fault in faults} == {2}
    assert session.refusal(*approval()).code == "unauthorized"
    at_limits = approval(
        title="t" * 160, text="x" * 4000, action="a" * 1000, risk="r" * 1000, choices="abcde"
    )
    assert session.call(*at_limits, **bot.identity)["status"] == "pending"
    session.call("agent pause", "bot")
    assert session.refusal(*approval(), **bot.identity).code == "unauthorized"


def test_blockers_come_first_longest_wait_on_top_and_the_list_can_be_filtered(session):
    amy, bob, cat = (session.puppet(name) for name in ("amy", "bob", "cat"))
    note = session.call("notify update", "text", "--title", "note", **cat.identity)
    session.call(*approval(), **amy.identity)
    bob.report("blocked", "which one?")
    session.wait("bob", "action_required")
    session.call(*approval(), **cat.identity)
    session.call("inbox read", note["id"])

    def agents(*filters):
        return [item["agent"] for item in session.call("inbox list", *filters)]

    assert agents() == ["amy", "bob", "cat", "cat"]
    assert (agents("--kind", "approval"), agents("--unread", "--agent", "cat")) == (["amy", "cat"], ["cat"])
    assert not session.call("inbox unread", note["id"])["read"]
