import json
import subprocess

from tests.support.box import TAUWATCH


def story(page):
    return [
        (each["event"], each["state"], each["text"]) for each in page["events"] if each["event"] != "input"
    ]


def test_events_come_in_order_once_from_a_cursor_that_outlives_the_session(session):
    bot = session.puppet()
    cursor = session.call("agent watch", "bot")["cursor"]
    watching = session.later("agent watch", "bot", "--since", cursor, "--until", "answered")
    session.send("bot", "hello")
    bot.prompt(1)
    bot.say("on the screen only")
    bot.take_turn("hi")
    page = watching.result()
    assert story(page) == [
        ("message", "queued", "hello"),
        ("message", "submitted", None),
        ("message", "provider_accepted", None),
        ("turn_end", "answered", "hi"),
    ]
    session.call("status", "done", "Greeting", **bot.identity)
    session.stop()
    rest = session.start().call("agent watch", "bot", "--since", page["cursor"])
    assert story(rest) == [("work", "done", "Greeting"), ("lifecycle", "paused", None)]
    assert session.call("agent watch", "bot", "--since", rest["cursor"])["events"] == []


def test_until_without_a_cursor_takes_the_present_state_and_no_past_one(session):
    bot = session.puppet()
    assert session.call("agent watch", "bot", "--until", "ready")["reached"]
    bot.report("working")
    session.wait("bot", "busy")
    failure = session.refusal("agent watch", "bot", "--until", "ready", "--timeout", "50ms")
    assert (failure.exit_code, failure.result["events"][-1]["state"]) == (5, "busy")


def test_long_history_is_paged_with_nothing_missed(session):
    bot = session.puppet()
    for number in range(300):
        bot.take_turn(str(number))
    session.call("agent watch", "bot", "--since", "0", "--until", "answered")
    bot.say("end")
    session.wait_for_text("bot", "end")
    pages = [session.call("agent watch", "bot", "--since", "0")]
    while pages[-1]["more"]:
        pages.append(session.call("agent watch", "bot", "--since", pages[-1]["cursor"]))
    answers = [text for page in pages for event, _, text in story(page) if event == "turn_end"]
    assert (len(pages) > 1, answers) == (True, list(map(str, range(300))))


def test_raw_output_is_given_once_and_in_whole_characters(session):
    bot = session.puppet()
    bot.say(b"\x1b[1mone \xc3")
    session.wait_for_text("bot", "one")
    first = session.call("agent watch", "bot", "--raw")
    bot.say(b"\xa9 two")
    session.wait_for_text("bot", "two")
    second = session.call("agent watch", "bot", "--raw", "--since", first["cursor"])
    assert first["events"][-1]["text"].endswith("\x1b[1mone ")
    assert story(second) == [("raw", None, "é two")]
    assert "\x1b" not in session.run("agent", "watch", "bot", "--raw").stdout


def test_follow_prints_one_event_a_line_as_they_come(session):
    bot = session.puppet()
    argv = [TAUWATCH, "agent", "watch", "bot", "--follow", "--json", "--until", "answered"]
    with subprocess.Popen(argv, env=session.environment, stdout=subprocess.PIPE) as follower:
        states = (json.loads(line)["state"] for line in follower.stdout)
        assert "ready" in states
        bot.report("working")
        assert next(states) == "busy"
        bot.report("done")
        assert list(states)[-1] == "answered"
    assert follower.returncode == 0


def test_bad_cursor_and_a_wait_that_cannot_end_are_errors(session):
    session.shell("sh")
    for cursor in ("abc", "-1", "99999"):
        assert session.refusal("agent watch", "sh", f"--since={cursor}").exit_code == 2
    watching = session.later("agent watch", "sh", "--until", "blocked")
    session.send("sh", "exit")
    assert "exited before" in watching.exception().message


def test_last_output_of_a_program_that_has_ended_is_still_given(session):
    session.call("agent spawn", "job", "--provider", "command", "--", "printf", "result")
    session.wait("job", "exited")
    page = session.call("agent watch", "job", "--raw")
    assert page["events"][-1]["text"] == "result"
    assert session.call("agent watch", "job", "--raw", "--since", page["cursor"])["events"] == []
