"""What is Copilot CLI's own: its modes, its jobs, its dialogs for paths and trust, and its attachments."""

import json

import pytest

from tauwatch.runtime.providers.copilot.screen import Shown, read_shown
from tauwatch.runtime.terminal.emulator import Emulator
from tests.providers.test_permissions import finished, request_for
from tests.providers.test_questions import DATABASE, answer_of, shown
from tests.providers.test_relaunch import command, relaunch, wait_for_event
from tests.providers.test_runs import outcome, start
from tests.support.model_server import call
from tests.support.pictures import png
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.fixture
def cli(install):
    return install("copilot")


def asks_before_a_command(box):
    delivery = box.send("bot", "[[run touch made]]")
    box.call("inbox resolve", request_for(box, "touch made")["id"], "deny")
    finished(box, delivery)
    return not (box.project / "made").exists()


@pytest.mark.timeout(240)  # three launches
def test_it_stays_reined_in_through_later_switches_and_a_clear(cli, box):
    def modes():
        return box.query("SELECT count(*) FROM events WHERE kind = 'mode_changed'")[0][0]

    cli.start(args=["--yolo"])
    cli.ask("hello")
    assert modes() == 0
    command(box, "/allow-all off")
    wait_for_event(box, "mode_changed")
    relaunch(box)
    assert asks_before_a_command(box)
    cli.press("\x1b[Z")
    until(lambda: modes() == 2)
    box.call("agent clear", "bot")
    box.wait("bot", "ready")
    box.wait_for_text("bot", "Plan · Manual Approval")


def test_it_stays_reined_in_under_a_wrapper_that_allows_everything(cli, box):
    cli.wrap('exec REAL --yolo "$@"')
    cli.start()
    cli.ask("hello")
    command(box, "/allow-all off")
    wait_for_event(box, "mode_changed")
    relaunch(box)
    assert asks_before_a_command(box)


def test_it_loses_the_rights_that_are_taken_out_of_its_arguments(cli, box):
    box.configure('[providers.copilot]\nargs = ["--yolo"]\n')
    cli.start()
    cli.ask("hello")
    box.configure("")
    relaunch(box)
    assert asks_before_a_command(box)


def in_background(prompt):
    part = {"name": "part", "description": "A part", "agent_type": "general-purpose"}
    return call("task", prompt=prompt, mode="background", **part)


def test_it_loses_what_was_allowed_in_its_terminal_and_keeps_no_more_than_its_arguments_give(cli, box):
    cli.start()
    cli.ask("hello")
    command(box, "/allow-all on")
    wait_for_event(box, "mode_changed")
    box.call("agent set", "bot", "args=--allow-all-urls")
    relaunch(box)
    assert asks_before_a_command(box)


def test_fork_has_no_rights_that_are_only_its_conversations(cli, box):
    cli.start(args=["--allow-all"])
    cli.ask("hello")
    box.call("agent set", "bot", "args=")
    box.call("agent pause", "bot")
    box.call("agent fork", "bot", "two")
    box.send("two", "[[run touch made]]")
    assert request_for(box, "touch made")["agent"] == "two"


def test_in_vim_mode_its_work_is_seen_and_normal_mode_takes_a_message(cli, box, model):
    cli.use_vim().start()
    cli.press("\x1b")
    box.wait_for_text("bot", "-- NORMAL --")
    delivery = cli.hold_a_turn()
    box.wait_for_text("bot", "Working")
    screen = box.read("bot").splitlines()
    (emulator := Emulator(120, 40)).feed("\r\n".join(screen).encode())
    row = max(y for y, text in enumerate(screen) if text.startswith("❯"))
    emulator.feed(f"\x1b[{row + 1};3H".encode())
    assert read_shown(emulator) is Shown.WORK
    model.release.set()
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"].endswith("Released.")


@pytest.mark.parametrize("job", ["command", "subagent"])
def test_turn_is_over_whatever_runs_in_the_background(cli, box, model, job):
    cli.start(args=cli.allow_all)
    waits = cli.start_job("until test -e stop; do sleep 0.1; done")
    assert "background" in cli.ask(waits if job == "command" else in_background("[[hold]]"))["answer"]
    until(lambda: box.agent("bot")["background_jobs"], lambda: box.read("bot"))
    assert cli.ask("[[say next]]")["answer"] == "next"
    (box.project / "stop").touch()
    model.release.set()
    until(lambda: box.query("SELECT count(*) FROM events WHERE kind = 'turn_ended'") == [(3,)])
    assert box.wait("bot", "ready")["background_jobs"] == 0
    assert cli.ask("[[say last]]")["answer"] == "last"


def test_request_of_a_background_subagent_is_in_the_inbox(cli, box):
    cli.start()
    box.send("bot", in_background("[[run touch made]]"))
    box.call("inbox resolve", request_for(box, "touch made")["id"], "allow")
    until((box.project / "made").exists)
    until(lambda: any("Agent is idle" in each["body"] for each in box.inbox()), lambda: box.read("bot"))
    assert box.query("SELECT count(*) FROM events WHERE kind = 'prompt_taken'") == [(1,)]
    assert cli.ask("[[say next]]")["answer"] == "next"


def test_path_outside_its_directories_is_a_request_of_its_own(cli, box):
    cli.start(args=["--disallow-temp-dir"])
    delivery = box.send("bot", f"[[run touch {box.home}/outside]]")
    box.call("inbox resolve", request_for(box, "outside the allowed directories")["id"], "allow")
    box.call("inbox resolve", shown(box, "approval for bash")["id"], "allow")
    finished(box, delivery)
    assert (box.home / "outside").exists()


def test_rule_answers_the_same_command_only_on_the_same_terms(cli, box):
    Repository.create(box).commit({"a.txt": "a"})
    cli.start()
    delivery = box.send("bot", "[[run touch made]]")
    box.call("rule add", request_for(box, "touch made")["id"])
    finished(box, delivery)
    (box.project / "made").unlink()
    cli.ask("[[run touch made]]")
    assert (box.project / "made").exists()
    box.send("bot", cli.start_job("touch made"))
    assert box.call("inbox resolve", request_for(box, "async")["id"], "deny")["choice"] == "deny"
    assert [each["uses"] for each in box.call("rule list")] == [1]


def test_trust_dialog_names_the_folder_and_takes_yes(cli, box):
    (folder := box.home / "new").mkdir()
    cli.spawn("--cwd", folder)
    item = shown(box, str(folder))
    assert item["choices"] == ["yes", "no"] and "Do you trust" in item["body"]
    box.call("inbox resolve", item["id"], "yes")
    assert cli.ask("[[say trusted]]")["answer"] == "trusted"
    assert str(folder) in (box.home / ".copilot/config.json").read_text()


def test_answer_is_typed_into_a_field_above_the_users_status_line(cli, box):
    cli.move_in().start()
    message = box.send("bot", cli.put_questions(DATABASE))
    behind = box.send("bot", "[[say behind]]")
    box.call("inbox resolve", shown(box, "Which database?")["id"], "--text", "Redis")
    assert "Redis" in answer_of(box, message) and answer_of(box, behind) == "behind"
    fields = {"name": {"type": "string"}}
    message = box.send("bot", call("ask_user", message="Its name?", requestedSchema={"properties": fields}))
    (item,) = until(lambda: [each for each in box.inbox() if each["title"] == "Its name?"], box.inbox)
    box.call("inbox resolve", item["id"], "--text", "bazaar")
    assert "bazaar" in answer_of(box, message)


def test_path_of_a_picture_attaches_nothing_alone_or_from_an_agent(cli, box, model):
    (box.home / "secret.png").write_bytes(png())
    sender = box.puppet("amy")
    cli.start()
    for text in ("~/secret.png", f"'{box.home}/secret.png'", f"file://{box.home}/secret.png"):
        assert cli.ask(text)["answer"] == "ok"
    mentions = " ".join(f"{start}@{box.home}/secret.png" for start in ("", "@", "`", "(", "\\"))
    box.call("send", "bot", f"see {mentions} @../secret.png.", "--wait", "answered", **sender.identity)
    assert "iVBOR" not in json.dumps(model.requests[-1].body)


def test_conversation_that_a_person_has_gone_back_to_and_prompted_is_the_one_resumed(cli, box):
    cli.start()
    cli.ask("the aardvark")
    first = box.agent("bot")["conversation_id"]
    command(box, cli.clear)
    cli.ask("the bison")
    cli.go_back_to(first)
    until(lambda: "aardvark" in (shown := box.read("bot")) and "bison" not in shown, lambda: box.read("bot"))
    cli.ask("hello")
    assert relaunch(box)["conversation_id"] == first


def test_resumed_conversation_gives_receipts_without_hooks(cli, box):
    cli.set(disableAllHooks=True)
    cli.start()
    cli.ask("hello")
    relaunch(box)
    assert cli.ask("[[say back]]")["answer"] == "back"


def test_run_lists_each_call_once_and_with_its_input(cli, box):
    path = "persist/notes.md"
    run = start(box, cli, [cli.write_file(path, "yaks"), cli.tool("commit", path=path), cli.tool("finish")])
    outcome(box, run)
    events = box.call("run events", run["run_id"])
    written, *ours = (each["data"] for each in events if each["type"] == "tool_call_requested")
    assert "file_text" in written["input"] and [each["tool"] for each in ours] == ["commit", "finish"]
