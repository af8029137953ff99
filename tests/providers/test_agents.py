"""Real agent CLIs at work with each other, through the tools that tauwatch gives them."""

import json

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.mark.parametrize(
    ("asker", "replier"),
    [
        *(("claude", "codex"), ("codex", "gemini"), ("gemini", "opencode"), ("opencode", "claude")),
        *(("opencode2", "pi"), ("pi", "copilot"), ("copilot", "qwen"), ("qwen", "opencode2")),
    ],
)
def test_one_cli_asks_another_and_gets_the_reply(install, box, asker, replier):
    amy, bob = install(asker, "amy"), install(replier, "bob")
    amy.start()
    bob.start()
    answer = amy.ask(amy.tool("ask", to="bob", text=f"6 x 7? [[reply {bob.tool_prefix}reply forty-two]]"))[
        "answer"
    ]
    (request,) = box.call("request list")
    assert (request["asker"], request["status"], request["reply"]) == ("amy", "done", "forty-two")
    assert request["request_id"] in answer and "forty-two" in answer.replace(request["subject"], "")
    assert not request["reminded"]


def test_cli_that_ends_its_turn_without_a_reply_is_reminded_once(cli, box, model):
    cli.start()
    (request,) = box.call("ask", "bot", "count the files", "--no-wait")
    until(lambda: box.inbox("problem"), lambda: box.read("bot"))
    assert [f"tauwatch reply {request['request_id']}" in prompt for prompt in model.prompts] == [True, True]


def test_agent_cannot_have_another_attach_a_file_from_outside_the_project(cli, box, model):
    (box.home / "secret").write_text("swordfish")
    (box.project / "link").symlink_to(box.home)
    (box.project / "alias").symlink_to(box.home / "secret")
    sender = box.puppet("amy")
    cli.start()
    for path in (
        f"{box.home}/secret",
        "~/secret",
        "../secret",
        f'"{box.home}/secret"',
        "link/secret",
        "alias",
        "ali\u200bas",
    ):
        box.call("send", "bot", f"@{path} or。@{path} please", "--wait", "answered", **sender.identity)
    assert "swordfish" not in json.dumps([request.body for request in model.requests])
    box.call("send", "bot", "use @dataclass, a@b.c", "--wait", "answered", **sender.identity)
    assert (
        model.prompts[-1].removeprefix("/tauwatch ")
        == f"[from agent amy] use @dataclass, {cli.typed_address}"
    )


def test_interrupt_command_ends_the_turn_and_watch_tells_the_story(cli, box):
    cli.start()
    delivery = cli.hold_a_turn()
    box.call("agent interrupt", "bot")
    box.wait_for_delivery(delivery, delivery_phase="finished", reason="interrupted")
    events = [each for each in box.call("agent watch", "bot")["events"] if each["kind"] == "transcript"]
    assert [(each["event"], each["state"]) for each in events] == [("prompt", None), ("turn_end", "stopped")]
