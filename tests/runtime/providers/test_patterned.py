"""A provider from one TOML file, tried on Python's own interactive interpreter."""

import json
import signal
import sys

import pytest

from tests.support.puppet import Puppet, pasted
from tests.support.waiting import until

PYTHON = f"""\
program = {json.dumps(sys.executable)}
args = ["-q", "-i"]
resume_args = ["-c", "print('resumed')"]
ready = '^>>> $'
dialog = '\\[y/n\\] $'
"""


@pytest.fixture
def python(session):
    session.provider("python", PYTHON)
    session.call("agent spawn", "py", "--provider", "python")
    session.wait("py", "ready")


def test_messages_go_one_per_prompt_and_end_at_submitted(session, python):
    (session.project / "gate").touch()
    first = session.send("py", "import os; n = 0; any(iter(lambda: not os.path.exists('gate') or 0, None))")
    session.wait("py", "busy")
    later = [session.send("py", "n += 1") for _ in range(10)]
    assert {each["reason"] for each in later} == {"busy"}
    (session.project / "gate").unlink()
    session.send("py", "print('n is', n)", "--wait", "answered")
    assert "n is 10" in session.read("py")
    session.wait_for_delivery(first, delivery_state="submitted", reason="no_receipt_expected", answer=None)


def test_dialog_and_draft_hold_a_message(session, python):
    session.send("py", "answer = input('Delete it all? [y/n] ')")
    session.wait("py", "action_required")
    held = session.send("py", "print('you said', answer)")
    assert (held["reason"], len(session.inbox("action_needed"))) == ("action_required", 1)
    session.call("agent input", "py", "n\r")
    session.wait_for_text("py", "you said n")
    session.wait("py", "ready")

    session.call("agent input", "py", "6 *")
    held = session.send("py", "'x' * 3")
    assert (held["reason"], session.inbox()) == ("user_draft", [])
    session.call("agent input", "py", " 7\r")
    session.wait_for_text("py", "42\n>>> 'x' * 3\n'xxx'")


def test_text_that_would_act_as_keys_or_run_as_code_is_refused(session):
    session.provider("python", PYTHON)
    session.call("agent spawn", "py", "--provider", "python", "--env", "PYTHON_BASIC_REPL=1")  # no pastes
    session.wait("py", "ready")
    for text in ("input('Delete? [y/n] ')\ny", "'pri\tb'"):
        (refused,) = session.refusal("send", "py", text, "--wait", "accepted").result
        assert (refused["reason"], refused["retry_safe"]) == ("line_mode", True)
    assert session.refusal("ask", "py", "1 + 1").code == "bad_usage"


def test_resume_adds_its_arguments_and_needs_no_file(session, python):
    (session.tauwatch_home / "providers" / "python.toml").unlink()
    session.stop(signal.SIGKILL)
    session.start().wait("py", "ready")
    session.call("agent pause", "py")
    session.call("agent resume", "py")
    session.wait_for_text("py", "resumed")
    session.call("agent clear", "py")
    session.wait("py", "ready")
    assert "resumed" not in session.read("py")


def test_full_screen_program_gets_its_own_submit_key_once_it_shows_the_text(session):
    with Puppet(session.home / "tui") as tui:
        patterns = "look_at = 'screen'\nready = 'Ask me'\nbusy = 'Thinking'\nsubmit_key = \"\\u0013\""
        session.provider("tui", f"program = '{tui.program}'\n{patterns}\nassistant = true")
        session.call("agent spawn", "bot", "--provider", "tui", "--prompt", "/etc is full")
        behind = session.send("bot", "next")
        tui.say("Ask me")
        tui.wait_for(typed := pasted("Task: /etc is full ")[:-1])
        session.call("agent input", "bot", "\x1b[I")
        tui.say("\r\x1b[KTask")
        tui.wait_for(typed := typed + b"\x13\x1b[I")
        tui.say("\r\x1b[KAsk me\r\nThinking")
        until(lambda: session.call("agent explain", "bot")["evidence"]["pattern"] == "busy")
        session.wait_for_delivery(behind, delivery_state="queued", reason="busy")
        tui.say("\r\x1b[K")
        tui.wait_for(typed + pasted("next ")[:-1])


def test_file_as_windows_saves_it_works(session):
    session.provider("python", "\ufeff# café\r\n" + PYTHON.replace("\n", "\r\n"))
    session.call("agent spawn", "py", "--provider", "python")
    assert session.wait("py", "ready")["input"]["ready_evidence"] == "screen:idle"


def test_fault_in_a_file_is_named_and_starts_nothing(session):
    faults = {
        "program = 'cat'": "ready",
        "program = 'cat'\nready = '('": "ready is not a regular expression",
        "program = 'cat'\nready = '>'\nbussy = 'x'": "bussy",
        "program = 'cat'\nready = '>'\nsubmit_key = 'enter'": "submit_key",
        "program = 'cat'\nready = >": "line 2",
        "#" * 70_000: "64 KiB",
    }
    for text, cause in faults.items():
        session.provider("bad", text)
        failure = session.refusal("agent spawn", "x", "--provider", "bad")
        assert (failure.exit_code, "bad.toml" in failure.message, cause in failure.message) == (2, True, True)
    assert session.refusal("agent spawn", "x", "--provider", "../config").code == "not_found"
    assert session.call("agent list") == []


@pytest.mark.parametrize(("prompt", "pattern"), [("cafe\u0301>", "café>"), ("café>", "cafe\u0301>")])
def test_pattern_matches_however_its_accents_are_composed(session, prompt, pattern):
    session.provider(
        "cafe", f"""program = "sh"\nargs = ["-c", "printf '{prompt}'; cat"]\nready = '^{pattern}$'"""
    )
    session.call("agent spawn", "bot", "--provider", "cafe")
    assert session.wait("bot", "ready")["lifecycle"] == "live"


def test_line_editor_gets_its_enter_once_it_has_drawn_the_paste(session):
    with Puppet(session.home / "editor") as editor:
        session.provider("editor", f"program = {json.dumps(str(editor.program))}\nready = '^> $'")
        session.call("agent spawn", "bot", "--provider", "editor")
        editor.wait_for_launch()
        editor.say("\x1b[?2004h> ")
        session.wait("bot", "ready")
        session.send("bot", "hello")
        editor.wait_for(pasted("hello").removesuffix(b"\r"))
        editor.say("hello")
        editor.wait_for(pasted("hello"))


@pytest.mark.parametrize(
    ("ready", "is_too_slow"),
    [(r"^(\w+\s?)+> $", False), (r"^(\w|\w\w|\s)+> $", True), (r"((a{999}){999}){999}", True)],
)
def test_pattern_that_backtracks_leaves_only_its_agent_unknown(session, ready, is_too_slow):
    sentence = "The quick brown fox jumps over the lazy dog and then runs far away.> "
    script = f"printf '{sentence}'; read _; printf 'ok> '; read _"
    session.provider("slow", f"program = 'sh'\nargs = ['-c', {json.dumps(script)}]\nready = '{ready}'")
    session.call("agent spawn", "slow", "--provider", "slow")
    session.wait_for_text("slow", "far away")
    assert session.shell("sh")
    assert session.agent("slow")["input"]["state"] in ("unknown", "booting")
    if is_too_slow:
        assert "ready takes too long" in str(session.call("agent explain", "slow"))
    if "{" not in ready:
        session.call("agent input", "slow", "\r")
        session.wait("slow", "ready")
