"""Supervising several agents from the keyboard."""

import re

from tests.support.box import approval
from tests.support.limits import lengthen
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.transcript import Transcript, response, said_by_user, tool_result, tool_use
from tests.support.waiting import until


def viewed(terminal):
    return re.search(r"@(\w+)", terminal.rows[0])[1]


def test_watch_rows_follow_the_graph_and_enter_opens_one(session):
    me, rev = session.puppet("me"), session.puppet("rev", "--parent", "me")
    wrk = session.puppet("wrk", "--parent", "rev")
    session.call("graph add", "me", "rev", "--quiet")
    terminal = session.attach()
    wrk.report("working")
    session.call("status", "working", "[b]fixing[/b] imports", **wrk.identity)
    terminal.wait_for("@rev  watching -> @wrk", "🚀✨ @rev -> @wrk  [b]fixing[/b] imports", "· @2")
    terminal.press(PREFIX, "w", "j", ESCAPE, "a")
    me.wait_for(b"a")
    session.call("status", "done", **rev.identity)
    terminal.wait_until_gone("watching")
    terminal.press(PREFIX, "w", "\r", "b")
    wrk.wait_for(b"b")
    assert session.agent("wrk")["navigation"] == "active-auto"


def test_subagents_and_the_context_show_in_the_rows_of_an_agent_and_of_its_watcher(session, claude):
    def subagent(name, task):
        transcript = Transcript(session, claude, f"chat/subagents/agent-{name}")
        transcript.add(said_by_user(task, agentId=name))
        return transcript

    session.puppet("me")
    session.call("graph add", "me", "bot", "--quiet")
    (session.home / "chat" / "subagents").mkdir(parents=True)
    chat = Transcript(session, claude)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="look around")
    claude.hook(
        "Status", model={"id": "m"}, context_window={"total_input_tokens": 50, "context_window_size": 200}
    )
    near, far, _ = subagent("near", "[b]read[/b]\nit"), subagent("far", "search"), subagent("quick", "gone")
    near.add(*[response(tool_use("t", "ls"), agentId="near", parentUuid="u")] * 2)
    chat.add(  # which is read first
        tool_result("a", "", toolUseResult={"agentId": "far", "status": "async_launched"}),
        tool_result("b", "", toolUseResult={"agentId": "quick", "status": "completed"}),
    )
    chat.name()
    terminal = session.attach()
    terminal.press(PREFIX, "l")
    terminal.wait_for("context 25%", "└ 🔨 [b]read[/b] it", "Bash · 1 tool", "└ ✨ search", "· @3")
    terminal.press(PREFIX, "w", "j", "\r")
    terminal.until(lambda: viewed(terminal) == "bot")
    terminal.wait_for("└ ✨ search", "· @2")

    claude.hook("Stop", last_assistant_message="interrupted")
    claude.report("done")
    terminal.wait_until_gone("[b]read")
    terminal.wait_for("└ ✨ search", "· @1")
    far.add(
        said_by_user(
            [{"type": "text", "text": "[Request interrupted by user]"}], agentId="far", parentUuid="u"
        )
    )
    terminal.wait_until_gone("search")


def test_ring_and_picker_offer_by_mode(session):
    session.puppet("amy"), session.puppet("bob")
    kid = session.puppet("kid", "--parent", "amy")
    session.puppet("zed")
    terminal = session.attach()
    terminal.command("agent suspend bob")
    terminal.wait_for("@bob is suspended")
    terminal.press(PREFIX, "l")
    terminal.until(lambda: viewed(terminal) == "zed")
    kid.report("working")
    session.wait("kid", "busy")
    terminal.press(PREFIX, "h")
    terminal.until(lambda: viewed(terminal) == "kid")
    terminal.press(PREFIX, "b", "bob")
    terminal.wait_for("No agent matches")
    terminal.command("pick-agent-all")
    terminal.press("bob\r")
    terminal.until(lambda: viewed(terminal) == "bob")
    assert session.agent("bob")["navigation"] == "suspended"
    terminal.command("agent resume")
    terminal.wait_for("@bob is active")


def test_picker_previews_live_and_a_stale_pick_changes_nothing(session):
    amy, bob, _ = (session.puppet(name) for name in ("amy", "bob", "cat"))
    terminal = session.attach()
    terminal.press(PREFIX, "m", "my draft", ESCAPE, PREFIX, "b", "\x1b[B")
    bob.say("compiling now")
    terminal.wait_for("compiling now")
    session.call("agent delete", "bob", "--force")
    terminal.until(lambda: terminal.text.count(" bob") == 1)  # it has left the sidebar
    terminal.press("\r")
    terminal.wait_for("@bob is no longer on offer")
    terminal.press(ESCAPE, "a", PREFIX, "m")
    amy.wait_for(b"a")
    terminal.wait_for("my draft")


def test_approval_is_decided_in_the_inbox_and_a_late_key_reaches_no_other(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    first = session.call(*approval(title="First"), **amy.identity)
    second = session.call(*approval(title="Second"), **bob.identity)
    terminal = session.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("Risk: downtime", "2 hold")
    session.call("inbox resolve", first["id"], "hold")
    terminal.wait_for("That request has closed")
    terminal.press("1")
    terminal.wait_for("already decided: hold")
    assert session.call("notify result", second["id"])["status"] == "pending"
    terminal.press("j", "2")
    terminal.wait_for("Nothing needs you")
    assert session.call("notify result", second["id"])["choice"] == "hold"


def test_viewing_an_agent_marks_its_completion_read(session):
    session.puppet("amy")
    session.puppet("bob").take_turn("Done it")
    terminal = session.attach()
    terminal.wait_for("Inbox 1")
    terminal.press(PREFIX, "l")
    terminal.wait_for("Inbox 0")
    terminal.press(PREFIX, "i", "U")
    terminal.wait_for("Inbox, unread", "Nothing needs you")
    terminal.press("U", "u")
    until(lambda: not session.inbox()[0]["read"])


def test_overview_measures_process_trees_and_follows_a_watchlist(session):
    amy = session.puppet("amy")
    session.puppet("bob"), session.shell("hot")
    session.call("team create", "web", "amy", "bob")
    session.call("send", "bob", "hello", **amy.identity)
    session.call("watchlist create", "mine", "bob", "hot")
    session.send("hot", "sh -c 'yes >/dev/null; true'")
    terminal = session.attach()
    terminal.press(PREFIX, "o")
    terminal.wait_for("Team web  Neighbours @bob", "Wrote to @bob ×1")
    terminal.press("sssss")
    terminal.until(lambda: re.search(r"hot .* [1-9]\d+% +\d+M", terminal.text))
    terminal.press("w", "s")
    terminal.wait_for("mine · 2 of 3 agents · 1 working · by name")
    assert session.call("watchlist list")[0]["sort"] == "name"
    terminal.press(ESCAPE)
    terminal.wait_for("watchlist mine")
    assert not any("amy" in row[:24] for row in terminal.rows)


def test_sensitive_values_are_redacted_in_history_drafts_and_events(session):
    session.shell("sh")
    terminal = session.attach()
    terminal.command("agent spawn two --provider shell --env KEY=hunter2")
    terminal.wait_for("@two")
    terminal.press(PREFIX, ":", "agent set two model= 'env.B=hunter 3", ESCAPE, PREFIX, ":", "\x1b[A")
    terminal.wait_for("agent set two model= env.B=<redacted>")
    terminal.press("\x1b[A", "\r")
    terminal.wait_for("--env KEY=<redacted>", "Type the value again")
    events = "".join(payload for (payload,) in session.query("SELECT payload FROM events"))
    assert "KEY=<redacted>" in events and "hunter" not in events


def test_second_press_does_not_decide_the_approval_that_comes_next(box):
    lengthen(box, "screens.dialog._QUICK")
    lengthen(box, "widgets.inbox_list._GLANCE")
    session = box.start()
    amy, bob = session.puppet("amy"), session.puppet("bob")
    session.call(*approval(), **amy.identity)
    second = session.call(*approval(), **bob.identity)
    terminal = session.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("1 ship")
    terminal.press("11")
    terminal.wait_for("only just come up")
    assert [item["id"] for item in session.inbox()] == [second["id"]]


def test_answer_keeps_what_looks_like_html(session):
    session.puppet("amy")
    session.puppet("bob").take_turn("It returns **a** Vec<String> now")
    terminal = session.attach()
    terminal.press(PREFIX, "i")
    terminal.wait_for("It returns a Vec<String> now")
