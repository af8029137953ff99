"""Who gets a message, how it is labelled, and how often one agent may write to another."""

import pytest


@pytest.fixture
def fleet(session):
    (session.home / "elsewhere").mkdir()
    session.shell("sh")
    options = {"amy": ("--class", "coder"), "bob": ("--class", "reviewer"), "cat": ()}
    options["far"] = ("--class", "reviewer", "--cwd", "~/elsewhere")
    return {name: session.puppet(name, *words, ready=False) for name, words in options.items()}


def reached(session, to, **environment):
    return [each["agent"] for each in session.call("send", to, "hi", **environment)]


def test_groups_leave_out_shells_and_reach_each_agent_once(session, fleet):
    session.call("team create", "web", "far", "sh")
    session.call("team add", "web", "amy", "cat")
    session.call("team remove", "web", "cat")
    session.stop()
    session.start()
    assert reached(session, "all") == ["amy", "bob", "cat", "far"]
    assert reached(session, "class:reviewer") == ["bob", "far"]
    assert reached(session, "team:web") == ["far", "amy"]
    assert reached(session, "@far, class:reviewer,sh") == ["far", "bob", "sh"]
    assert session.run("team", "list").stdout == "web\tfar,sh,amy\n"


def test_one_wrong_target_sends_to_none(session, fleet):
    session.call("team create", "gone", "bob")
    session.call("team delete", "gone")
    for to in ("amy,nobody", "amy,team:gone", "amy,class:tester", "amy,"):
        assert session.refusal("send", to, "hi").code == "not_found"
    assert session.call("message list") == []


def test_all_is_an_agents_workspace_until_it_has_a_team(session, fleet):
    amy = fleet["amy"].identity
    assert reached(session, "all", **amy) == ["bob", "cat"]
    assert reached(session, "class:reviewer", **amy) == ["bob"]
    session.call("team create", "web", "amy", "far")
    assert reached(session, "all", **amy) == ["far"]


def test_message_from_an_agent_is_labelled(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    assert session.call("send", "bob", "look", **amy.identity)[0]["sender"] == "amy"
    assert bob.prompt(1) == "[from agent amy] look"


def test_rate_limit_stops_a_loop_and_tells_the_user_once(box):
    box.configure("[agents]\nmessages_per_hour = 2")
    amy = box.start().puppet("amy").identity
    box.puppet("bob", ready=False)
    box.puppet("cat", ready=False)
    box.call("send", "bob", "1", **amy)
    box.call("ask", "bob", "2", "--no-wait", **amy)
    for command, to in (("send", "cat,bob"), ("ask", "bob")):
        assert box.refusal(command, to, "3", **amy).code == "rate_limited"
    assert [(item["agent"], "@bob" in item["title"]) for item in box.inbox("problem")] == [("amy", True)]
    box.call("send", "cat", "4", **amy)
    box.call("send", "bob", "5")
    assert [each["text"] for each in box.call("message list")] == ["1", "2", "4", "5"]


def test_group_leaves_out_an_agent_that_has_exited(session, fleet):
    session.call("agent spawn", "gone", "--provider", "command", "--", "true")
    session.wait("gone", "exited")
    assert reached(session, "all") == ["amy", "bob", "cat", "far"]
