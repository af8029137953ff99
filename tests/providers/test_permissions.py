"""Permission requests of the real CLIs, answered from the Inbox."""

import signal

import pytest

from tests.providers.profiles import also_lived_in
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.providers

HOME = "\x1b[H"


def request_for(box, words):
    def find():
        return next((each for each in box.inbox() if each["choices"] and words in each["body"]), None)

    return until(find, lambda: f"{box.inbox()}\n{box.read('bot')}")


def finished(box, delivery):
    box.wait_for_delivery(delivery, delivery_phase="finished")
    box.wait("bot", "ready")


@also_lived_in
def test_commands_are_allowed_and_denied_with_a_key_in_the_inbox(cli, box):
    cli.start()
    terminal = box.attach()
    terminal.press(PREFIX, "i")
    long = "touch long\n" + "".join(f"touch file{number}\n" for number in range(80)) + "touch last"
    for command, key in (("touch denied", "n"), ("touch allowed", "y"), (long, "Y")):
        delivery = box.send("bot", f"[[run {command}]]")
        item = request_for(box, command)
        assert (item["choices"], item["directory"]) == (["allow", "deny"], str(box.project))
        terminal.wait_for("! needs you")
        terminal.until(lambda: terminal.press(HOME) or "y allow" in terminal.text)
        terminal.press(HOME, key)  # a move to the request shows that it is the one meant
        finished(box, delivery)
    assert [(box.project / name).exists() for name in ("denied", "allowed", "last")] == [False, True, True]
    decided = [each["choice"] for each in box.call("inbox list", "--all") if each["status"] == "decided"]
    assert decided == ["deny", "allow", "allow"]


@also_lived_in
def test_edit_is_shown_and_can_be_allowed_after_a_crash(cli, box):
    cli.start(args=cli.ask_before_edits)
    delivery = box.send("bot", cli.write_file(box.project / "notes.txt", "first line\n"))
    item = request_for(box, "+first line")
    assert "notes.txt" in item["body"]
    box.stop(signal.SIGKILL)
    box.start().wait("bot", "action_required")
    assert box.inbox() == [item]
    box.call("inbox resolve", item["id"], "allow")
    finished(box, delivery)
    assert (box.project / "notes.txt").read_text() == "first line\n"


def test_answer_to_a_request_that_was_answered_in_the_terminal_reaches_no_other(cli, box):
    (box.project / "sub").mkdir()
    cli.start()
    box.send("bot", "[[run touch first]]")
    first = request_for(box, "touch first")
    cli.choose(cli.allow)
    delivery = box.send("bot", cli.run_in("sub", "touch first second"))
    second = request_for(box, "touch first second")
    takes_a_directory = cli.run_in("sub", "ls") != cli.run_in("other", "ls")
    assert second["directory"] == str(box.project / ("sub" if takes_a_directory else ""))
    assert box.refusal("inbox resolve", first["id"], "allow").code == "conflict"
    box.call("inbox resolve", second["id"], "deny")
    finished(box, delivery)
    assert [path.name for path in box.project.rglob("*") if path.is_file()] == ["first"]


@pytest.mark.needs("requests for tools")
def test_call_of_a_tool_is_shown_with_its_arguments(cli, box):
    cli.start()
    delivery = box.send("bot", cli.tool("spawn", name="child", provider="nowhere"))
    box.call("inbox resolve", request_for(box, '"nowhere"')["id"], "allow")
    assert "no provider" in box.wait_for_delivery(delivery, delivery_phase="finished")["answer"]


@pytest.mark.needs("subagents", "requests of subagents")
def test_subagents_request_can_be_allowed(cli, box):
    cli.start()
    box.send("bot", cli.delegate("[[run touch below]]"))
    box.call("inbox resolve", request_for(box, "touch below")["id"], "allow")
    until((box.project / "below").exists, lambda: box.read("bot"))
