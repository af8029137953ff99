"""What a session that starts after a crash makes of what happened without it."""

import os
import signal

import psutil
import pytest

from tests.support.box import TAUWATCH, is_running
from tests.support.limits import lengthen
from tests.support.puppet import COMPOSER, pasted
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.faults
_WAITS_BEFORE_LISTENING = """
import os, sys, time
def wait(event, arguments):
    if event == "socket.bind" and "session.sock" in arguments[1]:
        open(mark := os.path.expanduser("~/is-starting"), "w").close()
        while os.path.exists(mark):
            time.sleep(0.01)
sys.addaudithook(wait)
"""


def completions(box):
    return [item["body"] for item in box.call("inbox list", "--all", "--kind", "completion")]


def test_screen_scrollback_and_modes_come_back_and_no_old_query_is_answered(session):
    bot = session.puppet()
    bot.say("".join(f"line {number}\r\n" for number in range(100)) + "\x1b[?1h\x1b[>1u\x1b[c")
    bot.wait_for(b"\x1b[?62;22;52c")
    for gap in ("first gap", "second gap"):
        session.stop(signal.SIGKILL)
        bot.say(f"\x1b[6n{gap}\r\n")
        bot.flush()
        session.start().wait_for_text("bot", gap)
    rows = session.call("agent read", "bot", "--scrollback")["text"].strip().split("\n")
    assert rows == [*(f"line {number}" for number in range(100)), "first gap", "second gap"]
    terminal = session.attach()
    terminal.until(
        lambda: (
            (terminal.screen.input_modes.application_cursor, terminal.screen.input_modes.kitty_flags)
            == (True, 1)
        )
    )
    assert (session.agent("bot")["input"]["state"], bot.received) == ("ready", b"\x1b[?62;22;52c")


def test_output_beyond_the_ring_in_one_gap_survives_the_next_crash_too(session):
    session.shell("sh")
    session.send("sh", "mkfifo gate; cat gate; seq 250000; touch printed")
    session.wait("sh", "busy")
    until((session.project / "gate").exists)
    session.stop(signal.SIGKILL)
    (session.project / "gate").write_text("")
    until((session.project / "printed").exists)
    session.start().wait("sh", "ready")
    before = session.call("agent read", "sh", "--scrollback")["text"]
    session.stop(signal.SIGKILL)
    assert session.start().call("agent read", "sh", "--scrollback")["text"] == before
    assert "249999\n250000\n$" in before


def test_shell_that_is_running_a_command_is_still_busy(session):
    session.shell("sh")
    session.send("sh", "sleep 300")
    before = session.wait("sh", "busy")["input"]
    until(lambda: psutil.Process(session.agent("sh")["pid"]).children())
    session.stop(signal.SIGKILL)
    assert session.start().agent("sh")["input"] == before


def test_whole_turn_in_the_gap_gives_its_receipt_and_one_completion(session):
    bot = session.puppet()
    delivery = session.send("bot", "go")
    session.wait_for_delivery(delivery, delivery_state="submitted")
    session.stop(signal.SIGKILL)
    bot.take_turn("the answer")
    bot.flush()
    for _ in range(2):
        session.start().wait_for_delivery(delivery, delivery_state="provider_accepted", answer="the answer")
        assert (completions(session), session.inbox("problem")) == (["the answer"], [])
        session.stop(signal.SIGKILL)
    assert session.start().wait("bot", "ready") and bot.received == pasted("go")


@pytest.mark.parametrize("crash_at", range(5))
def test_hooks_from_the_gap_are_applied_once(session, claude, crash_at):
    delivery = session.send("bot", "go")
    claude.wait_for(pasted("go "))
    steps = [
        lambda: claude.report("working"),
        lambda: claude.hook("UserPromptSubmit", prompt="go"),
        lambda: claude.hook("PreToolUse", tool_name="Read"),
        lambda: claude.hook("Stop", last_assistant_message="the answer"),
        lambda: claude.report("done"),
    ]
    for number, step in enumerate(steps):
        if number == crash_at:
            session.stop(signal.SIGKILL)
        step()
        claude.flush()
    session.start().wait_for_delivery(delivery, answer="the answer")
    session.stop(signal.SIGKILL)
    events = [
        event["event"]
        for event in session.start().call("agent watch", "bot")["events"]
        if event["kind"] == "transcript"
    ]
    assert (events, completions(session)) == (["prompt", "tool", "turn_end"], ["the answer"])
    until(lambda: not list(session.session_directory.glob("hooks/*/*")))


def test_hook_that_gave_up_on_a_stopped_session_still_counts(session, claude):
    delivery = session.send("bot", "go")
    claude.wait_for(pasted("go "))
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt="go")
    os.kill(session.pid, signal.SIGSTOP)
    claude.hook("Stop", last_assistant_message="the answer")
    claude.report("done")
    claude.flush()
    os.kill(session.pid, signal.SIGCONT)
    session.wait_for_delivery(delivery, answer="the answer")


def test_dialog_that_opens_in_the_gap_is_in_the_inbox(session, claude):
    claude.report("working")
    session.wait("bot", "busy")
    session.stop(signal.SIGKILL)
    claude.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "touch x"})
    claude.report("blocked")
    session.start().wait("bot", "action_required")
    assert ["touch x" in item["title"] for item in session.inbox()] == [True]


def test_message_of_which_nothing_was_typed_goes_after_the_crash(session, claude):
    claude.report("working")
    session.wait("bot", "busy")
    message = session.send("bot", "x" * 2**20)  # so long that it first goes to a file
    file = session.session_directory / "agents" / session.agent("bot")["id"] / "messages"
    os.mkfifo(file := file / f"{message['message_id']}.txt")
    claude.report("done")
    with open(file):  # which returns once the session has begun to write there
        session.stop(signal.SIGKILL)
    file.unlink()
    session.start()
    assert str(file) in claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt=claude.prompt(1))
    session.wait_for_delivery(message, delivery_state="provider_accepted")
    assert not session.inbox("problem")


def test_hook_that_comes_while_the_next_session_starts_is_not_left_waiting(session, claude):
    message = session.send("bot", "hello")
    claude.prompt(1)
    session.stop(signal.SIGKILL)
    (session.home / "sitecustomize.py").write_text(_WAITS_BEFORE_LISTENING)
    lengthen(session, "runtime.delivery.mailbox._INHERITED_WAIT", 600)
    starting = session.run_later("session", "start")
    until((session.home / "is-starting").exists)
    claude.hook("UserPromptSubmit", prompt="hello")
    (session.home / "is-starting").unlink()
    starting.result()
    session.wait_for_delivery(message, delivery_state="provider_accepted")


def test_paste_that_was_cut_is_closed_and_never_joined_to_the_next_message(box):
    bot = box.start().puppet()
    os.kill(pid := box.agent("bot")["pid"], signal.SIGSTOP)
    cut, waiting = box.send("bot", "x" * 2**20), box.send("bot", "next")
    box.wait("bot", "busy")
    box.stop(signal.SIGKILL)
    box.configure('[delivery]\nreceipt_timeout = "2s"')  # only now, or it might run out before the kill
    os.kill(pid, signal.SIGCONT)
    box.start().wait_for_delivery(cut, delivery_state="failed", reason="session_stopped", retry_safe=False)
    box.wait_for_delivery(waiting, reason="user_draft")
    until(lambda: bot.received.endswith(b"x\x1b[201~"))
    box.call("agent input", "bot", "\x15")
    until(lambda: bot.received.endswith(b"x\x1b[201~\x15" + pasted("next")))


def test_agent_that_exits_in_the_gap_keeps_its_status_and_last_words(session):
    os.mkfifo(session.project / "gate")
    pid = session.call("agent spawn", "bot", "--provider", "command", "--", "sh", "-c", "cat gate; exit 7")[
        "pid"
    ]
    session.stop(signal.SIGKILL)
    (session.project / "gate").write_text("last words")
    until(lambda: not is_running(pid))
    assert session.start().agent("bot")["exit_code"] == 7
    assert (session.read("bot").strip(), session.inbox()[0]["title"]) == (
        "last words",
        "exited with status 7",
    )


@pytest.mark.parametrize("mishap", ["crash", "restart", ":session restart"])
def test_attached_client_comes_back_where_it_was(session, mishap):
    first, second = session.puppet("first"), session.puppet("second")
    second.say(COMPOSER + "its screen")
    terminal = session.attach(cwd=session.home)
    terminal.press(PREFIX, "l", PREFIX, "m", "half a thought")
    terminal.wait_for("half a thought")
    terminal.press(ESCAPE)
    terminal.wait_until_gone("half a thought")
    before = session.pid
    {"crash": lambda: session.stop(signal.SIGKILL), "restart": session.restart}.get(
        mishap, lambda: terminal.command(mishap)
    )()
    terminal.wait_for("Reconnected.", "@second", "its screen")
    terminal.press("k", PREFIX, "m")
    terminal.wait_for("half a thought")
    ((listed),) = session.call("session list")
    assert (first.received, second.received, listed["project_root"]) == (b"", b"k", str(session.project))
    assert not is_running(before)


def test_client_gives_up_on_a_session_that_keeps_dying_and_gives_the_terminal_back(session):
    lengthen(session, "clients.attach._CRASHES_WITHIN", 3600)
    session.puppet().say("\x1b[>1u\x1b[?1h\x1b[?1003h\x1b[?1004h")
    terminal = session.terminal("sh", "-c", f"stty -g; {TAUWATCH}; echo status $?; stty -g; cat")
    blank = terminal.look(lambda screen: type(screen.input_modes)())
    while terminal.until(
        lambda: "status" in terminal.text or terminal.screen.input_modes.mouse_tracking == 1003
    ):
        if "status" in terminal.text:
            break
        count = terminal.output.count(b"\x1b[?1049l")
        session.start().stop(signal.SIGKILL)
        terminal.until(lambda count=count: terminal.output.count(b"\x1b[?1049l") > count)
    terminal.wait_for("keeps ending", "status 1")
    terminal.until(lambda: terminal.text.count(terminal.rows[0]) == 2)
    assert (terminal.screen.input_modes, terminal.screen.alternate) == (blank, False)
    session.start()


@pytest.mark.parametrize(
    ("line", "question"), [("echo first \\\r", "> "), ("read -p 'Delete it? ' answer\r", "it? ")]
)
def test_question_in_a_shell_is_not_taken_for_its_prompt(session, line, question):
    session.shell("sh")
    session.call("agent input", "sh", line)
    until(lambda: session.read("sh").strip().endswith(question.strip()))
    session.attach(size=(60, 20)).hang_up()  # a resize, and so a checkpoint
    held = session.send("sh", "echo second")
    assert session.restart().agent("sh")["input"]["state"] != "ready"
    session.call("agent input", "sh", "\r")
    session.wait_for_delivery(held, delivery_phase="finished")
    assert "$ echo second\nsecond" in session.read("sh")


def test_each_of_two_turns_in_the_gap_keeps_its_own_answer(session, claude):
    delivery = session.send("bot", "go")
    claude.wait_for(pasted("go "))
    session.stop(signal.SIGKILL)
    for prompt, answer in (("go", "the answer"), ("<task-notification>", "more")):
        claude.report("working")
        claude.hook("UserPromptSubmit", prompt=prompt)
        claude.hook("Stop", last_assistant_message=answer)
        claude.report("done")
    claude.flush()
    session.start().wait_for_delivery(delivery, answer="the answer")
    until(lambda: sorted(completions(session)) == ["more", "the answer"])


@pytest.mark.parametrize("whose", ["a message that has timed out", "a person's"])
def test_any_paste_that_is_cut_is_closed(box, whose):
    box.configure('[delivery]\nreceipt_timeout = "1s"')
    bot = box.start().puppet()
    os.kill(pid := box.agent("bot")["pid"], signal.SIGSTOP)
    if whose == "a person's":
        box.call("agent input", "bot", pasted("x" * 2**17).decode())
    else:
        box.wait_for_delivery(box.send("bot", "x" * 2**17), reason="no_receipt")
    box.stop(signal.SIGKILL)
    os.kill(pid, signal.SIGCONT)
    waiting = box.start().send("bot", "next")
    until(lambda: bot.received.endswith(b"x\x1b[201~"))
    bot.report("idle")
    box.wait_for_delivery(waiting, reason="user_draft")
