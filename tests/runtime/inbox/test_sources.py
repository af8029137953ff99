import signal

from tests.support.waiting import until


def listed(session, *options):
    return [(item["kind"], item["agent"], item["title"]) for item in session.call("inbox list", *options)]


def test_newer_completion_supersedes_the_older_and_needs_come_first(session):
    a, b = session.puppet("a"), session.puppet("b")
    for answer in ("first", "second"):
        a.report("working")
        a.report("done", answer)
    b.report("blocked", "may I?")
    until(lambda: listed(session) == [("action_needed", "b", "may I?"), ("completion", "a", "second")])
    assert listed(session, "--all")[-1] == ("completion", "a", "first")

    b.report("working")
    until(lambda: listed(session) == [("completion", "a", "second")])


def test_restart_adds_no_item_and_brings_back_no_dismissed_one(session):
    a, b = session.puppet("a"), session.puppet("b")
    a.report("blocked", "may I?")
    b.report("working")
    b.report("done", "answer")
    until(lambda: len(session.inbox()) == 2)
    session.call("inbox dismiss", session.inbox("completion")[0]["id"])
    before = session.call("inbox list", "--all")
    session.stop(signal.SIGKILL)
    assert session.start().call("inbox list", "--all") == before


def test_dismissed_dialog_stays_dismissed_across_a_crash_and_the_next_one_does_not(session):
    bot = session.puppet()
    bot.report("blocked", "may I?")
    session.call("inbox dismiss", until(session.inbox)[0]["id"])
    session.stop(signal.SIGKILL)
    session.start().wait("bot", "action_required")
    assert session.inbox() == []
    bot.report("working")
    bot.report("blocked", "may I?")
    assert until(session.inbox)[0]["title"] == "may I?"
