"""The Inbox's keys and the Rules screen, on a real pty."""

import pytest

from tauwatch.protocol.roles import DEVICE
from tests.support.box import approval
from tests.support.dialogs import Asker
from tests.support.limits import lengthen
from tests.support.snapshots import assert_snapshot
from tests.support.terminal import PREFIX
from tests.support.waiting import until

HOME = "\x1b[H"  # a move to an item shows that it is the one meant


def inbox(session, sign, **options):
    terminal = session.attach(**options)
    terminal.press(PREFIX, "i")
    terminal.wait_for(sign)
    return terminal


def test_rule_is_made_with_one_key_and_revoked_on_its_screen(session):
    amy = Asker.spawn(session, "amy")
    amy.asks("make test")
    terminal = inbox(session, "A always allow")
    terminal.press(HOME, "A")
    amy.takes(b"1")
    terminal.wait_for("Nothing needs you", "r rules")
    terminal.press("r")
    terminal.wait_for("In the root of")
    terminal.press("x")
    terminal.wait_for("Revoke the rule for make test?")
    terminal.press("y")
    terminal.wait_for("No rules.")
    assert session.call("rule list") == []


def test_device_that_is_paired_for_the_inbox_is_offered_no_rule(session):
    Asker.spawn(session, "amy").asks("make test")
    terminal = session.attach(**{DEVICE: "phone:inbox"})
    terminal.wait_for("y allow")
    terminal.press("A")
    terminal.wait_for("may make no rule. Press y (allow), n (deny).")
    assert "always" not in terminal.text


def test_after_an_answer_the_cursor_goes_to_what_blocks_also_if_that_comes_later(box):
    lengthen(box, "widgets.inbox_list._GLANCE")
    session = box.start()
    amy, bob = Asker.spawn(session, "amy"), Asker.spawn(session, "bob")
    session.call("notify update", "Half way", "--title", "News", **amy.puppet.identity)
    amy.asks("first")
    bob.asks("second")
    terminal = inbox(session, "@amy  needs approval")
    terminal.press("j")
    terminal.wait_for("@bob  needs approval")
    terminal.press("yy")
    bob.takes(b"1")
    terminal.wait_for("@amy  needs approval")
    assert amy.puppet.received == b""
    terminal.press(HOME, "n")
    amy.takes(b"\x1b")
    terminal.wait_for("Half way")
    bob.asks("third")
    terminal.wait_for("@bob  needs approval")


def test_cursor_follows_the_answered_agent_to_its_result(session):
    bob = session.puppet("bob")
    bob.take_turn("Other work")
    amy = session.puppet("amy")
    amy.report("working")
    session.call(*approval(), **amy.identity)
    terminal = inbox(session, "Risk")
    terminal.press(HOME, "1")
    terminal.wait_for("@bob  finished")
    amy.report("done", "Shipped")
    terminal.wait_for("@amy  finished")


def test_y_and_n_answer_a_gate_and_never_an_agents_choices(session):
    bot = session.puppet()
    session.call(*approval(choices=("approve", "reject")), **bot.identity)
    terminal = inbox(session, "1-2 choose")
    terminal.press("y")
    terminal.wait_for("takes no yes or no. Press 1-2 (choose).")
    terminal.press("d")
    for key, state in (("y", "completed"), ("n", "failed")):
        run = session.automate({"gate": {"kind": "approval", "prompt": f"Press {key}?"}})
        terminal.wait_for(f"Press {key}?", "y approve  n reject")
        assert "Risk" not in terminal.text and "Action" not in terminal.text
        terminal.press(HOME, key)
        session.wait_for_automation(run, state)
    session.automate({"build": {"run": "false"}})
    terminal.wait_for("The run is")
    terminal.press("\r")
    terminal.wait_for("Automations")


def test_refusal_offers_a_key(session):
    amy = Asker.spawn(session, "amy")
    amy.asks("make test")
    terminal = inbox(session, "y allow", size=(140, 30))
    amy.puppet.say("\x1b[2JSomething else")
    session.wait_for_text("amy", "Something else")
    terminal.press(HOME, "y")
    terminal.wait_for("Enter goes to its agent.")


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_screens(session, repo, size):
    (session.project / "web").mkdir()
    api = Asker.spawn(session, "api")
    for number, (command, terms) in enumerate(
        (("npm ci", {"cwd": session.project / "web", "dangerouslyDisableSandbox": True}), ("make test", {})),
        1,
    ):
        session.call("rule add", api.asks(command, **terms)["id"])
        api.takes(b"1" * number)
    api.run("make test")
    api.takes(b"111")
    until(lambda: session.call("rule list")[1]["uses"])
    session.stop()
    session.query("UPDATE rules SET record = json_set(record, '$.created_at', 1767268800)")
    session.query(
        "UPDATE rules SET record = json_set(record, '$.last_used_at', 1767355200)"
        " WHERE json_extract(record, '$.uses')"
    )
    session.environment["TZ"] = "UTC"
    session.start().call("agent delete", "api", "--force")
    tests, docs = Asker.spawn(session, "tests"), Asker.spawn(session, "docs")
    tests.asks("pytest -x tests/test_login.py", dangerouslyDisableSandbox=True)
    edit = {
        "file_path": "README.md",
        "old_string": "# Shop\nSells [b]hats[/b].",
        "new_string": "# Shop\nSells socks.",
    }
    docs.show("Edit", edit, "# Shop", "Do you want to make this edit to README.md?")
    docs.offered()
    for name, keys, sign in (
        ("permission", "", "always allow"),
        ("edit", "j", "+Sells socks."),
        ("rules", "r", "Used 1 time"),
    ):
        terminal = inbox(session, "y allow", size=size)
        terminal.press(keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()
