"""A rule that is made from one real CLI's request answers the others'."""

import pytest

from tests.providers.clis import DRIVERS, MAIN
from tests.providers.test_permissions import request_for
from tests.support.model_server import call
from tests.support.repository import Repository

pytestmark = pytest.mark.providers

COMMAND = "rm -f victim"  # which Codex asks about even inside its sandbox


def test_rule_from_claude_code_answers_every_cli_on_the_same_terms(install, box):
    Repository.create(box).commit({"sub/kept": "\n"})
    victim = box.project / "sub/victim"

    def rule_from(directive):
        delivery = box.send("bot", directive)
        box.call("rule add", request_for(box, COMMAND)["id"])
        box.wait_for_delivery(delivery, delivery_phase="finished")

    def runs_unasked(name, directive):
        victim.touch()
        box.wait_for_delivery(box.send(name, directive), delivery_phase="finished")
        return not victim.exists()

    claude, codex, gemini, opencode = clis = [
        install(name, "bot" if name == "claude" else name)
        for name in ("claude", "codex", "gemini", "opencode")
    ]
    for cli in clis:
        cli.start()
    claude.ask("[[run cd sub]]")
    rule_from(call("Bash", command=COMMAND))
    assert runs_unasked("bot", call("Bash", command=COMMAND, description="Again"))
    assert runs_unasked("gemini", gemini.run_in("sub", COMMAND))
    assert runs_unasked("opencode", opencode.run_in("sub", COMMAND))
    runs_unasked("codex", call("exec_command", cmd=COMMAND, workdir="sub"))  # its sandbox may not work here
    asked = [each for each in box.call("inbox list", "--all") if each["kind"] == "action_needed"]
    assert [each["agent"] for each in asked if each["directory"]] == ["bot"]

    escalated = box.send("codex", codex.run_in("sub", COMMAND))
    assert box.call("rule add", request_for(box, COMMAND)["id"])["leaves_sandbox"]
    box.wait_for_delivery(escalated, delivery_phase="finished")
    assert runs_unasked("bot", call("Bash", command=COMMAND, dangerouslyDisableSandbox=True))
    assert [each["uses"] for each in box.call("rule list")] == [4, 1]


@pytest.mark.needs("a package")
@pytest.mark.parametrize("cli", [name for name in DRIVERS if name not in MAIN], indirect=True)
def test_rule_answers_a_further_cli_for_that_command_alone(cli, install, box):
    Repository.create(box).commit({"kept": "\n"})
    install("claude", "first").start()
    delivery = box.send("first", call("Bash", command=COMMAND))
    box.call("rule add", request_for(box, COMMAND)["id"])
    box.wait_for_delivery(delivery, delivery_phase="finished")

    cli.start()
    (box.project / "victim").touch()
    cli.ask(f"[[run {COMMAND}]]")
    assert not (box.project / "victim").exists()
    box.send("bot", f"[[run {COMMAND} kept]]")
    assert request_for(box, f"{COMMAND} kept")["agent"] == "bot"
    assert [each["uses"] for each in box.call("rule list")] == [1]
