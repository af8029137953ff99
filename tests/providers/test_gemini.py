"""What only Gemini CLI does."""

import json
import subprocess

import pytest

from tests.providers.clis.base import hooks_json
from tests.support.model_server import call
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.fixture
def cli(install):
    return install("gemini")


def explain(box):
    return json.dumps(box.call("agent explain", "bot"))


def told(model):
    return json.dumps(model.requests[-1].body)


def test_message_sent_mid_answer_goes_once_the_answer_has_finished(cli, box, model):
    cli.start()
    first = cli.hold_a_turn()
    second = box.send("bot", "[[say after]]")
    assert (second["delivery_state"], second["reason"]) == ("queued", "busy")
    assert "after" not in box.read("bot")

    model.release.set()
    box.wait_for_delivery(second, answer="after")
    box.wait_for_delivery(first, answer="Thinking.\n\nReleased.")
    assert model.prompts == ["[[hold]]", "[[say after]]"]


def test_text_that_it_would_attach_or_complete_arrives_unchanged(cli, box, model):
    (box.project / "notes.txt").write_text("swordfish")
    (box.home / "secret").write_text("swordfish")
    texts = [
        "@notes.txt, from the very first message",
        "mail me@notes or (@notes)",
        f"@{box.home}/secret",
        "@generalist",
        r"\@notes and \\@notes",
        "@@ -1 +1 @@\n" + "@property\n    def notes():\n\n" * 9 + "$& !{touch ran} @{notes.txt} {{args}}",
        f"{box.project}/notes.txt",
        f"'{box.project}/notes.txt'",
        "./notes.txt",
        "[Pasted Text: 7 lines]",
        "a\tb",
    ]
    cli.spawn()
    for text in texts:
        assert cli.ask(text)["answer"] == "ok"
        assert model.prompts[-1].endswith(text)
    assert len(model.prompts) == len(texts)
    assert all("mcp_tauwatch_reply" in request.tools for request in model.requests)
    assert "swordfish" not in told(model) and "explicitly selected" not in told(model)
    assert not (box.project / "ran").exists()


def test_untrusted_folder_takes_messages_and_attaches_nothing(cli, box, model):
    (box.project / "notes.txt").write_text("swordfish")
    (box.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(box.project): "DO_NOT_TRUST"}))
    cli.start()
    assert cli.ask("see @notes")["answer"] == "ok"
    assert model.prompts == [r"see \@notes"]
    assert "untrusted" in explain(box)


def test_trust_given_in_an_agent_is_saved_for_the_user(cli, box):
    (box.home / "new").mkdir()
    cli.spawn("--cwd", "~/new")
    cli.choose(cli.trust)
    assert cli.ask("hi")["answer"] == "ok"
    trusted = json.loads((box.home / ".gemini/trustedFolders.json").read_text())
    assert trusted == {str(box.project): "TRUST_FOLDER", str(box.home / "new"): "TRUST_FOLDER"}


def test_first_sign_in_holds_messages_and_outlives_the_agent(cli, box, model):
    del box.environment["GEMINI_API_KEY"]
    cli.spawn("--prompt", "hello")
    box.wait("bot", "action_required")
    until(lambda: ["sign in" in item["title"] for item in box.inbox("action_needed")] == [True])
    (delivery,) = box.call("message list")
    cli.press_until("made", lambda: "made" in box.read("bot"))
    cli.press("-up")  # apart, since its Enter can trail the screen by one input
    box.wait_for_text("bot", "made-up")
    cli.submit()
    box.wait_for_delivery(delivery, answer="ok")
    box.call("agent delete", "bot", "--force")

    cli.start()
    assert cli.ask("again")["answer"] == "ok"
    assert model.prompts == ["hello", "again"]


def test_setting_changed_in_an_agent_is_saved_through_the_users_link(cli, box):
    link = box.home / cli.config
    link.symlink_to(config := link.rename(box.home / "dotfile.json"))
    cli.start()
    box.send("bot", "/vim", "--as-command", "--wait", "answered")
    until(lambda: "vimMode" in config.read_text())
    assert link.readlink() == config
    assert cli.ask("hi")["answer"] == "ok"


def test_resume_that_fails_keeps_the_conversation(cli, box, model):
    cli.start()
    cli.ask("the password is swordfish")
    conversation = box.call("agent pause", "bot")["conversation_id"]
    (chats,) = box.home.glob(".gemini/tmp/*/chats")
    hidden = chats.rename(box.home / "hidden")
    box.call("agent resume", "bot")
    assert box.wait("bot", "exited")["conversation_id"] == conversation

    hidden.rename(chats)
    box.call("agent resume", "bot")
    assert cli.ask("what was it?")["answer"] == "ok"
    assert "swordfish" in told(model)


def test_model_directories_and_arguments_apply_to_each_launch(cli, box, model):
    (box.home / "more").mkdir()
    (box.home / "more" / "file").write_text("mauve")
    cli.set(security={"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}})
    cli.start("--model", "gemini-2.5-pro", "--add-dir", "~/more", args=("--yolo", "-e", "none"))
    for change in ("agent resume", "agent delete"):
        assert "mauve" in cli.ask(cli.read_file(box.home / "more" / "file"))["answer"]
        assert "unasked" in cli.ask("[[run touch x && echo unasked]]")["answer"]
        box.wait_for_text("bot", "gemini-2.5-pro")
        box.call("agent pause", "bot")
        box.call(change, "bot")


def test_directory_that_it_would_split_is_refused(cli, box):
    (box.home / "a,b").mkdir()
    assert box.refusal("agent spawn", "bot", "--provider", "gemini", "--add-dir", "~/a,b").code == "bad_input"


def test_users_context_extensions_and_policies_still_apply(cli, box, model):
    files = {
        "GEMINI.md": "Prefer mauve.",
        "extensions/theirs/gemini-extension.json": '{"name": "theirs", "version": "1"}',
        "extensions/theirs/GEMINI.md": "Avoid beige.",
        "policies/theirs.toml": '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 5',
    }
    for name, text in files.items():
        (box.home / ".gemini" / name).parent.mkdir(parents=True, exist_ok=True)
        (box.home / ".gemini" / name).write_text(text)
    cli.start()
    assert cli.ask("[[run touch unasked]]")["answer"].startswith("Tool said")
    assert (box.project / "unasked").exists()
    assert "Prefer mauve." in told(model) and "Avoid beige." in told(model)

    box.send("bot", cli.tool("spawn", name="child", provider="gemini"))
    box.wait("bot", "action_required")
    until(lambda: ["tauwatch_spawn" in item["title"] for item in box.inbox("action_needed")] == [True])


@pytest.mark.parametrize(
    ("settings", "finding"),
    [
        ({"hooksConfig": {"enabled": False}}, "hooks turned off"),
        ({"ui": {"hideWindowTitle": True}}, "ui.hide"),
    ],
    ids=["hooks", "title"],
)
def test_explain_says_which_evidence_is_missing(cli, box, model, settings, finding):
    cli.set(**settings)
    cli.spawn()
    assert finding in explain(box)


def test_message_waits_while_the_empty_box_would_run_it_in_a_shell(cli, box, model):
    cli.start()
    cli.press("!")
    box.wait_for_text("bot", "shell mode")
    held = box.send("bot", "touch ran")
    box.wait_for_delivery(held, delivery_state="queued", reason="user_draft")
    cli.press_until(
        "\x1b", lambda: box.call("message show", held["message_id"])["delivery_phase"] != "mailbox"
    )
    box.wait_for_delivery(held, answer="ok")
    assert not (box.project / "ran").exists()


def test_message_never_answers_a_question(cli, box):
    cli.start()
    box.send(
        "bot", call("ask_user", questions=[{"question": "Which one?", "header": "Pick", "type": "text"}])
    )
    box.wait("bot", "action_required")
    held = box.send("bot", "hi")
    assert held["reason"] == "action_required"
    box.wait_for_text("bot", "Which one?")
    cli.press_until(
        "\x1b", lambda: box.call("message show", held["message_id"])["reason"] != "action_required"
    )
    box.wait_for_delivery(held, answer="ok")


def test_subagents_permission_dialog_blocks_the_agent(cli, box):
    cli.start()
    delivery = box.send("bot", cli.delegate("[[run touch approved]]"))
    box.wait("bot", "action_required")
    cli.choose(cli.allow)
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].startswith("Tool said")
    assert (box.project / "approved").exists()


def test_answer_is_not_that_of_a_prompt_typed_meanwhile(cli, box, model):
    cli.start()
    delivery = cli.hold_a_turn()
    cli.press("[[say for the person]]")
    box.wait_for_text("bot", "for the person")
    cli.submit()
    box.wait_for_text("bot", "Queued")
    behind = box.send("bot", "[[say last]]")
    model.release.set()
    box.wait_for_delivery(behind, answer="last")
    box.wait_for_delivery(delivery, answer="Thinking.\n\nReleased.")
    assert model.prompts == ["[[hold]]", "[[say for the person]]", "[[say last]]"]


def test_gemini_that_the_agent_runs_is_not_the_agent(cli, box, model):
    cli.start(args=("--yolo",))
    cli.ask("hello")
    conversation = box.agent("bot")["conversation_id"]
    answer = cli.ask("[[run GEMINI_API_KEY=made-up gemini -p inner]]")["answer"]
    assert answer.startswith("Tool said") and "inner" in model.prompts
    assert box.agent("bot")["conversation_id"] == conversation
    assert cli.ask("[[say next]]")["answer"] == "next"


@pytest.mark.parametrize(
    ("ui", "variables"),
    [
        ({"useAlternateBuffer": True, "escapePastedAtSymbols": True}, {}),
        ({"useBackgroundColor": False, "hideFooter": True, "showStatusInTitle": True}, {}),
        ({}, {"NO_COLOR": "1"}),
    ],
    ids=["full-screen", "no-background", "no-colour"],
)
def test_messages_and_resume_work_in_its_other_looks(cli, box, ui, variables):
    cli.set(ui=ui)
    box.environment |= variables
    cli.start()
    assert cli.ask("one\n@two")["answer"] == "ok"
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    assert cli.ask("three")["answer"] == "ok"


def test_choice_of_how_to_sign_in_holds_messages(cli, box):
    cli.set(security={})
    cli.spawn("--prompt", "hello")
    box.wait("bot", "action_required")
    until(lambda: ["sign in" in item["title"] for item in box.inbox("action_needed")] == [True])
    (delivery,) = box.call("message list")
    cli.choose("Use Gemini API Key")
    box.wait_for_text("bot", "Enter Gemini API Key")
    box.wait_for_delivery(delivery, delivery_state="queued", reason="action_required")


def test_api_error_is_reported_in_its_own_words(cli, box):
    cli.start()
    cli.ask("[[say earlier]]")
    assert cli.ask("[[error]]")["answer"] is None
    (problem,) = box.inbox("problem")
    assert "mock error 400" in problem["body"]


def test_turn_that_the_users_hook_sends_back_to_work_gives_its_last_answer(cli, box):
    again = "echo '[[say revised]]' >&2; exit 2"
    cli.add_users_hook("Stop", f"""case $(cat) in *'"stop_hook_active":false'*) {again}; esac""")
    cli.start()
    first, second = box.send("bot", "[[say draft]]"), box.send("bot", "second")
    assert box.wait_for_delivery(first, delivery_phase="finished")["answer"] == "revised"
    box.wait_for_delivery(second, delivery_phase="finished")
    assert box.query("SELECT count(*) FROM events WHERE kind = 'turn_ended'") == [(2,)]


def test_it_is_busy_while_it_compresses(cli, box):
    gate = box.home / "gate"
    cli.set(**json.loads(hooks_json("PreCompress", f"while [ -e {gate} ]; do sleep 0.05; done")))
    cli.start()
    cli.ask("hello")
    gate.touch()
    command, behind = box.send("bot", cli.compact, "--as-command"), box.send("bot", "next")
    until(lambda: "working" in explain(box), lambda: box.read("bot"))
    box.wait_for_delivery(command, delivery_phase="in_turn")
    box.wait_for_delivery(behind, delivery_state="queued", reason="busy")
    gate.unlink()
    box.wait_for_delivery(behind, answer="ok")


def test_message_that_it_keeps_while_a_slow_mcp_server_starts_arrives_once(cli, box, model):
    gate = box.home / "gate"
    gate.touch()
    cli.set(
        mcpServers={"slow": {"command": "sh", "args": ["-c", f"while [ -e {gate} ]; do sleep 0.05; done"]}}
    )
    cli.spawn()
    first, second = box.send("bot", "first"), box.send("bot", "second")
    box.wait_for_text("bot", "Queued")
    gate.unlink()
    box.wait_for_delivery(second, answer="ok")
    box.wait_for_delivery(first, delivery_state="provider_accepted", answer="ok")
    assert model.prompts == ["first", "second"]


def test_conversation_whose_last_answer_fills_the_screen_resumes(cli, box):
    cli.start()
    cli.ask("[[say " + "\n\n".join(str(7**power) for power in range(60)) + "]]")
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    assert cli.ask("hi")["answer"] == "ok"


def test_message_never_answers_its_question_about_a_loop(cli, box):
    cli.start()
    box.send("bot", "[[say " + "again\n\n" * 99 + "]]")
    held = box.send("bot", "hi")
    box.wait_for_delivery(held, delivery_state="queued", reason="action_required")
    assert "possible loop" in explain(box)
    cli.choose("Keep loop detection")
    box.wait_for_delivery(held, delivery_state="queued", reason="after_failure")
    (failure,) = box.inbox("problem")
    box.call("inbox resolve", failure["id"], "skip")
    box.wait_for_delivery(held, answer="ok")


def test_messages_go_on_once_its_hooks_stop(cli, box, model):
    cli.start()
    box.send("bot", "/hooks disable tauwatch", "--as-command", "--wait", "answered")
    first, second = box.send("bot", "first"), box.send("bot", "second")
    for delivery in (first, second):
        box.wait_for_delivery(delivery, delivery_state="provider_accepted", answer="ok")
    assert (model.prompts, box.inbox("problem")) == (["first", "second"], [])


def test_its_list_of_projects_is_never_a_link_and_the_user_still_finds_the_conversation(cli, box):
    (theirs := box.home / ".gemini/projects.json").write_text('{"projects": {}}')
    cli.start()
    cli.ask("the aardvark")
    (ours,) = box.session_directory.glob("agents/*/gemini/home/.gemini/projects.json")
    assert not ours.is_symlink() and theirs.read_text() == '{"projects": {}}'
    listed = subprocess.run(
        ["gemini", "--list-sessions"], cwd=box.project, env=box.environment, capture_output=True, text=True
    )
    assert box.agent("bot")["conversation_id"] in listed.stdout + listed.stderr
