"""What only pi has: its extensions' dialogs, the modes that tauwatch adds, and its trust dialog."""

import json
import signal

import pytest

from tests.providers.test_permissions import request_for
from tests.providers.test_questions import answer_of, shown
from tests.providers.test_relaunch import command, relaunch
from tests.support.model_server import call
from tests.support.waiting import until

pytestmark = pytest.mark.providers

INTERVIEW = """
export default (pi) => pi.registerTool({
  name: "interview", label: "Interview", description: "Asks", parameters: { type: "object", properties: {} },
  async execute(id, input, signal, onUpdate, { ui }) {
    const answers = [
      await ui.select("Which database?", ["Postgres", "SQLite"]),
      await ui.input("Which port?"),
      await ui.confirm("Drop the old one?", "It has three tables"),
    ]
    return { content: [{ type: "text", text: JSON.stringify(answers) }] }
  },
})
"""


@pytest.fixture
def cli(install):
    cli = install("pi")
    cli.ask_first = ()
    return cli


def test_dialogs_of_the_users_extension_are_answered_across_a_reload_and_a_crash(cli, box):
    cli.add_extension("interview", INTERVIEW)
    cli.start()
    command(box, "/reload")
    message = box.send("bot", call("interview"))
    database = shown(box, "Which database?")
    assert database["choices"] == ["Postgres", "SQLite"]
    box.stop(signal.SIGKILL)
    box.start().call("inbox resolve", database["id"], "SQLite")
    (port,) = until(lambda: [each for each in box.inbox() if "Which port?" in each["title"]], box.inbox)
    box.call("inbox resolve", port["id"], "--text", "8080")
    box.call("inbox resolve", request_for(box, "three tables")["id"], "deny")
    assert answer_of(box, message) == 'Tool said: ["SQLite","8080",false]'
    assert box.inbox("action_needed") == []


def test_question_that_was_answered_in_the_terminal_takes_no_answer_from_the_inbox(cli, box):
    cli.add_extension("interview", INTERVIEW)
    cli.start()
    box.send("bot", call("interview"))
    database = shown(box, "Which database?")
    cli.choose("Postgres")
    until(lambda: [each for each in box.inbox() if "Which port?" in each["title"]], box.inbox)
    assert box.refusal("inbox resolve", database["id"], "SQLite").code == "conflict"


def test_it_asks_nothing_unless_a_mode_says_so(cli, box):
    assert "no mode 'some'" in str(
        box.refusal("agent spawn", "bot", "--provider", "pi", "--", "--tauwatch-mode", "some")
    )
    cli.start()
    cli.ask("[[run touch made]]")
    assert (box.project / "made").exists()


def test_edit_mode_asks_about_commands_and_files_that_are_not_the_projects_own(cli, box):
    (box.project / "link").symlink_to(box.home)
    (box.project / "dangling").symlink_to(box.home / "outside")
    cli.start(args=["--tauwatch-mode=edit"])
    cli.ask(cli.write_file("new/inside", "text"))
    assert (box.project / "new/inside").read_text() == "text"
    for path in ("../outside", "~/outside", "link/outside", "dangling", ".git/config", ".pi/settings.json"):
        message = box.send("bot", cli.write_file(path, "text"))
        box.call("inbox resolve", request_for(box, path)["id"], "deny")
        assert "denied" in answer_of(box, message)
    assert not (box.home / "outside").exists()
    message = box.send("bot", "[[run touch made]]")
    request_for(box, "touch made")
    box.call("agent interrupt", "bot")
    box.wait_for_delivery(message, delivery_phase="finished")
    assert not (box.project / "made").exists()


def test_edit_is_shown_as_a_diff(cli, box):
    (box.project / "notes").write_text("old\n")
    cli.start(args=["--tauwatch-mode", "ask"])
    message = box.send("bot", call("edit", path="notes", edits=[{"oldText": "old", "newText": "new"}]))
    box.call("inbox resolve", request_for(box, "-old\n+new")["id"], "allow")
    answer_of(box, message)
    assert (box.project / "notes").read_text() == "new\n"


@pytest.mark.parametrize("choice", ["yes", "no"])
def test_trust_dialog_holds_the_first_prompt_and_takes_yes_or_no(cli, box, model, choice):
    (box.project / ".pi").mkdir()
    (box.project / ".pi/APPEND_SYSTEM.md").write_text("Mind the aardvark.")
    cli.spawn()
    message = box.send("bot", "hello")
    item = shown(box, f"whether you trust {box.project}")
    box.wait_for_delivery(message, reason="action_required")
    box.call("inbox resolve", item["id"], choice)
    assert answer_of(box, message) == "ok"
    seen = json.dumps(model.requests[-1].body)
    assert ("the aardvark" in seen, "under the name bot" in seen) == (choice == "yes", True)


def test_answer_is_not_that_of_a_prompt_typed_meanwhile(cli, box, model):
    cli.start()
    delivery = cli.hold_a_turn()
    cli.press("[[say for the person]]\r")
    box.wait_for_text("bot", "Steering")
    model.release.set()
    assert answer_of(box, delivery).endswith("Released.")
    until(lambda: [item["body"] for item in box.inbox()] == ["for the person"], box.inbox)


def test_message_with_a_tab_has_its_receipt(cli, model):
    cli.start()
    assert cli.ask("a\tb")["delivery_state"] == "provider_accepted"
    assert model.prompts == ["a    b"]


def test_conversation_that_a_person_has_gone_back_to_is_the_one_resumed(cli, box):
    cli.start()
    cli.ask("the aardvark")
    first = box.agent("bot")["conversation_id"]
    command(box, cli.clear)
    box.send("bot", "/resume", "--as-command", "--wait", "accepted")
    box.wait_for_text("bot", "the aardvark")
    held = box.send("bot", "hello")
    box.wait_for_delivery(held, delivery_state="queued", reason="no_evidence")
    cli.submit()
    assert answer_of(box, held) == "ok"
    assert relaunch(box)["conversation_id"] == first


def test_without_mcp_it_has_no_tools_and_says_so(cli, box):
    cli.start(args=["--no-mcp"])
    assert "none of tauwatch's tools" in box.inbox("update")[0]["body"]
    assert cli.ask("hello")["answer"] == "ok"
