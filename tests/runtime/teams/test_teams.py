"""Teams, neighbours and watchlists."""

import json

import pytest


@pytest.fixture
def four(session):
    return {name: session.puppet(name, ready=False) for name in ("amy", "bob", "cat", "dan")}


def links(session):
    return {each["agent"]: " ".join(each["neighbours"]) for each in session.call("team links")}


def test_link_that_the_user_removed_is_not_seeded_again(session, four):
    session.call("team create", "web", "amy", "bob", "cat")
    session.call("team unlink", "bob", "amy")
    session.call("team delete", "web")
    session.stop()
    session.start().call("team create", "ops", "amy", "bob", "cat")
    session.call("team link", "amy", "dan")
    assert links(session) == {"amy": "cat dan", "bob": "cat", "cat": "amy bob", "dan": "amy"}
    assert [each["agent"] for each in session.call("send", "all", "hi", **four["amy"].identity)] == [
        "cat",
        "dan",
    ]


def test_split_moves_members_or_changes_nothing(session, four):
    session.call("team create", "web", "amy", "bob", "cat")
    assert session.refusal("team split", "web", "api", "bob", "dan").code == "not_found"
    assert session.refusal("team split", "web", "web", "bob").code == "name_in_use"
    session.call("team split", "web", "api", "bob", "cat")
    assert session.run("team", "list").stdout == "web\tamy\napi\tbob,cat\n"
    assert links(session) == {"bob": "cat", "cat": "bob"}


def test_watchlist_keeps_its_order_and_preferences(session, four):
    session.call("watchlist create", "hot", "cat", "amy")
    session.call("watchlist add", "hot", "dan", "cat", "bob")
    session.call("watchlist move", "hot", "bob", "--before", "amy")
    session.call("watchlist move", "hot", "cat")
    session.call("watchlist remove", "hot", "amy")
    session.call("watchlist set", "hot", "--columns", "cpu, team", "--sort", "name")
    assert "state, time" in session.refusal("watchlist set", "hot", "--columns", "colour").hint
    session.call("agent rename", "bob", "rob")
    session.call("agent delete", "dan", "--force")
    session.stop()
    assert session.start().call("watchlist list") == [
        {"name": "hot", "members": ["rob", "cat"], "columns": ["cpu", "team"], "sort": "name"}
    ]
    session.call("watchlist delete", "hot")
    assert session.refusal("watchlist delete", "hot").code == "not_found"


def test_both_work_with_no_session_running_and_start_none(session, four):
    session.stop()
    assert session.run("team", "create", "web", "amy", "bob").returncode == 0
    assert session.run("watchlist", "create", "hot", "bob").returncode == 0
    assert session.run("team", "add", "web", "nobody").returncode == 3
    assert session.run("team", "delete", "web", **four["amy"].identity).returncode == 6
    assert session.run("-s", "new", "team", "list", "--json").stdout == "[]\n"
    assert json.loads(session.run("session", "list", "--json").stdout) == []
    assert links(session.start()) == {"amy": "bob", "bob": "amy"}
    assert session.call("watchlist list")[0]["members"] == ["bob"]
