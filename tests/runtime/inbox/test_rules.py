"""A rule allows one exact command in one project, and nothing like it."""

import signal

import pytest

from tauwatch.protocol.roles import DEVICE
from tests.support.dialogs import Asker
from tests.support.limits import lengthen
from tests.support.waiting import until


@pytest.fixture
def amy(session, repo):
    """An agent whose `make test` has been allowed for good."""
    amy = Asker.spawn(session, "amy")
    session.call("rule add", amy.asks("make test", description="Test it")["id"])
    amy.takes(b"1")
    return amy


def count(session, kind):
    return session.query("SELECT count(*) FROM events WHERE kind = ?", kind)[0][0]


def test_rule_answers_in_another_worktree_after_a_crash_and_is_only_in_the_journal(session, amy):
    session.stop(signal.SIGKILL)
    for limit in ("_KNOWN_WITHIN", "_TAKEN_WITHIN"):
        lengthen(session, f"runtime.inbox.rule_answers.{limit}")
    bob = Asker.spawn(session.start(), "bob", "--worktree")
    posted = count(session, "inbox_posted")
    bob.run("make test", description="Other words", timeout=5, dangerouslyDisableSandbox=False)
    bob.takes(b"1")
    (rule,) = session.call("rule list")
    assert (rule["shell_command"], rule["directory"], rule["uses"]) == ("make test", ".", 1)
    assert (count(session, "inbox_posted"), count(session, "rule_used")) == (posted, 1)
    assert "a rule\tmake test" in session.run("agent", "timeline", "bob").stdout


def test_automation_makes_no_rule(session, repo):
    item = Asker.spawn(session, "amy").asks("make test")
    run = session.wait_for_automation(
        session.automate({"sly": {"run": f"tauwatch rule add {item['id']}"}}), "failed"
    )
    assert "may not make a rule" in str(run["steps"]["sly"])
    assert session.call("rule list") == []


def test_nothing_like_the_command_is_allowed(session, amy):
    (session.project / "sub").mkdir()
    (session.home / "other").mkdir()
    (session.project / "link").symlink_to(session.home / "other")
    for command, differences in (
        ("make  test", {}),
        ("make test ", {}),
        ("make test; ls", {}),
        ("make", {}),
        ("make test", {"cwd": session.project / "sub"}),
        ("make test", {"cwd": session.project / "link"}),
        ("make test", {"dangerouslyDisableSandbox": True}),
        ("make test", {"run_in_background": True}),
        ("make test", {"new_argument": 1}),
    ):
        amy.asks(command, **differences)
        amy.go_on()
    stranger = Asker.spawn(session, "bob", "--cwd", session.home / "other")
    stranger.asks("make test")
    stranger.go_on()
    stranger.asks("make test", cwd=session.project)
    assert (amy.puppet.received, stranger.puppet.received) == (b"1", b"")


def test_only_a_known_shell_command_in_the_checkout_gets_a_rule(session, repo):
    amy = Asker.spawn(session, "amy")
    for show in (
        lambda: amy.run("ls", cwd=session.home),
        lambda: amy.run("ls", new_argument=True),
        lambda: amy.show("mcp__box__shell", {"command": "ls"}, "shell ls"),
        lambda: amy.show("Write", {"file_path": "/a", "content": "x"}, "x", "Do you want to create a?"),
    ):
        show()
        assert session.refusal("rule add", amy.offered()["id"]).code == "bad_input"
        amy.go_on()
    assert (session.call("rule list"), amy.puppet.received) == ([], b"")


def test_only_a_person_at_a_full_client_works_on_rules(session, amy):
    (rule,) = session.call("rule list")
    item = amy.asks("make clean")
    for who in (amy.puppet.identity, {"TAUWATCH_ROLE": "agent"}, {DEVICE: "phone:inbox"}):
        for words in (("rule add", item["id"]), ("rule revoke", rule["id"]), ("rule list",)):
            assert session.refusal(*words, **who).code == "unauthorized"
    assert session.call("rule list") == [rule]


def test_new_rule_answers_those_who_wait_with_the_same_request(session, repo):
    amy, bob, cat = (Asker.spawn(session, name) for name in ("amy", "bob", "cat"))
    item = amy.asks("make")
    bob.asks("make")
    cat.asks("make clean")
    session.call("rule add", item["id"])
    amy.takes(b"1")
    bob.takes(b"1")
    assert [each["agent"] for each in session.inbox()] == ["cat"]


def test_request_whose_key_is_not_taken_reaches_a_person_and_gets_no_second_key(session, amy):
    amy.run("make test")
    (item,) = until(amy.items)
    assert (item["body"], item["choices"], amy.puppet.received) == ("make test", [], b"11")


def test_dialog_that_is_no_request_reaches_a_person(session, amy):
    amy.puppet.report("blocked", "wants a password")
    assert until(amy.items)[0]["title"] == "wants a password"


def test_rule_that_is_revoked_while_its_request_waits_does_not_answer(session, amy):
    (rule,) = session.call("rule list")
    amy.run("make test")

    def is_blocked():
        session.call("agent input", "amy", "--", "\x1b[C")  # no dialog is answered just after a key
        return session.agent("amy")["input"]["state"] == "action_required"

    until(is_blocked)
    if not session.call("rule revoke", rule["id"])["uses"]:  # which a stalled machine may let it have
        amy.offered()
        assert amy.puppet.received.count(b"1") == 1
    assert session.restart().call("rule list") == []


def test_request_that_is_held_back_as_the_session_crashes_reaches_a_person(session, amy):
    amy.run("make test")
    amy.puppet.wait_for(b"11")
    session.stop(signal.SIGKILL)
    session.start()
    until(amy.items)
    assert amy.puppet.received == b"11"
