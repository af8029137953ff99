import json
import signal

import pytest

from tests.support.box import approval, is_running
from tests.support.processes import reboot
from tests.support.puppet import COMPOSER
from tests.support.scripts import put_script
from tests.support.tasks import Tasks, at_gate
from tests.support.waiting import until


@pytest.fixture
def bot(session, tasks):
    tasks.start("bot")
    tasks.turn("bot", "true")
    return session.wait("bot", "ready")


def test_message_wakes_it_in_its_conversation_also_after_a_restart(session, tasks, bot):
    assert session.call("agent sleep", "bot")["lifecycle"] == "asleep" and not is_running(bot["pid"])
    session.stop()
    session.start()
    assert session.call("agent wait", "bot", "--until", "ready")["lifecycle"] == "asleep"
    assert session.refusal("agent delete", "bot").code == "conflict"
    assert session.call("agent resume", "--all") == [] and "❯" in session.read("bot")
    sent = [session.send("bot", text) for text in ("first", "second")]
    session.wait_for_delivery(sent[1], answer="Done.")
    assert tasks.prompts("shop")[1:] == ["first ", "second "]
    assert json.loads((session.home / "shop.arguments").read_text())[-2:] == ["--resume", "one"]


def test_keys_wake_it_and_none_is_lost(session, tasks, bot):
    terminal = session.attach()
    session.call("agent sleep", "bot")
    terminal.wait_for("a key or a message wakes it")
    terminal.press(*"Read the docs\r")
    until(lambda: tasks.prompts("shop")[-1] == "Read the docs", lambda: terminal.text)


def test_keys_do_not_answer_a_dialog_at_its_start(session, claude):
    session.call("agent sleep", "bot")
    session.call("agent input", "bot", "1\r")
    claude.wait_for_launch()
    claude.report("blocked")
    session.wait("bot", "action_required")
    session.call("agent input", "bot", "y")
    claude.wait_for(b"y")
    claude.say(COMPOSER)
    claude.report("idle")
    claude.wait_for(b"y1\r")


def test_pause_keeps_a_sleeping_agent_down(session, bot):
    session.call("agent sleep", "bot")
    assert session.call("agent pause", "bot")["lifecycle"] == "paused"
    assert session.send("bot", "hello")["reason"] == "paused"


def test_agent_that_cannot_wake_says_so(session, bot):
    session.call("agent sleep", "bot")
    (session.bin / "claude").unlink()
    message = session.send("bot", "hello")
    (item,) = until(lambda: session.inbox("problem"))
    assert item["title"] == "could not be woken" and "was not found" in item["body"]
    session.wait_for_delivery(message, reason="paused")


def test_only_an_agent_with_nothing_to_lose_falls_asleep(session, tasks):
    names = ("draft", "working", "job", "asked", "asking", "idle")
    for name in names:
        tasks.start(name)
    session.shell("sh")
    session.call("agent input", "draft", "half a thought")
    session.send("working", f"[[{at_gate('never')}]]", "--wait", "accepted")
    tasks.turn("job", "sleep 600 >/dev/null 2>&1 &")
    session.later("ask", "asked", "Well?")
    until(lambda: any("tauwatch reply" in each for each in tasks.prompts("shop")))
    tasks.turn("asking", "echo $TAUWATCH_TOKEN >~/token")
    session.call(*approval(), TAUWATCH_TOKEN=(session.home / "token").read_text().strip())
    for name, words in {
        "draft": "draft",
        "working": "busy",
        "job": "left a command",
        "sh": "Pause it",
    }.items():
        assert words in str(session.refusal("agent sleep", name))
    session.restart()
    assert "left a command" in str(session.refusal("agent sleep", "job"))
    session.call("config set", "agents.sleep_after", "100ms")
    for _ in range(2):  # by the second time, the others have been looked at too
        session.wait("idle", "asleep")
        tasks.turn("idle", "true")
    assert [each["name"] for each in session.call("agent list") if each["lifecycle"] != "live"] in (
        [],
        ["idle"],
    )


@pytest.mark.parametrize("how", ["paused", "exited", "rebooted"])
def test_last_screen_outlasts_the_session(session, how):
    script = r"""trap 'printf "\033[2J"; exit' TERM HUP; echo last words; read line"""
    session.call("agent spawn", "bot", "--provider", "command", "--", "sh", "-c", script)
    session.wait_for_text("bot", "last words")
    if how == "paused":
        session.call("agent pause", "bot")
    elif how == "exited":
        session.call("agent input", "bot", "\r")
        session.wait("bot", "exited")
    if how == "rebooted":
        reboot(session, "bot")
    else:
        session.restart()
    assert session.agent("bot")["lifecycle"] != "live" and "last words" in session.read("bot")
    session.attach().wait_for("last words", "resume")


def test_escape_only_wakes_it_and_keys_outlast_a_restart(session, claude):
    session.call("agent sleep", "bot")
    session.call("agent input", "bot", "\x1b")
    claude.wait_for_launch()
    session.call("agent input", "bot", "hello")
    session.restart()
    claude.say(COMPOSER)
    claude.report("idle")
    claude.wait_for(b"hello")


def test_cli_that_exits_as_it_wakes_is_paused_and_gets_no_old_keys(session, tasks, bot):
    session.call("agent sleep", "bot")
    put_script(session, "claude", "echo No conversation found; exit 1")
    session.call("agent input", "bot", "rm it\r")
    session.wait("bot", "paused")
    assert "No conversation found" in session.inbox("problem")[0]["body"]
    assert "rm it" in [each["body"].strip() for each in session.inbox("update")]
    Tasks(session)
    session.call("agent resume", "bot")
    tasks.turn("bot", "true")
    assert tasks.prompts("shop") == ["[[true]] "] * 2 and session.inbox("problem") == []


def test_crash_while_it_falls_asleep(session, tasks, bot):
    session.stop(signal.SIGKILL)
    session.query("UPDATE agents SET record = json_set(record, '$.sleeps', json('true'))")
    session.start()
    assert session.send("bot", "hello", "--wait", "answered")["answer"] == "Done."
    assert not is_running(bot["pid"])
