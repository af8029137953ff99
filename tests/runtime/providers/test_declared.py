"""What a provider's file can declare beside patterns, tried on scripted programs."""

import json
import os
import signal
import subprocess
import time

import pytest

from tauwatch.runtime.providers.declared.requests import Recogniser, dialog_text
from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tests.support.puppet import Puppet
from tests.support.scripts import put_script
from tests.support.waiting import until

HOOKS = """
assistant = true
resume_args = ["--resume={{conversation}}"]
look_at = "screen"
ready = '^> ?$'
dialog = '^(?P<request>Run .*) \\[y/n\\]'
allow_key = "y"
deny_key = "n"
events = [
  { when.hook_event_name = "Begin", conversation = "session_id", prompt = "turn.parts" },
  { when.hook_event_name = "Ask", tool = "tool", input = "line", shows = "Run * {{line}}?" },
  { when = { hook_event_name = "End", ok = true }, answer = "said.0", state = "done" },
  { when.hook_event_name = "End", answer = "why", state = "error" },
]
"""
LOG = """
assistant = true
ready = '^> $'
log = "~/logs/*/{{conversation}}.jsonl"
events = [
  { when.hook_event_name = "Open", conversation = "session_id" },
  { when.role = "user", prompt = "text" },
  { when.role = "model", answer = "text", state = "done" },
]
"""
CLEAR = "\x1b[2J\x1b[H"
PROMPT = f"{CLEAR}> "
AWKWARD = "say \"hi\" 'there' \\ $(touch ran) `touch ran` {{hook}}\n日本語"


@pytest.fixture
def program(session):
    with Puppet(session.home / "puppet") as puppet:
        yield puppet


def start(session, program, text, *options):
    session.provider("mine", f"program = {json.dumps(str(program.program))}\n{text}")
    session.call("agent spawn", "bot", "--provider", "mine", *options)
    program.wait_for_launch()
    program.say(PROMPT)


def take(program, number):
    """Draw a message, as a prompt box does, and return it once its Enter has come."""
    until(lambda: program.received.count(b"\x1b[201~") == number, lambda: program.received)
    program.say("pasted")
    return program.prompt(number)


def relaunch(session, program):
    session.call("agent pause", "bot")
    session.call("agent resume", "bot")
    program.wait_for_launch()


def test_status_reports_give_receipts_and_answers(session, program):
    start(session, program, "osc7501 = true")
    first, second = session.send("bot", "one"), session.send("bot", "two")
    assert first["reason"] == "booting"
    program.report("idle")
    assert take(program, 1) == "one"
    program.take_turn("the first")
    session.wait_for_delivery(first, delivery_state="provider_accepted", answer="the first")
    assert take(program, 2) == "two"
    program.report("working")
    program.report("blocked", "Go on?")
    session.wait("bot", "action_required")
    program.report("error", "it broke")
    session.wait_for_delivery(second, reason="turn_failed")


def test_hooks_give_the_prompt_and_the_answer_beside_status_reports(session, program):
    events = "[{ when.hook_event_name = 'A', prompt = 'in' }, { when.hook_event_name = 'B', answer = 'out' }]"
    start(session, program, f"osc7501 = true\nassistant = true\nevents = {events}")
    program.report("idle")
    delivery = session.send("bot", "one")
    prompt = take(program, 1)
    program.report("working")
    session.wait_for_delivery(delivery, delivery_phase="awaiting_receipt")
    program.hook("A", **{"in": prompt})
    program.hook("B", out="in full")
    program.report("done", "in short")
    session.wait_for_delivery(delivery, delivery_state="provider_accepted", answer="in full")


def test_hooks_alone_give_receipt_answer_failure_and_conversation(session, program):
    start(session, program, HOOKS)
    first, second = session.send("bot", "one\ttwo"), session.send("bot", "next")
    take(program, 1)
    program.hook("Begin", turn={"parts": [{"text": "one    "}, {"image": 1}, "two"]})
    session.wait_for_delivery(first, delivery_state="provider_accepted")
    program.hook("Begin", session_id="of-a-nested-copy", turn={"parts": "other"})
    session.stop(signal.SIGKILL)
    program.hook("End", ok=True, said=["all done"])
    program.say(PROMPT)
    session.start().wait_for_delivery(first, answer="all done")

    program.hook("Begin", session_id="--evil", turn={"parts": take(program, 2)})
    program.hook("End", ok=False, why="no credit")
    session.wait_for_delivery(second, reason="turn_failed")
    assert "no credit" in session.inbox("problem")[0]["body"]
    relaunch(session, program)
    assert program.arguments == ["--resume=conversation-1"]


def test_permission_is_answered_only_while_its_own_dialog_shows(session, program):
    start(session, program, HOOKS)
    session.wait("bot", "ready")
    program.hook("Begin", turn={"parts": "typed by a person"})
    program.hook("Ask", tool="shell", line="rm *")
    program.say(f"{CLEAR}Run in shop: rm everything? [y/n]")
    (item,) = until(lambda: [each for each in session.inbox("action_needed") if "rm *" in each["title"]])
    assert item["choices"] == []
    program.say(f"{CLEAR}Run in shop: rm *? [y/n]")
    (item,) = until(lambda: [each for each in session.inbox() if each["choices"]], session.inbox)
    session.call("inbox resolve", item["id"], "deny")
    program.wait_for(b"n")


def test_request_that_lacks_the_fields_of_shows_fits_no_dialog():
    dialog = ScreenDialog("", dialog_text("Run in shop: rm everything?"))
    assert Recogniser({"line": "rm everything"}, "Run * {{line}}?", lambda: True)(dialog)
    assert not Recogniser({"path": "notes"}, "Run * {{line}}?", lambda: True)(dialog)


def test_command_that_shows_no_result_is_waited_out(session, program):
    start(session, program, f"draft = '^> pasted'\n{HOOKS}")
    session.wait("bot", "ready")
    began = time.monotonic()
    session.send("bot", "/new", "--as-command")
    session.send("bot", "next")
    take(program, 1)
    program.say(PROMPT)
    assert take(program, 2).strip() == "next"
    assert time.monotonic() - began > 4


def test_log_is_read_from_where_a_conversation_stood(session, program):
    def record(path, *turns):
        with path.open("a") as file:
            for prompt, answer in turns:
                print(json.dumps({"role": "user", "text": prompt}), "not JSON", sep="\n", file=file)
                print(json.dumps({"role": "model", "text": answer}), file=file)

    (logs := session.home / "logs" / "shop").mkdir(parents=True)
    record(logs / "old.jsonl", ("earlier", "stale"))
    start(session, program, LOG)
    first, second = session.send("bot", "one"), session.send("bot", "two")
    record(logs / "new.jsonl", (take(program, 1), "first"))
    program.hook("Open", session_id="new")  # late, as on a busy machine
    program.say(PROMPT)
    session.wait_for_delivery(first, answer="first")
    prompt = take(program, 2)
    program.hook("Open", session_id="old")
    until(lambda: session.agent("bot")["conversation_id"] == "old")
    record(logs / "old.jsonl", (prompt, "second"))
    session.wait_for_delivery(second, answer="second")
    assert session.query("SELECT count(*) FROM events WHERE kind = 'turn_ended'") == [(2,)]


def test_each_launch_may_log_to_a_new_file_and_be_quick_about_it(session):
    put_script(
        session,
        "quick",
        r"""while printf '> '; read -r line; do
            printf '{"asked": "%s"}\n{"said": "half \\ud83d"}\n' "$line" >>"$1/run-$$.jsonl"
        done""",
    )
    events = "[{ when.asked = 'one', prompt = 'asked' }, { when = {}, answer = 'said', state = 'done' }]"
    text = "program = 'quick'\nargs = ['{{folder}}']\nready = '^> $'\nlog = '{{folder}}/run-*.jsonl'"
    session.provider("mine", f"{text}\nevents = {events}")
    session.call("agent spawn", "bot", "--provider", "mine")
    for _ in range(3):
        delivery = session.wait_for_delivery(session.send("bot", "one"), delivery_phase="finished")
        assert (delivery["delivery_state"], delivery["answer"]) == ("provider_accepted", "half \ufffd")
        session.call("agent pause", "bot")
        session.call("agent resume", "bot")


def test_files_and_variables_reach_the_launch_with_awkward_text_as_text(session, program):
    text = """
    ready = '^> $'
    args = ["{{folder}}/a/b.json"]
    variables = { PLAIN = "{{instructions}}", QUOTED = '"{{instructions:json}}"', SCRIPT = "{{folder}}/run" }
    files."a/b.json".words = ["{{instructions}}"]
    files.run = "#!/bin/sh\\nprintf %s {{instructions:shell}}"
    """
    start(session, program, text, "--instructions", AWKWARD)
    given = program.environment
    with open(program.arguments[0]) as file:
        assert json.load(file) == {"words": [given["PLAIN"]]}
    assert AWKWARD in given["PLAIN"] == json.loads(given["QUOTED"])
    assert subprocess.check_output(given["SCRIPT"], cwd=session.project, text=True) == given["PLAIN"]
    assert not (session.project / "ran").exists()


def test_home_is_links_to_the_users_with_files_merged_and_theirs_untouched(session, program):
    theirs = {"key": "secret", "sub/s.json": '{"hooks": ["mine"], "a": 1}', "rc": "mine", "saved": "old"}
    (users := session.home / ".mine" / "sub").mkdir(parents=True)
    for name, content in theirs.items():
        (users.parent / name).write_text(content)
        os.utime(users.parent / name, (1, 1))
    text = "ready = '>'\nhome = { variable = 'MINE', default = '~/.mine' }\n"
    start(session, program, text)  # so that all are links, when the file comes to name some of them
    ours = session.home / program.environment["MINE"]
    (ours / "saved").unlink()
    (ours / "saved").write_text("by the program")
    path = session.tauwatch_home / "providers" / "mine.toml"
    path.write_text(path.read_text() + "files = { 'sub/s.json' = { hooks = ['added'] }, rc = 'added' }")
    relaunch(session, program)
    assert (ours / "key").readlink() == users.parent / "key"
    assert json.loads((ours / "sub/s.json").read_text()) == {"hooks": ["mine", "added"], "a": 1}
    assert [(ours / name).read_text() for name in ("rc", "saved")] == ["mine\nadded", "by the program"]

    session.call("agent pause", "bot")
    (users / "s.json").write_text("{")
    assert "s.json is not JSON" in session.refusal("agent resume", "bot").message
    (users / "s.json").write_text(theirs["sub/s.json"])
    session.call("agent delete", "bot")
    until(lambda: not ours.exists())
    left = (path for path in users.parent.rglob("*") if path.is_file())
    assert {str(path.relative_to(users.parent)): path.read_text() for path in left} == theirs


def test_marks_are_plain_text_in_a_file_of_patterns_alone(session, program):
    start(session, program, "ready = '>'\nargs = ['{{folder}}', '{{other}}']")
    assert program.arguments == ["{{folder}}", "{{other}}"]


def test_work_at_a_limit_goes_to_a_built_in_cli(session, program):
    put_script(session, "pi", "touch ~/started; exec cat")
    start(session, program, HOOKS)
    session.send("bot", "one")
    program.hook("Begin", turn={"parts": take(program, 1)})
    program.hook("End", why="You have reached your usage limit")
    (item,) = until(lambda: [each for each in session.inbox() if "continue with pi" in each["choices"]])
    session.call("inbox resolve", item["id"], "continue with pi")
    until((session.home / "started").exists)
    assert "pattern" not in session.call("agent explain", "bot")["evidence"]
