"""Set-ups and habits that have tripped up other tools which drive these CLIs."""

import json

import pytest

from tests.providers.test_relaunch import command, relaunch
from tests.support.waiting import until

pytestmark = pytest.mark.providers
YOLO = "--dangerously-bypass-approvals-and-sandbox"


def codex_rights(box):
    """The sandbox and the approval policy of its last turn."""
    (path,) = box.home.glob(".codex/sessions/*/*/*/*.jsonl")
    rows = map(json.loads, path.read_text().splitlines())
    *_, last = (row["payload"] for row in rows if row["type"] == "turn_context")
    return last["sandbox_policy"]["type"], last["approval_policy"]


def test_stashed_draft_is_a_persons_text_before_and_after_it_comes_back(box, model, install):
    cli = install("claude")
    box.configure('[delivery]\nheld_alert = "1s"\n')
    cli.start()
    cli.press("my words")
    box.wait_for_text("bot", "my words")
    cli.press("\x13")
    box.wait_for_text("bot", "stashed")
    message = box.send("bot", "[[say next]]")
    assert until(lambda: box.inbox("action_needed"))[0]["choices"] == []
    cli.press("[[say own]]")
    box.wait_for_text("bot", "say own")
    cli.submit()
    until(lambda: box.inbox("completion"))
    box.wait_for_text("bot", "my words")
    assert until(lambda: box.inbox("action_needed"))[0]["choices"] == []
    cli.press("\x03")
    assert box.wait_for_delivery(message, delivery_phase="finished")["answer"] == "next"
    assert [each.prompt for each in model.requests] == ["[[say own]]", "[[say next]]"]


def test_name_that_fills_the_border_of_the_prompt_box_holds_nothing(box, install):
    cli = install("claude")
    cli.start("--env=TERM=linux")
    command(box, "/rename " + "long name " * 14)
    assert cli.ask("[[say one]]")["answer"] == "one"


def test_claude_does_not_go_back_to_the_bypass_that_a_wrapper_asks_for(box, install):
    cli = install("claude")
    cli.wrap('exec REAL --dangerously-skip-permissions "$@"')
    cli.set(skipDangerousModePermissionPrompt=True)
    cli.start("--env=IS_SANDBOX=1")  # or it refuses the flag to root
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x1b[Z")
    until(lambda: box.query("SELECT 1 FROM events WHERE kind = 'mode_changed'"), lambda: box.read("bot"))
    relaunch(box)
    box.wait_for_text("bot", "auto mode on")
    assert "cannot bypass" in box.inbox("update")[0]["body"]


@pytest.mark.parametrize("way", ["wrapper", "-c"])
def test_codex_stays_reined_in_however_it_got_its_first_rights(box, install, way):
    cli = install("codex")
    if way == "wrapper":
        cli.wrap(f'exec REAL {YOLO} "$@"')
    overrides = ["-c", 'sandbox_mode="danger-full-access"', "-c", 'approval_policy="never"']
    cli.start(args=overrides if way == "-c" else [])
    cli.ask("hello")
    box.send("bot", "/permissions", "--as-command")
    box.wait_for_text("bot", "4. Read Only")
    cli.press("4")
    cli.ask("hello again")
    relaunch(box)
    cli.ask("once more")
    assert codex_rights(box) == ("read-only", "on-request")


@pytest.mark.parametrize(("args", "sandbox"), [(["-s", "read-only"], "read-only"), ([], "workspace-write")])
def test_codex_loses_the_rights_that_are_taken_out_of_its_arguments(box, install, args, sandbox):
    cli = install("codex")
    box.configure(f'[providers.codex]\nargs = ["{YOLO}"]\n')
    cli.start()
    cli.ask("hello")
    box.configure(f"[providers.codex]\nargs = {json.dumps(args)}\n")
    for _ in range(2):
        relaunch(box)
        cli.ask("hello again")
        assert codex_rights(box) == (sandbox, "on-request")


def test_codex_starts_with_the_model_that_a_wrapper_names_and_says_so(box, model, install):
    cli = install("codex")
    cli.wrap('exec REAL --no-daemon --model first "$@"')
    cli.start("--model", "second")
    cli.ask("hello")
    assert model.requests[-1].body["model"] == "first"
    assert "does not run on second" in box.inbox("update")[0]["body"]


def test_gemini_stays_reined_in_under_a_wrapper_that_allows_everything(box, install):
    cli = install("gemini")
    cli.ask_first = ()
    cli.wrap('exec REAL --yolo "$@"')
    cli.start()
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x19")
    until(lambda: box.query("SELECT 1 FROM events WHERE kind = 'mode_changed'"), lambda: box.read("bot"))
    relaunch(box)
    box.send("bot", "[[run touch made]]")
    box.wait("bot", "action_required")
    assert not (box.project / "made").exists()


def test_message_waits_while_a_person_writes_in_an_editor_with_its_own_window(box, model, install):
    cli = install("gemini")
    box.configure('[delivery]\nheld_alert = "2s"\n')
    (editor := box.bin / "gvim").write_text(
        "#!/bin/sh\ntouch ~/opened; until [ -e ~/saved ]; do sleep 0.1; done\n"
        'for file; do :; done; printf "my words" >"$file"\n'
    )
    editor.chmod(0o755)
    cli.start("--env=EDITOR=gvim")
    cli.press("\x07")
    until((box.home / "opened").exists)
    message = box.send("bot", "[[say next]]")
    assert until(lambda: box.inbox("action_needed"), box.inbox)[0]["choices"] == []
    (box.home / "saved").touch()
    box.wait_for_text("bot", "my words")
    box.wait_for_delivery(message, reason="user_draft")
    cli.press("\x03")
    assert box.wait_for_delivery(message, delivery_phase="finished")["answer"] == "next"
    assert [each.prompt.strip() for each in model.requests] == ["[[say next]]"]
