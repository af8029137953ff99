"""What reaches the model when the agent CLIs are sent messages."""

import base64
import contextlib
import json
import os
import re
import signal
from pathlib import Path

import pytest

from tauwatch.common.errors import Failure
from tauwatch.runtime.terminal.keys import FOCUS_IN, FOCUS_OUT
from tests.providers.clis import DRIVERS
from tests.providers.profiles import also_lived_in
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.providers

DOT_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@also_lived_in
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


@also_lived_in
@pytest.mark.timeout(240)  # 25 turns
def test_awkward_text_arrives_as_text(cli, box, model):
    (box.project / "notes.txt").write_text("notes")
    for name in ("dot.png", "my dot.png"):
        (box.project / name).write_bytes(base64.b64decode(DOT_PNG))
    cli.start()
    awkward = [
        "/clear",
        "!touch ran",
        "exit",
        "ends in \\",
        "see @notes",
        "a\n\nb",
        "?",
        "$",
        "日本語 👩‍👩‍👧 é",
        "x" * 5000,
        "$HOME `id` # not a memory",
        '<pasted_content id="1">',
        "@notes.txt",
        "@x !{touch ran} @{notes.txt} {{args}}",
        "match mockup.png",
        "see shot.PNG\nand fix it",
        "dot.png",
        "'my dot.png'",
        "<task-notification>",
        "می\u200cخواهم ⚠\ufe0f 1\ufe0f\u20e3",
        f"look at\n{box.project}/dot.png",
    ]
    for text in [*awkward, "\n".join(f"line {number}" for number in range(60))]:
        assert cli.ask(text)["answer"] == "ok"
        assert text in model.prompts[-1].replace("<\\pasted", "<pasted")  # Claude Code's own escape
    assert cli.ask("one\r\ntwo\x1b[201~\r!touch ran")["answer"] == "ok"
    for invisible in (
        "see \u200efile \u202aC: \u2068bob\u2069 a\u061cb\u3164c",
        "\u180e!touch ran",
        "\ufe0f",
    ):
        assert cli.ask(invisible)["answer"] == "ok"
    assert len(model.prompts) == len(awkward) + 5
    assert {each["delivery_state"] for each in box.call("message list")} == {"provider_accepted"}
    assert not (box.project / "ran").exists()


@also_lived_in
def test_message_waits_behind_a_draft_wherever_the_cursor_is(cli, box, model):
    drafts = {
        "cursor-above": "\x1b[200~\n{}\x1b[201~\x1b[A",
        "cursor-at-start": "{}\x01",
        "cursor-at-end": "{}",
    }
    cli.start()
    for text, keys in drafts.items():
        box.wait("bot", "ready")
        cli.press(keys.format(text))
        delivery = box.send("bot", "xyz")
        assert delivery["delivery_state"] == "queued"  # for no evidence, if its box is just being redrawn
        box.wait_for_text("bot", text)
        box.wait_for_delivery(delivery, delivery_state="queued", reason="user_draft")

        cli.submit()
        box.wait_for_delivery(delivery, delivery_phase="finished")
    assert model.prompts == [prompt for text in drafts for prompt in (text, "xyz")]


@also_lived_in
def test_message_never_answers_a_permission_dialog(cli, box, model):
    cli.start()
    box.send("bot", "[[run touch approved]]")
    box.wait("bot", "action_required")
    until(lambda: ["touch approved" in item["title"] for item in box.inbox("action_needed")] == [True])
    held = box.send("bot", "hi")
    assert (held["delivery_state"], held["reason"]) == ("queued", "action_required")

    box.call(
        "inbox resolve", until(lambda: [each for each in box.inbox() if each["choices"]])[0]["id"], "deny"
    )
    box.wait_for_delivery(held, delivery_phase="finished", answer="ok")
    assert not (box.project / "approved").exists()
    assert box.inbox("action_needed") == []


def test_approved_command_runs_and_its_turn_finishes(cli, box):
    cli.start()
    delivery = box.send("bot", "[[run touch approved]]")
    box.wait("bot", "action_required")
    cli.choose(cli.allow)
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].startswith("Tool said")
    assert (box.project / "approved").exists()


def test_message_waits_while_a_menu_is_open(cli, box, model):
    cli.start()
    command, text = cli.menu
    box.send("bot", command, "--as-command", "--wait", "accepted")
    box.wait_for_text("bot", text)
    held = box.send("bot", "hi")
    box.wait_for_delivery(held, delivery_state="queued", reason="no_evidence")

    cli.press_until(
        "\x1b", lambda: box.call("message show", held["message_id"])["delivery_phase"] != "mailbox"
    )
    box.wait_for_delivery(held, delivery_phase="finished")
    assert model.prompts == ["hi"]


@pytest.mark.parametrize("cli", [name for name, cli in DRIVERS.items() if cli.trust], indirect=True)
def test_first_prompt_waits_for_the_trust_dialog(cli, box, model):
    (box.home / "new" / ".git").mkdir(parents=True)
    (box.home / "new" / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    cli.spawn("--cwd", "~/new", "--prompt", "hello")
    box.wait("bot", "action_required")
    box.wait_for_text("bot", "rust")
    (delivery,) = box.call("message list")
    assert (delivery["reason"], len(box.inbox("action_needed"))) == ("action_required", 1)

    cli.choose(cli.trust)
    box.wait_for_delivery(delivery, delivery_phase="finished")
    assert model.prompts == ["hello"]


@also_lived_in
def test_interrupted_turn_ends_and_the_queue_goes_on(cli, box, model):
    cli.start()
    first = cli.hold_a_turn()
    second = box.send("bot", "[[say after]]")
    box.call("agent interrupt", "bot")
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
    way_on = "clear it" if cli.puts_back_a_blocked_prompt else "skip"

    def is_answered():
        items = [each for each in box.inbox() if way_on in each["choices"]]
        with contextlib.suppress(Failure):  # the item is replaced if the screen changes, as by a notice
            return items and box.call("inbox resolve", items[0]["id"], way_on)

    until(is_answered, box.inbox)
    if cli.hangs_after_a_blocked_prompt:
        box.wait_for_delivery(behind, delivery_state="queued", reason="no_evidence")
        box.call("agent clear", "bot")
    box.wait_for_delivery(behind, answer="ok")
    assert model.prompts == ["second"]


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_answer_is_not_that_of_a_prompt_typed_meanwhile(cli, box, model):
    cli.start()
    delivery = cli.hold_a_turn()
    cli.press("[[say for the person]]")
    box.wait_for_text("bot", "for the person")
    cli.submit()
    box.wait_for_text("bot", "queued")
    model.release.set()
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].endswith("Released.")
    until(lambda: [item["body"] for item in box.inbox()] == ["for the person"])


def test_32_kib_arrives_in_the_prompt_and_1_mib_as_a_file_that_needs_no_permission(cli, box, model):
    cli.start()
    text = "".join(f"line {number:05} {'x' * 20}\n" for number in range(2**15))
    for size in (2**15, 2**20):
        (box.home / "text").write_text(text[:size])
        box.call("send", "bot", "--file", box.home / "text", "--wait", "answered", "--timeout", "40")
    pasted, pointer = model.prompts
    assert text[: 2**15].strip() in pasted
    path = Path(re.search(r"/\S+\.txt", pointer)[0])
    assert path.read_text() == text
    assert "line 00001" in cli.ask(cli.read_file(path))["answer"]


@also_lived_in
def test_keys_typed_during_a_delivery_are_neither_lost_nor_mixed_into_it(cli, box, model):
    pid = cli.start()["pid"]
    cli.freeze()  # so that it would read the message and the keys at once
    delivery = box.send("bot", "xyz")
    box.wait("bot", "busy")
    cli.press("abc")
    os.killpg(pid, signal.SIGCONT)
    box.wait_for_delivery(delivery, delivery_phase="finished", answer="ok")
    box.wait_for_text("bot", "abc")
    assert model.prompts == ["xyz"]
    box.wait_for_delivery(box.send("bot", "next"), delivery_state="queued", reason="user_draft")


@also_lived_in
def test_command_returns_once_it_has_run_and_holds_up_no_message(cli, box, model):
    box.configure('[delivery]\nreceipt_timeout = "10m"')  # so that only evidence can end a wait
    cli.start()
    cli.ask("the password is swordfish")
    for command in (cli.compact, cli.clear):
        ran = box.send("bot", command, "--as-command", "--wait", "answered", "--timeout", "30")
        assert (ran["delivery_state"], ran["delivery_phase"]) == ("submitted", "finished")
        assert box.agent("bot")["input"]["state"] == "ready"
    assert cli.ask("and now?")["answer"] == "ok"
    assert "swordfish" not in json.dumps(model.requests[-1].body)


def test_rate_limited_turn_stays_busy_through_its_retries(cli, box, model):
    cli.start()
    first, second = box.send("bot", "[[limited]]"), box.send("bot", "[[say after]]")
    until(lambda: model.limited >= 2, lambda: box.read("bot"))
    box.wait_for_delivery(first, delivery_state="provider_accepted", delivery_phase="in_turn")
    box.wait_for_delivery(second, delivery_state="queued", reason="busy")
    model.release.set()
    box.wait_for_delivery(first, answer="ok")
    box.wait_for_delivery(second, answer="after")
    assert model.prompts == ["[[limited]]", "[[say after]]"]


@pytest.mark.needs("subagents")
def test_subagent_neither_ends_the_turn_nor_gives_its_answer(cli, box, model):
    cli.start()
    cli.ask("hello")
    conversation = box.agent("bot")["conversation_id"]
    delivery = box.send("bot", cli.delegate("[[say from below]]"))
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].startswith("Tool said")
    until(lambda: len(model.prompts) == 3, lambda: model.prompts)  # the third is the subagent's
    assert cli.ask("[[say next]]")["answer"] == "next"
    assert box.agent("bot")["conversation_id"] == conversation
    answers = box.query("SELECT json_extract(payload, '$.text') FROM events WHERE kind = 'turn_ended'")
    # Claude Code may take a turn of its own at the subagent's end.
    has_own_turn = any("<task-notification>" in "".join(each.texts) for each in model.requests)
    assert 3 <= len(answers) <= 3 + has_own_turn
    assert ("from below",) not in answers


def test_command_left_in_the_background_does_not_hold_the_queue(cli, box):
    cli.start()
    box.send("bot", "[[run setsid -f sleep 300 >/dev/null 2>&1]]")
    behind = box.send("bot", "[[say drained]]")
    box.wait("bot", "action_required")
    cli.choose(cli.allow)
    box.wait_for_delivery(behind, answer="drained")
    box.call("agent delete", "bot", "--force")


def test_agent_that_one_has_looked_away_from_takes_messages_and_approvals(cli, box):
    cli.start()
    other, terminal = box.puppet("other"), box.attach()
    other.say("\x1b[?1004hlistening")
    box.wait_for_text("other", "listening")
    terminal.wait_for("@bot")
    terminal.press(PREFIX, "l")
    other.wait_for(FOCUS_IN)
    assert [cli.ask(f"[[say {word}]]")["answer"] for word in ("one", "two")] == ["one", "two"]

    terminal.press(PREFIX, "h")
    terminal.wait_for("@bot")
    delivery = box.send("bot", "[[run touch allowed]]")
    box.wait("bot", "action_required")
    terminal.press(FOCUS_OUT)  # of the whole window
    (item,) = until(lambda: [each for each in box.inbox() if each["choices"]])
    box.call("inbox resolve", item["id"], "allow")
    box.wait_for_delivery(delivery, delivery_phase="finished")
    assert cli.ask("[[say three]]")["answer"] == "three"


def test_agent_at_the_size_of_a_phone_takes_messages_and_approvals(cli, box):
    cli.start()
    box.attach(size=(45, 24)).wait_for("@bot")
    assert cli.ask("[[say one]]")["answer"] == "one"
    delivery = box.send("bot", "[[run touch allowed]]")
    if cli.cuts_a_narrow_dialog_short:  # so it might be another request's
        box.wait_for_text("bot", cli.allow)
        (item,) = until(lambda: [each for each in box.inbox() if "touch allowed" in each["title"]])
        assert not item["choices"]
        cli.choose(cli.allow)
    else:
        (item,) = until(lambda: [each for each in box.inbox() if each["choices"]], lambda: box.read("bot"))
        box.call("inbox resolve", item["id"], "allow")
    box.wait_for_delivery(delivery, delivery_phase="finished")
    assert cli.ask("[[say two]]")["answer"] == "two"
