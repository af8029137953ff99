"""The examples in docs/sdk.md, and what they leave out."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tauwatch import sdk
from tests.support.puppet import COMPOSER, Puppet, request_in
from tests.support.waiting import PATIENCE, until

AGENTS, RUNS = re.findall(r"(?s)```python\n(.*?)```", (Path(__file__).parents[1] / "docs/sdk.md").read_text())


def example(box, code):
    check = "\nimport sys; assert 'textual' not in sys.modules"
    return subprocess.Popen(
        [sys.executable, "-c", code + check],
        env=box.environment,
        cwd=box.project,
        stdout=subprocess.PIPE,
        text=True,
    )


def printed(process):
    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    return output.splitlines()


def test_example_with_an_agent(box):
    with Puppet(box.home / "claude") as bot:
        (box.bin / "claude").symlink_to(bot.program)
        process = example(box, AGENTS)
        bot.wait_for_launch()
        bot.say(COMPOSER)
        bot.report("idle")
        bot.hook("UserPromptSubmit", prompt=bot.prompt(1))
        bot.report("working")
        until(lambda: box.call("agent explain", "helper")["evidence"]["activity"].startswith("working"))
        bot.hook("Stop", last_assistant_message="Read it.")
        bot.say(COMPOSER)
        bot.report("done")
        box.call("reply", request_in(bot.prompt(2)), "No.")
        assert printed(process) == ["provider_accepted Read it.", "done No.", "helper ended a turn"]


def test_example_with_a_run(box):
    assert printed(example(box, RUNS))[-3:] == ["6 run_completed", "Buy milk", "conflict completed"]


@pytest.fixture
def inside(session, monkeypatch):
    monkeypatch.setattr(os, "environ", session.environment)
    monkeypatch.chdir(session.project)
    return session


async def test_subscription_outlasts_a_restart_and_passes_on_unknown_types(inside):
    session = await sdk.connect()
    events = await session.subscribe()
    waiting = asyncio.ensure_future(anext(events))
    await asyncio.to_thread(inside.restart)
    inside.query("INSERT INTO events VALUES (NULL, 'run.x', 1, '2026', 'invented_later', '{\"a\": 1}')")
    await session.spawn("sh", "shell")
    first, second = await waiting, await anext(events)
    assert (first.type, first.data, second.type, second.agent) == (
        "invented_later",
        {"a": 1},
        "agent_created",
        "sh",
    )


async def test_waits_run_side_by_side_and_can_be_cancelled(inside):
    inside.profile("slow", "sleep 1000")
    session = await sdk.connect()
    run = await session.start_run("slow")
    waits = [asyncio.ensure_future(anext(session.follow_run(run.run_id, after=3))) for _ in range(40)]
    assert await session.execute("agent", "list") == []
    for each in waits[1:]:
        each.cancel()
    assert (await session.cancel_run(run.run_id)).state == "cancelled"
    assert (await waits[0]).type == "run_cancelled"
    with pytest.raises(sdk.TauwatchError, match="not running"):
        await sdk.connect("other")


async def test_execute_gives_a_report_as_a_value_and_refuses_a_stream(inside):
    session = await sdk.connect()
    assert (await session.execute("session", "stats"))["session_id"] == "main"
    with pytest.raises(sdk.TauwatchError, match="one value"):
        await session.execute("run", "events", "any", "--follow")
