"""Resuming goes on where the agent was, and repeats nothing that was meant to happen once."""

import json
import re

import pytest

from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


def relaunch(box):
    box.wait("bot", "ready")
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    return box.wait("bot", "ready")


def command(box, text):
    box.send("bot", text, "--as-command", "--wait", "answered")


def wait_for_event(box, kind):
    until(lambda: box.query(f"SELECT 1 FROM events WHERE kind = '{kind}'"), lambda: box.read("bot"))


def model_in_use(cli, model):
    """The model that its next prompt goes to."""
    cli.ask("which model")
    if cli.name == "gemini":  # its requests have no model in their body
        return until(lambda: re.search(r"(gemini-\S+-(pro|flash))\s*\Z", cli.box.read("bot")))[1]
    return model.requests[-1].body["model"]


@pytest.mark.needs("a prompt argument")
def test_prompt_among_its_arguments_runs_once(box, model, cli):
    cli.spawn(args=[*cli.opening, "[[say opening]]"])
    until(lambda: box.inbox("completion"), lambda: box.read("bot"))
    relaunch(box)
    box.call("agent clear", "bot")
    cli.ask("[[say last]]")
    assert [each.prompt.strip() for each in model.requests] == ["[[say opening]]", "[[say last]]"]


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("claude", ["--worktree"]),
        ("codex", ["--worktree"]),
        ("codex", ["-C", "part"]),
        ("gemini", ["--worktree"]),
        ("qwen", ["--worktree"]),
    ],
)
def test_it_resumes_in_the_directory_that_its_arguments_took_it_to(box, model, install, name, args):
    cli = install(name)
    Repository.create(box).commit({"part/a.txt": "a"}, "first")
    if name == "gemini":
        cli.set(experimental={"worktrees": True})
    cli.ask_first = cli.allow_all
    cli.start(args=args)
    first = re.search(rf"{re.escape(str(box.home))}[\w./-]+", cli.ask(cli.run_unasked("pwd"))["answer"])[0]
    relaunch(box)
    assert f"{first}\n" in cli.ask(cli.run_unasked("pwd"))["answer"].replace("\\n", "\n") + "\n"
    assert first != str(box.project)


def test_claude_resumes_in_the_directory_and_the_branch_that_commands_took_it_to(box, model, install):
    cli = install("claude")
    (box.project / "part").mkdir()
    cli.ask_first = cli.allow_all
    cli.start()
    cli.ask("hello")
    before = box.agent("bot")["conversation_id"]
    command(box, "/branch")
    command(box, "/cd part")
    wait_for_event(box, "directory_changed")
    assert relaunch(box)["conversation_id"] != before
    assert "/part" in cli.ask("[[run pwd]]")["answer"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "qwen"])
def test_conversation_that_a_person_has_gone_back_to_is_the_one_resumed(box, model, install, name):
    cli = install(name)
    cli.start()
    cli.ask("the aardvark")
    first = box.agent("bot")["conversation_id"]
    command(box, cli.clear)
    cli.ask("the bison")
    cli.go_back_to(first)
    until(lambda: "aardvark" in (shown := box.read("bot")) and "bison" not in shown, lambda: box.read("bot"))
    assert relaunch(box)["conversation_id"] == first
    cli.ask("hello")
    seen = json.dumps(model.requests[-1].history)
    assert ("aardvark" in seen, "bison" in seen) == (True, False)


@pytest.mark.parametrize(
    ("name", "shown"),
    [("claude", "accept edits on"), ("gemini", "auto-accept edits"), ("qwen", "auto-accept edits")],
)
@pytest.mark.timeout(240)  # four launches
def test_permission_mode_that_a_person_has_switched_to_stays(box, install, name, shown):
    cli = install(name)
    cli.start()
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x1b[Z")
    wait_for_event(box, "mode_changed")
    relaunch(box)
    box.wait_for_text("bot", shown)
    box.call("agent clear", "bot")
    box.wait("bot", "ready")
    box.wait_for_text("bot", shown)
    box.call("agent set", "bot", f"args={' '.join(cli.ask_first)}")
    relaunch(box)
    assert shown not in box.read("bot")


def test_codex_that_a_person_has_reined_in_does_not_get_its_first_rights_back(box, install):
    cli = install("codex")
    cli.start(args=cli.allow_all)
    cli.ask("hello")
    box.send("bot", "/permissions", "--as-command")
    box.wait_for_text("bot", "4. Read Only")
    cli.press("4")
    cli.ask("hello again")
    relaunch(box)
    cli.ask("hello once more")
    relaunch(box)
    box.send("bot", "[[run touch made]]")
    box.wait("bot", "action_required")
    assert not (box.project / "made").exists()


@pytest.mark.parametrize(("args", "has_had_a_prompt"), [(["--yolo"], True), (["--yolo"], False), ([], True)])
def test_codex_stays_reined_in_after_a_clear(box, install, args, has_had_a_prompt):
    cli = install("codex")
    cli.start(args=args)
    if has_had_a_prompt:
        cli.ask("hello")
    box.send("bot", "/permissions", "--as-command")
    box.wait_for_text("bot", "4. Read Only")
    cli.press("4")
    cli.ask("hello again")
    wait_for_event(box, "mode_changed")
    box.call("agent clear", "bot")
    cli.ask("hello anew")
    relaunch(box)
    cli.ask("hello once more")
    rows = map(json.loads, max(box.home.glob(".codex/sessions/**/*.jsonl")).read_text().splitlines())
    turns = [row["payload"] for row in rows if row["type"] == "turn_context"]
    assert [turn["sandbox_policy"]["type"] for turn in turns] == ["read-only", "read-only"]


def test_claude_stays_in_plan_mode_in_a_new_directory(box, install):
    cli = install("claude")
    (box.project / "part").mkdir()
    cli.ask_first = ("--permission-mode", "acceptEdits")
    cli.start()
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x1b[Z")
    wait_for_event(box, "mode_changed")
    box.call("agent set", "bot", f"cwd={box.project / 'part'}")
    for _ in range(2):
        relaunch(box)
        box.wait_for_text("bot", "plan mode on")


def test_opencode_stays_in_plan_mode_after_a_clear(box, model, install):
    cli = install("opencode")
    cli.start()
    cli.press("\t")
    box.wait_for_text("bot", "Plan ·")
    cli.ask("hello")
    box.call("agent clear", "bot")
    cli.ask("hello anew")
    assert "Plan mode ACTIVE" in "".join(model.requests[-1].texts)


@pytest.mark.needs("a package")
@pytest.mark.timeout(240)  # four launches
def test_model_that_a_person_has_switched_to_stays_until_another_is_set(box, model, cli):
    cli.start(args=["--model", cli.first_model])
    first = model_in_use(cli, model)
    chosen = cli.switch_model()
    if cli.name == "opencode":  # it tells of a switch with the next prompt
        cli.ask("hello")
    wait_for_event(box, "model_changed")
    relaunch(box)
    assert chosen in model_in_use(cli, model)
    box.call("agent clear", "bot")
    assert chosen in model_in_use(cli, model)
    box.call("agent set", "bot", f"model={cli.first_model}")
    box.call("agent clear", "bot")
    assert model_in_use(cli, model) == first


def test_codex_keeps_a_model_that_was_chosen_before_its_first_prompt(box, model, install):
    cli = install("codex")
    cli.start("--model", "gpt-5")
    chosen = cli.switch_model()
    cli.ask("hello")
    wait_for_event(box, "model_changed")
    relaunch(box)
    assert model_in_use(cli, model) == chosen


@pytest.mark.needs("a package")
def test_nothing_counts_as_a_switch_unless_a_person_made_it(box, cli):
    cli.start("--model", cli.first_model)
    cli.ask("hello")
    relaunch(box)
    cli.ask("hello again")
    box.call("agent pause", "bot")
    assert not box.query("SELECT 1 FROM events WHERE kind IN ('model_changed', 'mode_changed')")


def test_gemini_keeps_a_model_that_was_chosen_in_its_dialog(box, model, install):
    cli = install("gemini")
    cli.start("--model", "gemini-2.5-pro")
    box.send("bot", "/model", "--as-command")
    box.wait_for_text("bot", "1. Auto")
    cli.press_until("1", lambda: box.query("SELECT 1 FROM events WHERE kind = 'model_changed'"))
    relaunch(box)
    box.wait_for_text("bot", "  Auto")


def test_geminis_fallback_at_a_limit_is_no_switch_and_keeps_the_conversation(box, model, install):
    cli = install("gemini")
    cli.start("--model", "pro")
    box.send("bot", "[[limit 900]] [[say one]]")
    box.wait_for_text("bot", "Switch to")
    model.resets.clear()
    cli.choose("Switch to")
    box.wait("bot", "ready")
    until(lambda: re.search(r"-flash\S*\s*\Z", box.read("bot")), lambda: box.read("bot"))
    relaunch(box)
    until(lambda: re.search(r"-pro\S*\s*\Z", box.read("bot")), lambda: box.read("bot"))


def test_claude_keeps_a_model_that_was_chosen_in_its_dialog(box, model, install):
    cli = install("claude")
    cli.start("--model", "haiku")
    box.send("bot", "/model", "--as-command")
    cli.choose("Default")
    wait_for_event(box, "model_changed")
    chosen = model_in_use(cli, model)
    relaunch(box)
    assert model_in_use(cli, model) == chosen
    assert "haiku" not in chosen


def test_cli_that_has_moved_to_another_folder_of_the_path_resumes(box, cli):
    cli.start()
    cli.ask("hello")
    box.stop()
    (moved := box.home / "new-node").mkdir()
    for name in (cli.name, "node"):
        if (box.bin / name).exists():
            (box.bin / name).rename(moved / name)
    box.environment["PATH"] = f"{moved}:{box.bin}"
    box.start().call("agent resume", "bot")
    assert cli.ask("[[say back]]")["answer"] == "back"
