"""What reaches the model when Claude Code and Codex are sent messages."""

import base64
import re

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers

DOT_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def test_boot_message_and_three_mid_turn_arrive_once_and_in_order(cli, box, model):
    cli.spawn()
    first = box.send("bot", "first [[hold]]")
    assert (first["delivery_state"], first["reason"]) == ("queued", "booting")
    box.wait_for_delivery(first, delivery_state="provider_accepted")
    until(lambda: model.prompts)
    texts = [f"next [[say answer {number}]]" for number in range(3)]
    later = [box.send("bot", text) for text in texts]
    assert [(each["delivery_state"], each["reason"]) for each in later] == [("queued", "busy")] * 3

    model.release.set()
    box.wait_for_delivery(later[-1], delivery_phase="finished")

    assert model.prompts == ["first [[hold]]", *texts]
    deliveries = box.call("message list")
    assert {each["delivery_state"] for each in deliveries} == {"provider_accepted"}
    assert [each["answer"] for each in deliveries] == [
        "Thinking.\n\nReleased.",
        *(f"answer {n}" for n in range(3)),
    ]
    assert [(item["kind"], item["body"]) for item in box.inbox()] == [("completion", "answer 2")]


def test_awkward_text_arrives_as_text(cli, box, model):
    (box.project / "notes.txt").write_text("notes")
    (box.project / "dot.png").write_bytes(base64.b64decode(DOT_PNG))
    cli.start()
    awkward = [
        "/clear",
        "!touch ran",
        "exit",
        "ends in \\",
        "see @notes",
        "a\n\nb",
        "?",
        "日本語 👩‍👩‍👧 é",
        "x" * 5000,
        "match mockup.png",
        "see shot.PNG\nand fix it",
        "dot.png",
        f"look at\n{box.project}/dot.png",
    ]
    for text in [*awkward, "\n".join(f"line {number}" for number in range(60))]:
        assert cli.ask(text)["answer"] == "ok"
        assert text in model.prompts[-1]
    assert cli.ask("one\r\ntwo\x1b[201~\r!touch ran")["answer"] == "ok"
    assert len(model.prompts) == len(awkward) + 2
    assert not (box.project / "ran").exists()


@pytest.mark.parametrize(
    "draft", ["abc", "abc\x01", "\x1b[200~\nabc\x1b[201~\x1b[A"], ids=["end", "start", "above"]
)
def test_message_waits_behind_a_draft(cli, box, model, draft):
    cli.start()
    cli.press(draft)
    delivery = box.send("bot", "xyz")
    assert (delivery["delivery_state"], delivery["reason"]) == ("queued", "user_draft")
    box.wait_for_text("bot", "abc")
    box.wait_for_delivery(delivery, reason="user_draft")

    cli.submit()
    box.wait_for_delivery(delivery, delivery_phase="finished")
    assert model.prompts == ["abc", "xyz"]


def test_message_never_answers_a_permission_dialog(cli, box, model):
    cli.start()
    box.send("bot", "[[run touch approved]]")
    box.wait("bot", "action_required")
    until(lambda: ["touch approved" in item["title"] for item in box.inbox("action_needed")] == [True])
    held = box.send("bot", "hi")
    assert (held["delivery_state"], held["reason"]) == ("queued", "action_required")

    cli.press("\x1b")
    box.wait_for_delivery(held, delivery_phase="finished", answer="ok")
    assert not (box.project / "approved").exists()
    assert box.inbox("action_needed") == []


def test_approved_command_runs_and_its_turn_finishes(cli, box):
    cli.start()
    delivery = box.send("bot", "[[run touch approved]]")
    box.wait("bot", "action_required")
    cli.choose("Yes")
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].startswith("Tool said")
    assert (box.project / "approved").exists()


def test_message_waits_while_a_menu_is_open(cli, box, model):
    cli.start()
    box.send("bot", "/model", "--as-command", "--wait", "accepted")
    box.wait_for_text("bot", "elect ")
    held = box.send("bot", "hi")
    box.wait_for_delivery(held, delivery_state="queued", reason="no_evidence")

    cli.press("\x1b")
    box.wait_for_delivery(held, delivery_phase="finished")
    assert model.prompts == ["hi"]


def test_first_prompt_waits_for_the_trust_dialog(cli, box, model):
    (box.home / "new" / ".git").mkdir(parents=True)
    (box.home / "new" / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    cli.spawn("--cwd", "~/new", "--prompt", "hello")
    box.wait("bot", "action_required")
    box.wait_for_text("bot", "rust")
    (delivery,) = box.call("message list")
    assert (delivery["reason"], len(box.inbox("action_needed"))) == ("action_required", 1)

    cli.choose("Yes, I trust" if cli.name == "claude" else "Trust and")
    box.wait_for_delivery(delivery, delivery_phase="finished")
    assert model.prompts == ["hello"]


def test_interrupted_turn_ends_and_the_queue_goes_on(cli, box, model):
    cli.start()
    first = box.send("bot", "[[hold]]")
    box.wait_for_text("bot", "Thinking.")
    second = box.send("bot", "[[say after]]")
    cli.press("\x1b")
    box.wait_for_delivery(first, delivery_phase="finished", reason="interrupted", answer=None)
    box.wait_for_delivery(second, answer="after")


def test_api_error_is_a_problem_in_the_inbox(cli, box):
    cli.start()
    assert cli.ask("[[error]]")["reason"] == "turn_failed"
    assert [item["kind"] for item in box.inbox()] == ["problem"]
    assert cli.ask("[[say fine]]")["answer"] == "fine"


def test_prompt_that_the_users_hook_blocks_is_a_problem_and_joins_no_other(cli, box, model):
    cli.add_users_hook("UserPromptSubmit", "case $(cat) in *SECRET*) echo no >&2; exit 2; esac")
    cli.start()
    blocked, behind = box.send("bot", "a SECRET"), box.send("bot", "second")
    box.wait_for_delivery(blocked, delivery_phase="finished", reason="turn_failed", answer=None)
    assert ("problem", "bot") in [(item["kind"], item["agent"]) for item in box.call("inbox list", "--all")]
    if cli.name == "claude":  # it puts the prompt back in its box
        until(lambda: re.search(r"─\n❯\sa SECRET", box.read("bot")), lambda: box.read("bot"))
        box.wait_for_delivery(behind, reason="user_draft")
        cli.press("\x15")
    box.wait_for_delivery(behind, answer="ok")
    assert model.prompts == ["second"]


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_answer_is_not_that_of_a_prompt_typed_meanwhile(cli, box, model):
    cli.start()
    delivery = box.send("bot", "[[hold]]")
    box.wait_for_text("bot", "Thinking.")
    cli.press("[[say for the person]]")
    box.wait_for_text("bot", "for the person")
    cli.submit()
    box.wait_for_text("bot", "queued")
    model.release.set()
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].endswith("Released.")
    until(lambda: [item["body"] for item in box.inbox()] == ["for the person"])
