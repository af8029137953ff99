from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.terminal import ESCAPE, PREFIX


def found(box, *words):
    return [(hit["agent"], hit["kind"]) for hit in box.report("search", *words)]


def test_each_thing_that_was_said_is_found_once_by_agent_and_date(history):
    history.stop()
    assert found(history, "CAFE", "login") == [("bot", "message_received")]
    assert found(history, "fixed") == [("bot", "prose")]
    assert [found(history, word) for word in ("hunt*", "hunt", '"by hand"', '"hand by"', "replied")] == [
        *([("bot", "tool_call")], [], [("bot", "prompt")], [], [("child", "answer")])
    ]
    assert found(history, "safe", "--agent", "child") == [
        ("child", "reply_sent"),
        ("child", "message_received"),
    ]
    first, second, third = history.report("search", "safe", "--since", "1h")
    assert history.report("search", "safe", "--limit", "1", "--below", first["event"]) == [second]
    assert history.report("search", "safe", "--until", second["at"]) == [third]
    assert found(history, "safe", "--until", "2020-01-01") == []
    refused = (("--since", "soon"), ("--agent", "nobody"), ("--limit", "0"), ("--limit", "x"), ("x" * 1001,))
    assert [history.run("search", "safe", *each).returncode for each in refused] == [2, 3, 2, 2, 2]


SYNTAX = st.sampled_from(
    [*"\"'*():^-+{},\\; ", " AND ", " OR ", " NOT ", "NEAR(", "agent:", "text", "musing"]
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(SYNTAX | st.characters(codec="utf-8"), min_size=1, max_size=8).map("".join))
def test_any_query_is_only_words(history, query):
    hits = history.call("search", "--", f"musing {query}")
    assert {hit["kind"] for hit in hits} <= {"reasoning"}


def test_hit_opens_the_timeline_at_that_place(history):
    terminal = history.attach()
    terminal.wait_for("<$0.01")
    terminal.press(PREFIX, "S", "musi*")
    terminal.wait_for("reasoning  private musing")
    terminal.press("\r")
    terminal.wait_for("Timeline  @bot", "hold by device phone", "✓ accepted")
    terminal.until(lambda: terminal.text.count("private musing") == 2)
    terminal.press("jj")
    terminal.wait_for("ééééé")
    assert terminal.find("tool    Bash")[1] < terminal.find("ééééé")[1]
    terminal.press(ESCAPE)
    terminal.wait_for("Search", "musi*")

    terminal.press(PREFIX, "t")
    terminal.until(lambda: terminal.text.count("Seen.") == 2)
    history.transcript.turn("one more", answer="It follows along.")
    terminal.until(lambda: terminal.text.count("It follows along.") == 2)
