"""An agent's life, through a real session and keeper."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tauwatch.common.errors import Failure
from tests.support.box import is_running
from tests.support.waiting import until


def test_agent_gets_the_callers_environment_and_its_own_identity(session):
    bot = session.puppet("bot", "--env", "COLOUR=a b=c")
    assert bot.environment["COLOUR"] == "a b=c"
    assert (bot.environment["HOME"], bot.environment["PWD"]) == (str(session.home), str(session.project))
    assert bot.environment["TAUWATCH_AGENT"] == session.agent("@bot")["id"]
    session.shell("sh")
    session.send("sh", "tauwatch agent show bot")
    session.wait_for_text("sh", session.agent("bot")["id"])


def test_pause_ends_the_process_and_resume_launches_the_same_again(session):
    bot = session.puppet("bot", "--env", "KEPT=yes")
    pid = session.agent("bot")["pid"]
    paused = session.call("agent pause", "bot")
    assert (paused["lifecycle"], paused["pid"], paused["input"]["state"]) == ("paused", None, "unavailable")
    assert not is_running(pid)

    resumed = session.call("agent resume", "bot", KEPT="no")
    bot.wait_for_launch()
    assert (resumed["input"]["generation"], resumed["input"]["state"]) == (2, "unknown")
    assert bot.environment["KEPT"] == "yes"
    assert session.inbox() == []


def test_set_applies_at_the_next_launch(session):
    bot = session.puppet()
    session.call("agent set", "bot", "env.NEW=1", f"args={bot.program} 'two words'", "cwd=~")
    session.call("agent clear", "bot")
    bot.wait_for_launch()
    assert (bot.environment["NEW"], bot.environment["PWD"]) == ("1", str(session.home))
    assert bot.arguments == ["two words"]


def test_delete_ends_the_whole_tree_and_keeps_files_and_journal(session):
    script = """trap '' HUP TERM
        sleep 600 & echo $! >>pids
        (setsid sleep 600 & echo $! >>pids)
        env -i setsid "$(command -v sleep)" 600 & echo $! >>pids
        wait"""
    agent = session.call("agent spawn", "bot", "--provider", "command", "--", "sh", "-c", script)
    listed = session.project / "pids"
    until(lambda: listed.exists() and len(listed.read_text().split()) == 3)
    pids = [agent["pid"], *map(int, listed.read_text().split())]
    with pytest.raises(Failure) as caught:
        session.call("agent delete", "bot")
    assert caught.value.exit_code == 6
    assert all(map(is_running, pids))

    session.call("agent delete", "bot", "--force")
    assert not any(map(is_running, pids))
    assert session.call("agent list") == []
    assert listed.exists()
    assert ("agent_created",) in session.query("SELECT kind FROM events WHERE agent_id = ?", agent["id"])


def test_exit_keeps_the_last_screen_and_a_failure_reaches_the_inbox(session):
    session.call("agent spawn", "bot", "--provider", "command", "--", "sh", "-c", "echo last words; exit 3")
    assert session.wait("bot", "exited")["exit_code"] == 3
    assert session.read("bot").startswith("last words\n")
    assert [item["title"] for item in session.inbox("problem")] == ["exited with status 3"]
    with pytest.raises(Failure, match="exited before"):
        session.call("agent wait", "bot", "--until", "ready")


def test_names_and_order_survive_a_restart(session):
    for name in "abc":
        session.shell(name)
    session.call("agent move", "c", "--before", "a")
    session.call("agent rename", "b", "bee")
    session.stop()
    listed = session.start().call("agent list")
    assert [(agent["name"], agent["lifecycle"]) for agent in listed] == [
        (name, "paused") for name in ("c", "a", "bee")
    ]


def test_two_spawns_of_one_name_give_one_agent(session):
    with ThreadPoolExecutor() as pool:
        attempts = [pool.submit(session.call, "agent spawn", "twin", "--provider", "shell") for _ in range(4)]
    assert sorted(each.exception().exit_code if each.exception() else 0 for each in attempts) == [0, 6, 6, 6]
    assert len(session.call("agent list")) == 1


def test_wait_next_needs_the_state_to_be_entered_anew(session):
    bot = session.puppet()
    with pytest.raises(Failure, match="Timed out"):
        session.call("agent wait", "bot", "--until", "ready", "--next", "--timeout", "10ms")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(session.call, "agent wait", "bot", "--until", "busy", "--next")
        until(lambda: bot.report("working") or bot.report("done") or waiting.done())
    assert waiting.result()["input"]["state"] == "busy"


def test_agent_outlives_a_killed_session_with_its_screen_and_state(session):
    bot = session.puppet()
    bot.say("before\r\n")
    session.wait_for_text("bot", "before")
    pid = session.agent("bot")["pid"]
    session.stop(signal.SIGKILL)
    bot.say("during\r\n")
    session.start().wait_for_text("bot", "before\nduring")
    assert session.wait("bot", "ready")["pid"] == pid


def test_interrupt_presses_the_key_only_during_a_turn(session):
    bot = session.puppet()
    assert session.refusal("agent interrupt", "bot").code == "conflict"
    bot.report("working")
    session.wait("bot", "busy")
    session.call("agent interrupt", "bot")
    bot.wait_for(b"\x03")


def test_explain_gives_the_evidence_and_what_the_next_message_waits_for(session):
    session.puppet()
    session.call("agent input", "bot", "abc")
    held = session.send("bot", "xyz")
    found = session.call("agent explain", "bot")
    assert (found["next_message"], found["waits_for"]) == (held["message_id"], "user_draft")
    assert found["evidence"]["activity"] == "idle, from osc7501"
    assert "There is a draft in its terminal" in session.run("agent", "explain", "bot").stdout


def test_work_status_is_outdated_by_a_new_prompt_and_by_an_exit(session):
    bot = session.puppet()
    assert session.call("status", "done", "Fix login", **bot.identity)["work"]["title"] == "Fix login"
    assert session.refusal("status", "done", "two\nlines", **bot.identity).exit_code == 2
    assert session.refusal("status", "done").exit_code == 2
    session.send("bot", "more")
    bot.prompt(1)
    bot.take_turn()
    until(lambda: session.agent("bot")["work"] == {"status": "unreported", "title": None})
    os.kill(session.call("status", "working", "More", "--agent", "bot")["pid"], signal.SIGKILL)
    assert session.wait("bot", "exited")["work"] == {"status": "unknown", "title": "More"}


def test_read_gives_trimmed_rows_and_scrollback_on_request(session):
    session.puppet().say("".join(f"row {number}  \r\n" for number in range(100)))
    session.wait_for_text("bot", "row 99")
    assert "row 0\n" not in session.read("bot")
    whole = session.call("agent read", "bot", "--scrollback")["text"]
    assert whole.split("\n")[:100] == [f"row {number}" for number in range(100)]
