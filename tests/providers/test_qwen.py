"""What is Qwen Code's own: its default settings, its mentions, its waits at a limit and its trust dialog."""

import json

import pytest

from tests.providers.test_limits import finished, limit_item, limited_until
from tests.providers.test_permissions import request_for
from tests.providers.test_questions import shown
from tests.support.model_server import call

pytestmark = pytest.mark.providers


@pytest.fixture
def cli(install):
    return install("qwen")


def test_default_settings_of_the_machine_still_hold(cli, box):
    defaults = box.home / "defaults.json"
    defaults.write_text(text := '// ours\n{"permissions": {"deny": ["Bash(touch *)"]}}')
    cli.start(f"--env=QWEN_CODE_SYSTEM_DEFAULTS_PATH={defaults}", args=cli.allow_all)
    assert "denied" in cli.ask("[[run touch made]]")["answer"]
    assert not (box.project / "made").exists()
    assert defaults.read_text() == text


def test_qwen_that_the_agent_runs_as_a_command_does_not_speak_for_it(cli, box):
    cli.start(args=cli.allow_all)
    cli.ask("hello")
    conversation = box.agent("bot")["conversation_id"]
    answer = cli.ask(call("run_shell_command", command="qwen --prompt '[[say from below]]'"))["answer"]
    assert "Output: " in answer and answer.count("from below") == 2
    assert box.agent("bot")["conversation_id"] == conversation
    assert box.query("SELECT count(*) FROM events WHERE kind = 'prompt_taken'") == [(2,)]


def test_text_is_escaped_only_where_it_would_be_changed(cli, box, model):
    (box.project / "Makefile").touch()
    cli.start()
    for text, arrives_as in {
        "write to a@b.c": "write to a@b.c",
        "ask @amy at a@b.c\n@property": "ask @amy at a\\@b.c\n\\@property",
        "?btw what is this": "Task: ?btw what is this",
        "Makefile": "@Makefile",
        "a\ttab": "a\ttab",
    }.items():
        assert cli.ask(text)["answer"] == "ok"
        assert model.prompts[-1] == arrives_as


def test_try_ends_its_own_wait_at_a_limit_that_names_no_reset(cli, box, model):
    model.tells_reset = False
    cli.give_up_soon().start()
    message = box.send("bot", "[[limit 900]] [[say one]]")
    limited_until(box)
    assert box.agent("bot")["input"]["state"] == "busy"
    model.resets.clear()
    box.call("inbox resolve", limit_item(box)["id"], "try now")
    assert finished(box, message)["answer"] == "one"


def test_trust_dialog_names_the_folder_and_takes_a_yes(cli, box):
    del box.environment["QWEN_CODE_NO_RELAUNCH"]  # it starts anew once it trusts the folder
    cli.change("security", folderTrust={"enabled": True})
    cli.spawn("--prompt", "[[say trusted]]")
    box.call("inbox resolve", shown(box, str(box.project))["id"], "yes")
    box.wait_for_delivery(box.call("message list")[0], answer="trusted")
    assert json.loads((box.home / ".qwen/trustedFolders.json").read_text()) == {
        str(box.project): "TRUST_FOLDER"
    }


def test_request_is_answered_in_another_language(cli, box):
    cli.change("general", language="zh").start()
    message = box.send("bot", "[[run touch made]]")
    item = request_for(box, "touch made")
    box.wait_for_text("bot", "允许")
    box.call("inbox resolve", item["id"], "allow")
    assert finished(box, message)["answer"].startswith("Tool said")
    assert (box.project / "made").exists()
