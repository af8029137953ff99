"""What only Kimi Code has, whose provider is a shipped file: a private home, and no fork of its own."""

import json
import subprocess

import pytest

from tests.providers.test_permissions import finished, request_for
from tests.support.model_server import call
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.fixture
def kimi(install):
    return install("kimi")


def test_users_plugin_works_and_the_conversation_outlasts_the_agent(kimi, box, model):
    (plugin := box.home / "plugin").mkdir()
    (plugin / "kimi.plugin.json").write_text('{"name": "mine", "systemPrompt": "Mind the aardvark."}')
    entry = {"id": "mine", "root": str(plugin), "source": "local-path", "enabled": True}
    (installed := kimi.folder / "plugins" / "installed.json").parent.mkdir()
    installed.write_text(before := json.dumps({"version": 1, "plugins": [entry]}))
    (kimi.folder / "session_index.jsonl").touch()
    kimi.start("--instructions", "Avoid the ${emu}.")
    kimi.ask("the password is swordfish")
    assert all(words in json.dumps(model.requests[-1].body) for words in ("the aardvark", "the ${emu}"))
    conversation = box.call("agent pause", "bot")["conversation_id"]
    box.call("agent delete", "bot")
    until(lambda: not list(box.session_directory.glob("agents/*/provided")))
    assert installed.read_text() == before

    by_hand = [box.bin / "kimi", "--session", conversation, "--prompt", "what was it?"]
    subprocess.run(by_hand, env=box.environment, cwd=box.project, stdin=subprocess.DEVNULL, check=True)
    assert model.prompts[-1] == "what was it?" and "swordfish" in json.dumps(model.requests[-1].body)


def test_edit_is_answered_in_the_inbox_and_a_question_in_the_terminal(kimi, box):
    (box.project / "notes.txt").write_text("old\n")
    kimi.start()
    delivery = box.send("bot", call("Edit", path="notes.txt", old_string="old", new_string="new"))
    box.call("inbox resolve", request_for(box, "-old\n+new")["id"], "allow")
    finished(box, delivery)
    assert (box.project / "notes.txt").read_text() == "new\n"

    options = [{"label": label, "description": label} for label in ("Postgres", "SQLite")]
    question = {"question": "Which one?", "header": "DB", "options": options}
    delivery = box.send("bot", call("AskUserQuestion", questions=[question]))
    (item,) = until(lambda: [each for each in box.inbox("action_needed") if "[2] SQLite" in each["body"]])
    assert (item["choices"], box.send("bot", "2")["reason"]) == ([], "action_required")
    kimi.press(kimi.interrupt)
    assert "dismissed" in box.wait_for_delivery(delivery, delivery_phase="finished")["answer"]


def test_fork_gets_a_brief(kimi, box, model):
    kimi.start()
    kimi.ask("the aardvark [[say an old answer]]")
    box.call("agent fork", "bot", "twin")
    box.send("twin", "go on", "--wait", "answered")
    assert "the aardvark" in model.prompts[1] and "Agent: an old answer" in model.prompts[1]
    assert len({each["conversation_id"] for each in box.call("agent list")}) == 2
