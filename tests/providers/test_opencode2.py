"""What is particular to OpenCode 2: its private server, its settings, and its plugin."""

import json
import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest

import tauwatch
from tests.providers import test_opencode as version_1
from tests.providers.clis import DRIVERS
from tests.providers.test_opencode import last_request, titles
from tests.providers.test_permissions import request_for
from tests.support.box import is_running
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.fixture
def cli(install):
    return install("opencode2")


# These hold for both versions.
test_text_that_it_would_attach = version_1.test_text_that_it_would_attach_complete_or_obey_arrives_as_text
test_permission_that_it_grants_by_itself = version_1.test_permission_that_it_grants_by_itself_needs_nobody
test_message_waits_in_shell_mode = version_1.test_message_waits_while_the_empty_box_would_run_it_in_a_shell
test_message_waits_for_a_first_sign_in = version_1.test_message_waits_for_a_first_sign_in
test_quick_turns_and_failures = version_1.test_quick_turns_and_failures_in_a_row_each_have_their_own_outcome
test_users_own_command = version_1.test_users_own_command_runs_with_or_without_arguments
test_model_directories_and_arguments = version_1.test_model_directories_and_arguments_apply_to_each_launch


@pytest.mark.core
@pytest.mark.parametrize("end", ["pause", "kill"])
def test_its_server_ends_with_it(cli, box, end):
    pid = cli.start()["pid"]
    cli.ask("hello")
    started = psutil.Process(pid).children(recursive=True)
    assert any("serve" in each.cmdline() for each in started)
    if end == "pause":
        box.call("agent pause", "bot")
    else:
        os.kill(pid, signal.SIGKILL)
    until(lambda: not any(is_running(each.pid) for each in started))


def test_text_that_begins_with_the_name_of_a_picture_arrives_as_text(cli, box, model):
    (box.project / "dot.png").write_text("contents")
    cli.start()
    for text in (
        "dot.png is too small",
        "'dot.png' and more",
        "gone.png is missing",
        "dot.png\nis too small",
    ):
        assert cli.ask(text)["answer"] == "ok"
        assert text in model.prompts[-1]


def test_clear_does_not_open_the_conversation_of_another_agent(cli, box, model):
    for cli.agent in ("other", "bot"):
        cli.start()
        cli.ask(f"a secret of {cli.agent}")
    box.send("bot", cli.clear, "--as-command", "--wait", "answered")
    cli.ask("hello")
    assert "a secret of" not in last_request(model)
    assert not (box.home / cli.config).with_name("cli.json").exists()


def test_plan_agent_is_kept_by_a_resume_and_by_a_clear(cli, box, model):
    cli.start()
    cli.press("\x1b[Z")
    box.wait_for_text("bot", "Plan ·")
    cli.ask("hello")
    for change in (("agent pause", "agent resume"), ("agent clear",)):
        for command in change:
            box.call(command, "bot")
        cli.ask("hello again")
        assert "You are in Plan mode" in last_request(model) and "NO LONGER" not in last_request(model)


@pytest.mark.parametrize(
    "options",
    [
        ("--model", "two"),
        ("--env", 'OPENCODE_CONFIG_CONTENT={"plugins":1}'),
        ("--env", "OPENCODE_CLI_CONFIG_CONTENT={"),
        ("--", "--server", "elsewhere"),
    ],
)
def test_launch_that_could_not_work_is_refused(cli, box, options):
    assert box.refusal("agent spawn", "bot", "--provider", cli.name, *options).code == "bad_input"


@pytest.mark.parametrize("form", [1, 2])
def test_users_settings_in_a_variable_are_kept_and_are_all_that_its_commands_get(cli, box, model, form):
    (skill := box.home / "skills" / "mine" / "SKILL.md").parent.mkdir(parents=True)
    skill.write_text("---\nname: mine\ndescription: Handles a tapir\n---\nGently.\n")
    box.library_file(
        "library/skills/ours/SKILL.md", skill.read_text().replace("mine", "ours").replace("tapir", "vole")
    )
    box.call("class create", "zoo", "--provider", cli.name)
    box.call("skill deploy", "ours", "class:zoo")
    paths = [str(box.home / "skills")]
    theirs = json.dumps({"skills": paths if form == 2 else {"paths": paths}})
    cli.start("--class", "zoo", "--env", f"OPENCODE_CONFIG_CONTENT={theirs}", args=cli.allow_all)
    printed = cli.ask("[[run echo $OPENCODE_CONFIG_CONTENT $OPENCODE_CLI_CONFIG_CONTENT $TAUWATCH_OPENCODE]]")
    assert printed["answer"].strip() == f"Tool said: {theirs}"
    assert all(words in last_request(model) for words in ("a tapir", "a vole", "under the name bot"))


def test_users_rules_decide_all_but_the_tools_and_long_messages(cli, box, model):
    effects = {"*": "ask", "tauwatch_notify": "deny", "tauwatch_stat*": "ask"}
    cli.change_config(
        permissions=[{"action": name, "resource": "*", "effect": effects[name]} for name in effects]
    )
    cli.start()
    assert box.agent("bot")["id"] in cli.ask(cli.tool("list"))["answer"]
    assert "tauwatch_notify" not in model.requests[-1].tools
    cli.ask("long " * 10_000)
    path = next(word for word in model.prompts[-1].split() if word.endswith(".txt"))
    assert "long long" in cli.ask(cli.read_file(path))["answer"]

    beside = Path(path).parents[1] / "instructions.md"
    for directive, shown in (
        (cli.tool("spawn", name="child"), '"child"'),
        (cli.tool("status", status="done"), '"done"'),
        (cli.read_file(beside), str(beside)),
    ):
        delivery = box.send("bot", directive)
        box.call("inbox resolve", request_for(box, shown)["id"], "deny")
        box.wait_for_delivery(delivery, delivery_phase="finished")
    assert titles(box) == []


def test_without_its_plugin_the_screen_and_the_database_serve(cli, box, model):
    (box.home / cli.config).with_name("cli.json").write_text('{"plugins": ["-tauwatch"]}')
    cli.spawn()
    assert [cli.ask(f"[[say {word}]]")["answer"] for word in ("one", "two")] == ["one", "two"]
    assert "has not reported" in box.call("agent explain", "bot")["evidence"]["plugin"]
    asking, behind = box.send("bot", "[[run touch made]]"), box.send("bot", "[[error]]")
    box.wait_for_delivery(behind, reason="action_required")
    cli.choose(cli.allow)
    assert box.wait_for_delivery(asking, delivery_phase="finished")["answer"].startswith("Tool said")
    box.wait_for_delivery(behind, delivery_state="provider_accepted", reason="turn_failed")


def test_turn_survives_the_reload_that_an_upgrade_of_tauwatch_causes(install, box, model):
    site = box.home / "site"
    shutil.copytree(Path(tauwatch.__file__).parent, site / "tauwatch")
    cli = install("opencode2")
    box.stop()
    box.environment["PYTHONPATH"] = str(site)
    box.start()
    cli.start()
    delivery = cli.hold_a_turn()
    plugin = site / "tauwatch/runtime/providers/opencode/v2/plugin"
    for name in ("server", "tui"):
        with (plugin / f"{name}.js").open("a") as file:
            file.write(f'\nsetTimeout(() => Bun.write("{box.home}/{name}-reloaded", ""))\n')
    until(lambda: len(list(box.home.glob("*-reloaded"))) == 2, lambda: list(box.home.glob("*-reloaded")))
    box.restart()
    model.release.set()
    box.wait_for_delivery(delivery, answer="Thinking.\n\nReleased.")
    assert "bot" in cli.ask(cli.tool("list"))["answer"]


def test_agent_of_version_1_goes_on_in_its_conversation_once_version_2_is_installed(install, box, model):
    first = install("opencode")
    first.start()
    first.ask("the password is swordfish")
    conversation = box.call("agent pause", "bot")["conversation_id"]
    (box.bin / "opencode").unlink()
    second = DRIVERS["opencode2"](box).install(model.url)
    box.call("agent resume", "bot")
    assert second.ask("what was it?")["answer"] == "ok"
    assert box.call("agent explain", "bot")["evidence"]["version"].startswith("2.")
    assert "swordfish" in last_request(model)
    assert [each["id"] for each in box.report("conversation", "list")] == [conversation]


def test_message_waits_while_it_says_that_its_conversation_is_gone(cli, box, model):
    cli.start()
    cli.ask("the password is swordfish")
    box.call("agent pause", "bot")
    (box.home / ".local" / "share" / "opencode").rename(box.home / "hidden")
    delivery = box.send("bot", "what was it?")
    box.call("agent resume", "bot")
    box.wait_for_text("bot", "could not be resumed")
    assert box.call("message show", delivery["message_id"])["delivery_state"] == "queued"
    cli.press("\r")
    box.wait_for_delivery(delivery, answer="ok")
