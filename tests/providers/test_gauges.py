"""The model, the context, the plan and the cost, as the real CLIs tell them."""

import json
from datetime import datetime

import genai_prices
import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers


def gauged(box, name="bot"):
    return until(
        lambda: (agent := box.agent(name))["context"] and agent["context"]["used"] and agent,
        lambda: box.agent(name),
    )


@pytest.mark.needs("a package")
def test_model_and_context_are_told_and_outlast_a_restart(box, model, cli):
    cli.start()
    cli.ask("hello")
    agent, request = gauged(box), model.requests[-1]
    assert agent["active_model"] == request.body.get("model", "gemini-2.5-flash")
    assert sum(request.usage) - request.usage.output <= agent["context"]["used"] <= sum(request.usage)
    assert agent["context"]["size"] >= 100_000
    assert (agent["plan"] is None) == (cli.name != "codex")
    assert box.restart().agent("bot")["context"] == agent["context"]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_plan_is_shared_by_an_account_and_its_end_is_warned_of_once(box, model, install, name):
    cli = install(name)
    cli = cli.use_plan() if name == "claude" else cli
    for cli.agent in ("other", "bot"):
        cli.start()
    cli.ask("hello")
    (window,) = until(lambda: box.agent("other")["plan"])
    assert (window["window"], window["used_percent"]) == ("5h", 42)
    assert datetime.fromisoformat(window["resets_at"]).timestamp() == model.window_ends
    terminal = box.attach(size=(160, 30))
    terminal.wait_for(f"{name} 42% of 5h")
    terminal.wait_for("at API prices")
    for model.plan_used in (0.91, 0.95):
        cli.ask("more")
        until(lambda: round(box.agent("bot")["plan"][0]["used_percent"]) == round(model.plan_used * 100))
    warnings = [each["title"] for each in box.call("inbox list", "--all") if each["kind"] == "problem"]
    assert warnings == [f"{name} has used 91% of its 5h limit"]


@pytest.mark.parametrize("place", [".claude/settings.json", "shop/.claude/settings.local.json"])
def test_users_own_status_line_still_shows(box, install, place):
    cli = install("claude")
    command = """sed -n 's/.*"model":{"id":"\\([^"]*\\)".*/mine: \\1/p'  # it's mine"""
    (box.home / place).parent.mkdir(exist_ok=True)
    (box.home / place).write_text(json.dumps({"statusLine": {"type": "command", "command": command}}))
    cli.start()
    cli.ask("hello")
    box.wait_for_text("bot", f"mine: {gauged(box)['active_model']}")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_default_model_has_a_cost_and_fast_mode_a_higher_one(box, model, install, name):
    cli = install(name)
    fast = ["--settings", '{"fastMode": true}'] if name == "claude" else ["-c", 'service_tier="fast"']
    box.environment["CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK"] = "1"
    prices = []
    for cli.agent, args in (("usual", []), ("fast", fast)):
        cli.start(args=args)
        cli.ask("hello")
        cost = until(lambda: box.agent(cli.agent)["usage"]["cost"], lambda: box.agent(cli.agent))
        prices.append(cost / list_price(model.requests[-1]))
    assert prices[0] == pytest.approx(1) and prices[1] >= 1.5


def list_price(request):
    used = request.usage
    usage = genai_prices.Usage(
        input_tokens=used.uncached + used.cached + used.written,
        cache_read_tokens=used.cached,
        cache_write_tokens=used.written,
        output_tokens=used.output,
    )
    return float(genai_prices.calc_price(usage, request.body["model"]).total_price)
