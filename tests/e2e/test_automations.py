"""The Automations screen, by keyboard."""

from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

STEPS = {
    "greet": {"run": "echo hello {{ inputs.who }}; echo [b]second line"},
    "gate": {"kind": "approval", "needs": ["greet"], "prompt": "Go [on]?"},
    "check": {"needs": ["gate"], "run": "cat mended"},
    "wait": {"needs": ["check"], "run": "sleep 1000"},
}


def test_blueprint_is_run_approved_resumed_and_cancelled(session):
    session.blueprint("a-flow", STEPS, inputs={"who": "world"})
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "A", "2", "r", "you\r", "y")
    terminal.wait_for("✓ greet", "? gate", "hello you")
    terminal.press("\r\r")
    terminal.wait_for("greet: shell, completed", "[b]second line")
    terminal.press(ESCAPE, "a")
    terminal.wait_for("Approve gate?", "Go [on]?")
    terminal.press("y")
    terminal.wait_for("✗ check")
    (session.project / "mended").touch()
    terminal.press("r")
    terminal.wait_for("● wait")
    terminal.press("cy")
    terminal.wait_for("× wait")


def test_blueprint_is_copied_and_scheduled(session):
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "A", "2", "N", "mine\r")
    terminal.wait_for("Edit", 'name = "mine"')
    terminal.press(ESCAPE, "s", "lint\r", "0 3 * * *\r", "\r")
    terminal.wait_for("mine · next", "inputs.target")
    terminal.press("p")
    terminal.wait_for("paused")
    terminal.press("so")
    until(lambda: session.call("schedule list")[0]["overlap"] == "queue")
    terminal.press("r")
    terminal.wait_for("✗ test")
    terminal.press("3", "xy")
    terminal.wait_for("There is no schedule")
