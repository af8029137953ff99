"""A damaged record harms only what it describes, and mending it brings that back."""

import signal

import pytest

from tests.support.box import is_running
from tests.support.waiting import until

GARBLED = "'[' || substr(record, 2)"


def damage(session, table, row_id, change=GARBLED):
    """Crashes the session and starts it on the damaged row. Returns what mends the row and restarts."""
    session.stop(signal.SIGKILL)
    select = f"SELECT record FROM {table} WHERE id = ?"
    ((whole,),) = session.query(select, row_id)
    session.query(f"UPDATE {table} SET record = {change} WHERE id = ?", row_id)
    damaged = session.query(select, row_id)
    session.start()
    (item,) = session.inbox("problem")
    assert f"of the table {table}. Its id is {row_id!r}" in item["body"]

    def mend():
        assert session.query(select, row_id) == damaged
        session.query(f"UPDATE {table} SET record = ? WHERE id = ?", whole, row_id)
        assert session.restart().inbox("problem") == []

    return mend


@pytest.mark.parametrize(
    ("table", "change"),
    [("agents", GARBLED), ("agents", "json_set(record, '$.provider', 'cmmand')"), ("secrets", GARBLED)],
)
def test_agent_that_cannot_be_read_runs_on_and_comes_back_when_mended(session, table, change):
    hurt = session.puppet("hurt")
    well = session.puppet("well", "--parent", "hurt")
    before = session.agent("hurt")
    mend = damage(session, table, before["id"], change)
    assert [each["name"] for each in session.call("agent list")] == ["well"]
    assert session.refusal("agent resume", before["id"]).code == "corrupt_journal"
    session.send("well", "hello")
    assert well.prompt(1) == "hello"
    for _ in range(8):  # more than a pty holds
        hurt.say("output\r\n" * 4000)
        hurt.flush()
    hurt.say("said meanwhile")
    mend()
    assert session.agent("hurt")["pid"] == before["pid"]
    session.wait_for_text("hurt", "said meanwhile")
    session.send("hurt", "welcome back")
    assert hurt.prompt(1) == "welcome back"


def test_agent_is_never_launched_without_its_secrets(session):
    agent = session.shell("sh", "--env", "KEY=precious")
    session.call("agent pause", "sh")
    mend = damage(session, "secrets", agent["id"])
    for words in (("agent resume", "sh"), ("agent spawn", "sh", "--provider", "shell")):
        assert session.refusal(*words).code == "corrupt_journal"
    assert session.call("agent resume", "--all") == []
    mend()
    session.call("agent resume", "sh")
    session.send("sh", "echo $KEY")
    session.wait_for_text("sh", "precious")


def test_stopping_the_session_ends_an_agent_that_cannot_be_read(session):
    agent = session.shell("sh")
    damage(session, "agents", agent["id"])
    assert is_running(agent["pid"])
    session.stop()
    until(lambda: not is_running(agent["pid"]))


def test_link_that_cannot_be_read_keeps_its_agents_apart(session):
    for name in "abc":
        session.shell(name)
    session.call("team create", "crew", "a", "b", "c")
    session.call("team unlink", "a", "b")
    ((row_id,),) = session.query("SELECT id FROM links")
    damage(session, "links", row_id)
    assert [each["neighbours"] for each in session.call("team links")] == [["c"], ["c"], ["a", "b"]]


@pytest.mark.parametrize("table", ["steps", "plans", "secrets"])
def test_automation_that_cannot_be_read_stands_still_and_does_no_step_twice(session, table):
    steps = {"first": {"run": "echo ran >>log"}, "gate": {"kind": "approval", "needs": ["first"]}}
    run_id = session.automate(steps)
    session.wait_for_automation(run_id, "awaiting_approval")
    ((plan_id,),) = session.query("SELECT id FROM plans")
    mend = damage(session, table, {"steps": f"{run_id} first", "plans": plan_id, "secrets": run_id}[table])
    assert session.refusal("automation cancel", run_id).code == "corrupt_journal"
    session.wait_for_automation(session.automate({"other": {"run": "true"}}), "completed")
    mend()
    session.call("inbox resolve", session.inbox("approval")[0]["id"], "approve")
    session.wait_for_automation(run_id, "completed")
    assert (session.project / "log").read_text() == "ran\n"
