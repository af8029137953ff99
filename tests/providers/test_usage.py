"""The mock server reports 100 tokens in and 20 out for each request."""

import signal

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers

# A model that has a list price, and its dollars for a million tokens in and out.
PRICED = {
    "claude": ("claude-sonnet-4-5", 3, 15),
    "codex": ("gpt-5", 1.25, 10),
    "gemini": ("gemini-2.5-flash", 0.3, 2.5),
    "opencode": ("mock/gpt-5", 1.25, 10),
}


def test_each_model_call_is_counted_once_and_shown(cli, box, model):
    name, price_in, price_out = PRICED[cli.name]
    box.puppet("boss")
    cli.start("--model", name)
    box.call("graph add", "boss", "bot", "--quiet")
    cli.ask("hello")
    until(lambda: box.agent("bot")["usage"]["tokens"] == 120)
    box.stop(signal.SIGKILL)
    box.start().wait("bot", "ready")
    delivery = box.send("bot", "[[run touch it]]")
    terminal = box.attach()
    # OpenCode gives a call's tokens only once its tools have run.
    terminal.wait_for("1 tool" if cli.name == "opencode" else "1 tool · ")
    cli.choose(cli.allow)
    box.wait_for_delivery(delivery, delivery_phase="finished")

    cost = pytest.approx(3 * (100 * price_in + 20 * price_out) / 1e6)
    expected = {"tokens": 360, "cost": cost, "cost_is_complete": True}
    until(lambda: box.agent("bot")["usage"] == expected, lambda: box.agent("bot"))
    assert len(model.requests) == 3
    terminal.command("pick-agent")
    terminal.wait_for("<$0.01")
