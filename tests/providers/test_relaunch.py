"""Resuming goes on where the agent was, and repeats nothing that was meant to happen once."""

import json
import re

import pytest

from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers
OPENING = {"claude": [], "codex": [], "gemini": ["-i"], "opencode": ["--prompt"]}


def relaunch(box):
    box.wait("bot", "ready")
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    return box.wait("bot", "ready")


def command(box, text):
    box.send("bot", text, "--as-command", "--wait", "answered")


def test_prompt_among_its_arguments_runs_once(box, model, cli):
    cli.spawn(args=[*OPENING[cli.name], "[[say opening]]"])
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
    until(lambda: box.query("SELECT 1 FROM events WHERE kind = 'directory_changed'"), lambda: box.read("bot"))
    assert relaunch(box)["conversation_id"] != before
    assert "/part" in cli.ask("[[run pwd]]")["answer"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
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


@pytest.mark.parametrize(("name", "shown"), [("claude", "accept edits on"), ("gemini", "auto-accept edits")])
def test_permission_mode_that_a_person_has_switched_to_stays(box, install, name, shown):
    cli = install(name)
    cli.start()
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x1b[Z")
    until(lambda: box.query("SELECT 1 FROM events WHERE kind = 'mode_changed'"), lambda: box.read("bot"))
    relaunch(box)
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
    box.send("bot", "[[run touch made]]")
    box.wait("bot", "action_required")
    assert not (box.project / "made").exists()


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
