import signal

import psutil

from tests.support.waiting import until

NEWS = "[from tauwatch] News of agents that you watch: "


def texts(session, agent):
    return [each["text"].partition(": ")[2] for each in session.call("message list", "--agent", agent)]


def run_turn(session, puppet, name, answer):
    delivery = session.send(name, "work")
    session.wait_for_delivery(delivery, delivery_state="submitted")
    puppet.take_turn(answer)
    session.wait_for_delivery(delivery, delivery_phase="finished")


def test_edges_are_durable_refuse_cycles_and_go_with_their_agent(session):
    session.puppet("me"), session.puppet("rev", "--parent", "me")
    wrk = session.puppet("wrk")
    session.call("graph add", "rev", "wrk", "--quiet")
    for watcher, target, cycle in (("wrk", "me", "@wrk -> @me -> @rev -> @wrk"), ("me", "me", "itself")):
        failure = session.refusal("graph add", watcher, target)
        assert (failure.code, failure.exit_code, cycle in failure.message) == ("watch_cycle", 6, True)
    assert session.refusal("graph add", "me", "wrk", **wrk.identity).code == "unauthorized"
    wrk.report("working")
    session.wait("wrk", "busy")
    session.stop(signal.SIGKILL)

    assert session.start().call("graph rows", "me") == {
        "rows": [
            {"agent": "rev", "via": None, "watching": "wrk"},
            {"agent": "wrk", "via": "rev", "watching": None},
        ],
        "hidden": 0,
        "active": 2,
        "subagents": [],
    }
    session.call("agent delete", "wrk", "--force")
    assert session.run("graph", "list").stdout == "me\trev\tfalse\n"
    session.call("graph remove", "me", "rev")
    assert session.refusal("graph remove", "me", "rev").code == "not_found"


def test_busy_watcher_gets_one_notice_with_the_latest_of_everything(session):
    me = session.puppet("me")
    amy, bob = (session.puppet(name, "--parent", "me") for name in ("amy", "bob"))
    me.report("working")
    session.wait("me", "busy")
    for answer in ("first", "second"):
        run_turn(session, amy, "amy", answer)
    session.call("status", "blocked", "needs a key", **bob.identity)
    until(lambda: "needs a key" in "".join(texts(session, "me")))
    session.stop(signal.SIGKILL)
    psutil.Process(session.start().agent("bob")["pid"]).kill()
    until(lambda: "exited" in "".join(texts(session, "me")))

    me.report("done")
    news = 'amy finished a turn: "second". bob is blocked: "needs a key". bob exited with status -9.'
    assert me.prompt(1) == NEWS + news
    me.take_turn()
    session.wait("me", "ready")
    session.stop(signal.SIGKILL)
    session.start().wait("me", "ready")
    assert texts(session, "me") == [news]


def test_only_a_turn_that_someone_asked_for_is_news_and_it_goes_one_step(session):
    top = session.puppet("top")
    middle = session.puppet("middle", "--parent", "top")
    low = session.puppet("low", "--parent", "middle")
    session.puppet("quiet"), session.shell("sh")
    session.call("graph add", "quiet", "low", "--quiet"), session.call("graph add", "sh", "low")
    low.take_turn("of its own accord")
    until(lambda: session.inbox("completion"))
    session.call("agent input", "low", "typed\r")
    low.take_turn("as typed")
    assert middle.prompt(1) == NEWS + 'low finished a turn: "as typed".'
    middle.take_turn("noted")
    until(lambda: len(session.inbox("completion")) == 2)
    session.call("status", "done", "all of it", **middle.identity)
    assert top.prompt(1) == NEWS + 'middle is done: "all of it".'
    assert [len(texts(session, name)) for name in ("top", "middle", "quiet", "sh")] == [1, 1, 0, 0]


def test_watcher_that_answers_every_notice_with_a_task_is_stopped_until_a_person_prompts(box):
    box.configure("[agents]\nnotices_in_a_row = 2")
    boss = box.start().puppet("boss")
    hand = box.puppet("hand", "--parent", "boss")
    for number in (1, 2, 3):
        box.call("send", "hand", "again", **boss.identity)
        hand.prompt(number)
        hand.take_turn()
        if number < 3:
            boss.prompt(number)
            boss.take_turn()
            until(lambda: box.call("message list", "--agent", "boss")[-1]["delivery_phase"] == "finished")
    assert until(lambda: box.inbox("problem"))[0]["title"].startswith("may be in a loop")
    assert len(texts(box, "boss")) == 2
    assert box.call("graph talk")[0] | {"last_at": ""} == {
        "sender": "boss", "recipient": "hand", "messages": 3, "last_at": ""
    }  # fmt: skip
    run_turn(box, boss, "boss", "ok")
    assert box.inbox("problem") == []
