"""Queues a night's tasks, lets things go wrong, and answers the Inbox in the morning."""

import contextlib
import json
import os
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

import tauwatch
from tests.providers.clis import MAIN
from tests.providers.night import judge, plan, shop
from tests.providers.night.plan import CAUSES, Fate
from tests.providers.night.script import HAND_BACK, Script
from tests.support.waiting import until

_SEEDS = [int(each) for each in os.environ.get("NIGHT_SEEDS", "1 2 3").split()]
_STUCK_AFTER = 300  # seconds in which nothing reached the model, and no task ended
_SETTLED_AFTER = 3


@pytest.fixture
def box(box):
    """Every process on it loads tauwatch from `site` in its home, so that it can be upgraded."""
    shutil.copytree(Path(tauwatch.__file__).parent, box.home / "site/tauwatch")
    box.environment["PYTHONPATH"] = str(box.home / "site")
    return box


@pytest.fixture
def clis(box, install):
    """Each in its lived-in profile, and with a plan of its own."""
    clis = {name: install(name) for name in MAIN}
    for cli in clis.values():
        cli.trust_worktrees()
        cli.move_in()
    clis["claude"].set(skipDangerousModePermissionPrompt=True)
    box.environment |= {
        "IS_SANDBOX": "1",  # or Claude Code refuses that mode to root
        "CLAUDE_CODE_OAUTH_TOKEN": "made-up-for-claude",
        "OPENCODE_MODELS_PATH": str(box.home / "models.json"),  # an empty catalogue, which halves its start
        "MOCK_API_KEY": "made-up-for-codex",
    }
    return clis


class Night:
    def __init__(self, box, script, mishaps):
        self._box, self._script, self._mishaps = box, script, mishaps
        self._client = None
        self._due_at = None

    def kill(self):
        self._box.stop(signal.SIGKILL)
        self._box.start()

    def upgrade(self):
        site = self._box.home / "site"
        new = shutil.copytree(site / "tauwatch", site / "new")
        (new / "__init__.py").write_text(f'__version__ = "{tauwatch.__version__}.1"\n')
        (site / "tauwatch").rename(site / "old")
        new.rename(site / "tauwatch")
        self._box.restart()

    def client(self):
        """One comes, or its connection is cut."""
        if self._client:
            self._client.hang_up()
        self._client = None if self._client else self._box.attach()

    def end(self):
        if self._client:
            self.client()

    def _let_things_happen(self):
        while self._script.to_kill:  # as the kernel would, when memory runs out
            top = psutil.Process(self._box.agent(self._script.to_kill.pop())["pid"])
            max([top, *top.children(recursive=True)], key=_memory_of).kill()
        if self._mishaps and len(self._script.log) >= self._mishaps[0][0]:
            self._due_at = self._due_at or time.monotonic() + self._mishaps[0][1]
            if time.monotonic() > self._due_at:
                self._due_at = None
                getattr(self, self._mishaps.pop(0)[2])()

    def run_until_all_wait(self):
        """Until every task that is left has had an Inbox item for a while, or nothing moves any more."""
        last, since = None, 0

        def is_over():
            nonlocal last, since
            self._let_things_happen()
            agents = {each["name"] for each in self._box.call("agent list")}
            items = judge.open_items(self._box)
            state = agents, [each["id"] for each in items], sum(map(len, list(self._script.log.values())))
            if state != last:
                last, since = state, time.monotonic()
            all_wait = (
                agents <= {each["agent"] for each in items if each["choices"] or judge.is_unconfirmed(each)}
                and not self._mishaps
            )
            return time.monotonic() - since > (_SETTLED_AFTER if all_wait else _STUCK_AFTER)

        until(is_over, patience=float("inf"), longest_gap=0.5)


def _memory_of(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.memory_info().rss
    return 0


def _queue(box, tasks):
    box.call("config set", "agents.max_working", plan.SLOTS)
    for task in tasks:
        mode = ("--mode", "all")
        if task.fate is Fate.PERMISSION:
            mode = () if task.cli == "opencode" else ("--mode", "ask")
        box.call("task", task.title, "--provider", task.cli, "--name", task.name, *mode, "--then", "land")
        if task is tasks[0]:
            (approval,) = box.inbox("approval")  # of the check, before going to bed
            box.call("inbox resolve", approval["id"], "allow")


def _answer(box, tasks):
    fates = {task.name: task.fate for task in tasks}
    for item in judge.open_items(box):
        if judge.is_unconfirmed(item):
            box.call("message retry", item["evidence_id"], "--force")
        elif "clear it" in item["choices"]:  # what is left of an unconfirmed message
            box.call("inbox resolve", item["id"], "clear it")
        elif (fate := fates.get(item["agent"])) in CAUSES and CAUSES[fate][1] in item["choices"]:
            box.call("inbox resolve", item["id"], CAUSES[fate][1])


def _check(box, faults):
    def describe(agent):
        return f"{json.dumps(agent)}\n{box.read(agent['id']).strip() if agent['pid'] else ''}"

    faults = list(faults)
    assert not faults, "\n\n".join([*faults, *map(describe, box.call("agent list")[:20])])


def _summary(count, waiting, script):
    asked = [each for log in script.log.values() for each in log]
    failed = sum(not each.is_served for each in asked)
    handed_back = sum(each.is_served and HAND_BACK in each.prompt for each in asked)
    causes = ", ".join(f"{number} {cause}" for cause, number in sorted(waiting.items()))
    return (
        f"{count - waiting.total()} of {count} landed by morning, and the rest once answered ({causes}). "
        f"{failed} of {len(asked)} requests failed, and {handed_back} landings were handed back."
    )


@pytest.mark.timeout(7200)
@pytest.mark.parametrize(
    ("count", "seed"),
    [
        pytest.param(10, 1, marks=pytest.mark.providers),
        *(
            pytest.param(int(os.environ.get("NIGHT_TASKS", 100)), seed, marks=pytest.mark.night)
            for seed in _SEEDS
        ),
    ],
)
def test_night(box, model, clis, count, seed, request, capsys):
    began = time.monotonic()
    repo = shop.create(box)
    tasks = plan.tasks_for(seed, count, MAIN)
    script = Script(model, clis, tasks, repo)
    request.addfinalizer(script.morning.set)
    night = Night(box, script, plan.mishaps_for(seed, count))
    _queue(box, tasks)

    night.run_until_all_wait()
    _check(box, [*judge.morning(box, repo, tasks, script), *judge.prompts(tasks, script)])
    waiting = Counter(
        "unconfirmed"
        if judge.is_unconfirmed(item)
        else next(t.fate for t in tasks if t.name == item["agent"])
        for item in judge.open_items(box)
    )
    minutes = (time.monotonic() - began) / 60

    script.morning.set()
    for _ in range(3):  # one that was unconfirmed may then have its box cleared, and meet its own fate
        _answer(box, tasks)
        night.run_until_all_wait()
    _check(box, [*judge.history(box, repo, tasks), *judge.prompts(tasks, script)])
    night.end()
    until(lambda: not any(judge.leftovers(box, repo)), lambda: "\n".join(judge.leftovers(box, repo)))

    if request.node.get_closest_marker("night"):
        with capsys.disabled():
            print(f"\nSeed {seed}, {minutes:.0f} minutes: {_summary(count, waiting, script)}")
