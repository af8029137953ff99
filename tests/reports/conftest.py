import pytest

from tests.support.box import approval
from tests.support.puppet import request_in
from tests.support.transcript import Transcript, response, thought, tool_result, tool_use
from tests.support.waiting import until


@pytest.fixture
def output():
    """Longer than a lite trace keeps, with a character across the cut, and all that an encoder must quote."""
    return "é" * 2047 + "\n🚀" + 'a, "b"\t\\ \x1b[2J\x9b \r\n- null\n'


@pytest.fixture
def history(session, claude, output):
    """bot has had a turn for a person and one for its child, which it asked in turn."""
    child, transcript = session.puppet("child", "--parent", "bot"), Transcript(session, claude)
    session.puppet("stranger")
    session.call("graph remove", "bot", "child")

    def look():
        until(lambda: session.query("SELECT 1 FROM events WHERE kind = 'prompt_taken'"))  # it is timed then
        call = tool_use("call-1", "grep hunter")
        return response(thought("private musing"), "Looking.", call, effort="high")

    def decide_and_ask():
        item = session.call(*approval(), **claude.identity)
        session.call("inbox resolve", item["id"], "hold", TAUWATCH_DEVICE="phone:inbox")
        session.call("ask", "child", "is it safe?", "--no-wait", **claude.identity)
        return tool_result("call-1", output)

    session.send("bot", "Fix the café's login")
    transcript.turn(claude.prompt(1), look, decide_and_ask, answer="It is **fixed**.")
    child.report("working")
    session.call("reply", request_in(child.prompt(1)), "quite safe", **child.identity)
    child.report("done", "replied")
    transcript.turn(claude.prompt(2), answer="Noted, colleague.")
    transcript.turn("typed by hand", answer="Seen.")
    until(lambda: session.agent("bot")["usage"]["tokens"] == 4400)
    until(lambda: session.query("SELECT count(*) FROM events WHERE kind = 'turn_ended'") == [(4,)])
    session.transcript = transcript
    return session
