"""Schedules, in a runtime whose clock the test sets."""

import asyncio
from datetime import datetime

import msgspec
import pytest

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.parsing import parse
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.runtime import Runtime
from tests.support.waiting import PATIENCE, until

NEW_YORK = ("--zone", "America/New_York")


class Bench:
    def __init__(self, directory):
        self.directory, self.now = directory, 0
        self.set("2030-01-01T00:00Z")
        (directory / "quick.toml").write_text('[steps.a]\nkind = "state"\nkey = "k"')
        (directory / "gated.toml").write_text('[steps.a]\nkind = "approval"')

    def set(self, time):
        self.now = datetime.fromisoformat(time).timestamp()

    async def open(self):
        self.runtime = await Runtime.open(
            SessionView("main", "/", 0), self.directory, self.directory, lambda: self.now
        )
        await self.runtime.start()

    async def call(self, line, *words):
        command = parse([*line.split(), *words], TABLE, cwd=str(self.directory))
        return msgspec.to_builtins(
            await Executor(self.runtime).execute(command, Caller(str(self.directory), {}))
        )

    async def rest(self):
        """Until every run has ended or waits for a person, and nothing more can start."""
        schedules, automations = self.runtime.schedules, self.runtime.automations

        def is_at_rest():
            is_owed = any(
                each.view.queued and not schedules.going(name) for name, each in schedules.all.items()
            )
            return not is_owed and all(run.asking for run in automations.going)

        await self.runtime.services.bus.until(is_at_rest, PATIENCE, "rest")

    async def ring(self, time=None):
        """Move the clock, by default to the next due time, and fire the timer. Returns that time."""
        (schedule,) = await self.call("schedule list")
        self.set(time or schedule["next_at"])
        self.runtime.schedules.wake()
        await self.rest()
        return schedule["next_at"]

    async def runs(self):
        return await self.call("automation runs")


@pytest.fixture
async def bench(tmp_path):
    await (made := Bench(tmp_path)).open()
    yield made
    await made.runtime.stop()


@pytest.mark.parametrize(
    ("start", "rule", "times"),
    [
        ("03-09T12:00Z", "--cron=30 2 * * *", ["03-10T03:00:00-04", "03-11T02:30:00-04"]),
        ("11-02T12:00Z", "--cron=30 1 * * *", ["11-03T01:30:00-04", "11-04T01:30:00-05"]),
        ("11-03T06:10Z", "--cron=30 1 * * *", ["11-04T01:30:00-05"]),
        ("11-03T04:30Z", "--cron=0 * * * *", ["11-03T01:00:00-04", "11-03T01:00:00-05", "11-03T02:00:00-05"]),
        ("03-08T17:00Z", "--every=1d", ["03-09T12:00:00-05", "03-10T13:00:00-04"]),
        ("03-09T12:00Z", "--at=2030-03-10T02:30", ["03-10T03:30:00-04"]),
    ],
)
async def test_each_time_gives_one_run_across_a_change_of_the_clocks(bench, start, rule, times):
    bench.set(f"2030-{start}")
    await bench.call("schedule create s quick.toml", rule, *NEW_YORK)
    assert [await bench.ring() for _ in times] == [f"2030-{each}:00" for each in times]
    bench.runtime.schedules.wake()
    await bench.rest()
    assert [each["state"] for each in await bench.runs()] == ["completed"] * len(times)


@pytest.mark.parametrize(("policy", "count"), [("skip", 0), ("once", 1)])
@pytest.mark.parametrize("rule", ["--cron=0 3 * * *", "--every=5h", "--at=2030-01-02T00:00"])
async def test_times_that_were_missed_give_no_run_or_one(bench, policy, count, rule):
    await bench.call("schedule create s quick.toml --zone UTC --missed", policy, rule)
    await bench.runtime.stop()
    bench.set("2030-06-01T12:34Z")
    await bench.open()
    await bench.rest()
    (schedule,) = await bench.call("schedule list")
    assert (len(await bench.runs()), schedule["skipped"]) == (count, 1 - count)
    assert schedule["state"] == "finished" if "--at" in rule else schedule["next_at"] > "2030-06-01T12:34"


@pytest.mark.parametrize(("policy", "count"), [("skip", 1), ("queue", 3)])
async def test_time_that_comes_during_a_run_is_skipped_or_queued(bench, policy, count):
    await bench.call("schedule create s gated.toml --every 1h --zone UTC --overlap", policy)
    for _ in range(3):
        await bench.ring()
    await bench.runtime.stop()
    await bench.open()
    with pytest.raises(Failure, match="awaiting_approval"):
        await bench.call("schedule run-now s")
    for number in range(count):
        await bench.rest()
        runs = await bench.runs()
        assert len(runs) == number + 1
        await bench.call("automation approve", runs[-1]["run_id"])
        await bench.call("automation show --wait", runs[-1]["run_id"])
    await bench.rest()
    assert len(await bench.runs()) == count


async def test_launch_that_fails_leaves_a_run_and_an_inbox_item(bench):
    await bench.call("schedule create s quick.toml --every 1h --zone UTC")
    (bench.directory / "quick.toml").write_text('[steps.a]\nkind = "stat"')
    await bench.ring()
    (run,), (item,) = await bench.runs(), await bench.call("inbox list")
    assert (run["state"], run["schedule"]) == ("failed", "s") and "unknown kind" in item["body"]
    assert (await bench.call("schedule list"))[0]["last_run"] == run["run_id"]


async def test_one_timer_is_set_for_the_earliest_time_and_none_when_nothing_is_due(bench):
    def left():
        timer = bench.runtime.schedules.timer
        return timer and round(timer.when() - asyncio.get_running_loop().time(), -1)

    await bench.call("schedule create a quick.toml --every 50s --zone UTC")
    await bench.call("schedule create b quick.toml --every 20s --zone UTC")
    assert left() == 20
    await bench.call("schedule remove b")
    assert left() == 50
    assert (await bench.call("schedule pause a"))["next_at"] is None is left()
    await bench.ring("2030-01-02T00:00Z")
    await bench.call("schedule update a --missed once --cron", "0 9 * * *")
    assert (await bench.call("schedule resume a"))["next_at"] == "2030-01-02T09:00:00+00:00"
    assert (await bench.call("schedule update a --zone Asia/Tokyo"))["next_at"] == "2030-01-03T09:00:00+09:00"
    assert await bench.runs() == []


async def test_bad_schedule_is_refused(bench):
    for words in (
        (),
        ("--every=1h", "--cron=* * * * *"),
        ("--every=0",),
        ("--cron=61 * * * *",),
        ("--cron=* * * * * *",),
        ("--cron=0 0 30 2 *",),
        ("--at=2020-01-01",),
        ("--at=soon",),
        ("--at=9999-12-31T23:59-12:00",),
        ("--every=1h", "--zone=../etc/passwd"),
        ("--every=1h", "--input=a=b"),
    ):
        with pytest.raises(Failure) as caught:
            await bench.call("schedule create s quick.toml --zone UTC", *words)
        assert caught.value.exit_code == 2, words
    assert await bench.call("schedule list") == []


def test_schedule_runs_by_itself_in_its_makers_directory_and_environment(session):
    session.blueprint("tick", {"a": {"run": "echo $WORD {{ inputs.n }} >>log"}}, inputs={"n": 0})
    made = session.call(
        "schedule create", "s", "tick", "--every", "1s", "--input", "n=1", WORD="tock", TZ="Asia/Tokyo"
    )
    assert made["zone"] == "Asia/Tokyo" and "every 1s" in session.run("schedule", "list").stdout
    log = session.project / "log"
    until(lambda: log.exists() and log.read_text().startswith("tock 1\ntock 1\n"))


@pytest.mark.parametrize("can_start", [True, False])
async def test_schedule_that_keeps_failing_is_one_item_with_a_count(bench, can_start):
    (file := bench.directory / "bad.toml").write_text('[steps.a]\nkind = "shell"\nrun = "exit 3"')
    await bench.call("schedule create often", str(file), "--every=1s")
    if not can_start:
        file.unlink()
    for _ in range(3):
        await bench.ring()
    (item,) = await bench.call("inbox list --all")
    latest = (await bench.call("schedule list"))[0]["last_run"]
    assert (item["count"], item["title"][:8], item["evidence_id"]) == (3, "3 times:", latest)
    if can_start:
        await bench.call("inbox resolve", item["id"], "resume")
        await bench.runtime.services.bus.until(bench.runtime.inbox.open_items, PATIENCE, "its next failure")
        (again,) = await bench.call("inbox list")
        assert (again["count"], again["evidence_id"]) == (1, latest)
