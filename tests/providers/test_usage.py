"""What the journal has of each real CLI, against what the mock server reported to it."""

import json
import signal

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.providers

TOKENS = ("uncached_input_tokens", "cached_input_tokens", "cache_write_tokens", "output_tokens")


def wait_for_totals(box, model):
    def agree():
        reported = [
            sum(counts) for counts in zip(*(each.usage for each in model.requests if each.usage), strict=True)
        ]
        return box.agent("bot")["usage"]["tokens"] == sum(reported) and reported

    reported = until(agree, lambda: (box.report("session", "stats"), [each.usage for each in model.requests]))
    stats = box.report("session", "stats")
    assert [stats["totals"][name] for name in TOKENS] == reported
    assert stats["totals"]["model_calls"] == len(model.requests)
    return stats


def timeline(box):
    return [json.loads(line) for line in box.run("agent", "trace", "bot", "--json").stdout.splitlines()[1:]]


@pytest.mark.timeout(240)  # three launches and four sessions
@pytest.mark.needs("a package")
def test_totals_are_exact_across_a_tool_call_a_clear_a_resume_and_restarts(cli, box, model):
    name, prices = cli.priced
    box.puppet("boss")
    cli.start("--model", name)
    box.call("graph add", "boss", "bot", "--quiet")
    cli.ask("[[think let me see]]")
    box.stop(signal.SIGKILL)
    box.start().wait("bot", "ready")
    delivery = box.send("bot", "[[run touch it; echo made$((1 + 1))]]")
    terminal = box.attach()
    # OpenCode gives a call's tokens only once its tools have run.
    terminal.wait_for("1 tool" if cli.name == "opencode" else "1 tool · ")
    ((item),) = until(lambda: [each for each in box.inbox() if each["choices"]])
    box.call("inbox resolve", item["id"], "allow")
    box.wait_for_delivery(delivery, delivery_phase="finished")
    terminal.hang_up()
    box.call("agent clear", "bot")
    cli.ask("after the clear")
    box.run("session", "kill", "main")
    box.start().call("agent resume", "bot")
    cli.ask("after the resume")
    box.restart()
    cli.ask("after the restart")

    stats = wait_for_totals(box, model)
    totals = stats["totals"]
    assert (totals["turns"], totals["tool_calls"], totals["model_calls"], stats["missing_data"]) == (
        5,
        1,
        6,
        [],
    )
    cost = sum(totals[kind] * price for kind, price in zip(TOKENS, prices, strict=True)) / 1e6
    assert totals["estimated_api_cost_dollars"] == pytest.approx(cost, abs=1e-6)

    entries = timeline(box)
    texts = {
        kind: [each["text"] for each in entries if each["kind"] == kind]
        for kind in ("prompt", "reasoning", "prose")
    }
    assert (texts["prompt"], texts["reasoning"], len(texts["prose"])) == (
        [each["text"] for each in box.call("message list")],
        ["let me see"],
        6,
    )
    call, decision, result = (
        each for each in entries if each["kind"] in ("tool_call", "decision", "tool_result")
    )
    assert ("touch it" in call["text"], "made2" in result["text"], result["cause"]) == (
        True,
        True,
        call["ref"],
    )
    assert (decision["status"], decision["peer"]) == ("allow", "person")


@pytest.mark.needs("subagents", "a package")
def test_subagent_has_a_watch_row_while_it_runs_and_its_tokens_count(cli, box, model):
    def shown():
        rows = box.call("graph rows", "bot")
        return rows["active"], [(each["task"], each["tools"], each["state"]) for each in rows["subagents"]]

    cli.start()
    box.send("bot", cli.delegate("[[run touch below]]"))
    task = {"codex": "part", "gemini": "[[run touch below]]"}.get(cli.name, "A part")
    until(lambda: shown() == (1, [(task, 1, "waiting")]), shown)
    box.stop(signal.SIGKILL)
    box.start()
    until(lambda: shown() == (1, [(task, 1, "waiting")]), shown)
    cli.choose(cli.allow)
    until(lambda: shown() == (0, []), shown)
    box.wait("bot", "ready")
    stats = wait_for_totals(box, model)
    assert {gap["reason"] for gap in stats["missing_data"]} <= {"unknown_price"}
    assert [each["kind"] for each in timeline(box) if each["thread"]].count("model_call") == 2
