"""When a CLI's own subagents count as running, with a puppet in Claude Code's place."""

from tests.support.transcript import Transcript, said_by_user, tool_result
from tests.support.waiting import until


def tasks(session):
    return [each["task"] for each in session.call("graph rows", "bot")["subagents"]]


def subagent(session, claude, name):
    (session.home / "chat" / "subagents").mkdir(parents=True, exist_ok=True)
    return Transcript(session, claude, f"chat/subagents/agent-{name}")


def test_one_that_is_read_only_after_its_turn_has_no_row_in_the_next(session, claude):
    chat = Transcript(session, claude)
    late = said_by_user("of the first turn", agentId="a")
    chat.turn("one")
    subagent(session, claude, "a").add(late)
    claude.report("working")
    subagent(session, claude, "b").add(said_by_user("of the second", agentId="b"))
    chat.name()
    until(
        lambda: (
            session.query("SELECT count(*) FROM transcripts WHERE json_extract(record, '$.offset') > 0")
            == [(3,)]
        )
    )
    assert until(lambda: tasks(session)) == ["of the second"]


def test_one_that_is_resumed_outlasts_the_turn_and_keeps_its_agent_awake(session, claude):
    chat = Transcript(session, claude)
    below = subagent(session, claude, "a")
    below.add(said_by_user("search", agentId="a"))
    chat.turn("one", lambda: tool_result("t", "", toolUseResult={"agentId": "a", "status": "completed"}))
    below.add(said_by_user("go on", agentId="a", parentUuid="u"))
    chat.turn("two", lambda: tool_result("m", "", toolUseResult={"resumedAgentId": "a"}))
    until(lambda: tasks(session) == ["search"], lambda: tasks(session))
    assert "background job" in session.refusal("agent sleep", "bot").message
