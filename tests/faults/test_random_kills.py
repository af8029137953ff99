"""The session is killed at random points of deliveries, asks and approvals. The choices are seeded."""

import contextlib
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tauwatch.common.errors import Failure
from tests.support.box import approval
from tests.support.waiting import until

pytestmark = pytest.mark.faults

CLERK = Path(__file__).parents[1] / "support" / "clerk.py"
_DRAFT = "holds a draft"
AGENTS = ("claude", "plain")


class Desk:
    """A person at work, who remembers what was tried and what was acknowledged."""

    def __init__(self, box):
        self.box, self.texts, self.sent, self.asked, self.approvals = box, {}, {}, {}, {}
        self.nudges = []  # where a long message was cut before any of it showed
        box.configure('[delivery]\nreceipt_timeout = "3s"')
        box.start()
        for name in AGENTS:
            (program := box.bin / name).write_text(f"#!{sys.executable}\n{CLERK.read_text()}")
            program.chmod(0o755)
            box.call(
                "agent spawn",
                name,
                "--provider",
                *(["claude"] if name == "claude" else ["command", "--", name]),
            )
        self.pids = [box.wait(name, "ready")["pid"] for name in AGENTS]
        self.identity = {"TAUWATCH_TOKEN": psutil.Process(self.pids[0]).environ()["TAUWATCH_TOKEN"]}

    def act(self, deed, agent, tag):
        """Returns False if it was cut off. The tag is its key, so doing it again does nothing twice."""
        box = self.box
        with contextlib.suppress(OSError, ValueError):
            if deed == "approval":
                item = box.call(*approval(title=tag), key=tag, **self.identity)
                self.approvals.setdefault(tag, None)
                with contextlib.suppress(Failure):  # the first try decided it
                    self.approvals[tag] = box.call("inbox resolve", item["id"], "hold")["choice"]
                return True
            self.texts[tag] = text = f"{tag} {'long ' * 6000 * (deed == 'long')}end"
            answers, words = (self.asked, ("ask", "--no-wait")) if deed == "ask" else (self.sent, ("send",))
            try:
                (answers[tag],) = box.call(*words, agent, text, key=tag)
            except Failure as failure:  # the first try's message is unconfirmed
                (answers[tag],) = failure.result
            return True
        return False

    def is_quiet(self):
        """Clears what a crash has left at a prompt, as its Inbox item would have a person do."""
        for name in AGENTS:
            explained = self.box.call("agent explain", name)
            if explained["evidence"]["prompt_box"] == _DRAFT and explained["state"] != "busy":
                self.box.call("agent input", name, "\x15")
                until(
                    lambda name=name: self.box.call("agent explain", name)["evidence"]["prompt_box"] != _DRAFT
                )
            elif explained["why"].startswith("It reported no turn for the last message"):
                self.nudges.append(name)
                self.box.call("agent input", name, "nudge\r")
                self.box.wait(name, "ready")
            if explained["state"] != "ready" or explained["queued"]:
                return False
        return not self.box.query("SELECT 1 FROM messages WHERE is_open")

    def round(self, number):
        chance = random.Random(number)
        deeds = chance.sample(["send", "send", "long", "ask", "approval"], 3)
        plan = [
            (deed, chance.choice(AGENTS), f"n{number}{letter}")
            for deed, letter in zip(deeds, "abc", strict=True)
        ]
        with ThreadPoolExecutor() as pool:
            outcomes = [pool.submit(self.act, *step) for step in plan]
            time.sleep(chance.random() ** 2 / 6)
            self.box.stop(signal.SIGKILL)
        self.box.start()
        for step, outcome in zip(plan, outcomes, strict=True):
            if not outcome.result() and (step[0] == "approval" or chance.random() < 0.5):
                assert self.act(*step)
        until(self.is_quiet, lambda: (number, [self.box.call("agent explain", name) for name in AGENTS]))

    def tally(self):
        box = self.box
        notes = (path.read_text().splitlines() for path in box.home.glob("*.prompts"))
        prompts = [
            json.loads(line).partition(" [This is request")[0].strip() for lines in notes for line in lines
        ]
        prompts = [each for each in prompts if not each.startswith(("nudge", "[from tauwatch]"))]
        arrivals = Counter(prompt.split()[0] for prompt in prompts)
        stored = [each for each in box.call("message list") if each["text"] in self.texts.values()]
        messages = {each["text"].split()[0]: each for each in stored}
        requests = {each["subject"].split()[0]: each for each in box.call("request list")}
        items = box.call("inbox list", "--all")
        bodies = Counter(item["body"] for item in items)
        problems = {each for item in items for each in item["evidence_ids"]}
        approvals = [(item["title"], item["choice"]) for item in items if item["kind"] == "approval"]
        accepted = {tag for tag, each in messages.items() if each["delivery_state"] == "provider_accepted"}
        unconfirmed = {
            tag
            for tag, each in messages.items()
            if (each["delivery_state"], each["retry_safe"]) == ("failed", False)
            and each["message_id"] in problems
        }
        faults = {
            "lost": [
                *(tag for tag in (*self.sent, *self.asked, *messages) if tag not in accepted | unconfirmed),
                *(tag for tag in accepted if not arrivals[tag]),
                *(tag for tag in self.asked if tag not in requests),
            ],
            "doubled": [*(tag for tag in arrivals if arrivals[tag] > 1), *range(len(stored) - len(messages))],
            "cut or joined": [prompt[:60] for prompt in prompts if prompt not in self.texts.values()],
            "without their answer": [
                tag for tag in accepted if messages[tag]["answer"] != f"answer to {tag}"
            ],
            "completions lost or doubled": [tag for tag in arrivals if bodies[f"answer to {tag}"] != 1],
            "replies lost or doubled": [
                tag
                for tag, each in requests.items()
                if arrivals[tag] and (each["reply"], bodies[f"reply to {tag}"]) != (f"reply to {tag}", 1)
            ],
            "approvals lost or doubled": [
                *(Counter(approvals) - Counter((tag, "hold") for tag in self.approvals)),
                *(tag for tag in self.approvals if (tag, "hold") not in approvals),
            ],
        }
        counts = {"messages": messages, "asks": requests, "unconfirmed": unconfirmed, "approvals": approvals}
        assert len(self.nudges) <= len(unconfirmed)
        return counts | {"needed a prompt by hand": self.nudges}, faults


@pytest.mark.timeout(7200)
@pytest.mark.parametrize(
    "rounds", [20, pytest.param(int(os.environ.get("SOAK_KILLS", 500)), marks=pytest.mark.soak)]
)
def test_nothing_acknowledged_is_lost_and_nothing_is_doubled(box, rounds, request, capsys):
    desk = Desk(box)
    for number in range(rounds):
        desk.round(number)
    counts, faults = desk.tally()
    if request.node.get_closest_marker("soak"):
        with capsys.disabled():
            tally = ", ".join(f"{len(each)} {name}" for name, each in (counts | faults).items())
            print(f"\n{rounds} kills: {tally}")
    assert {name: tags for name, tags in faults.items() if tags} == {}
    assert [agent["pid"] for agent in box.call("agent list")] == desk.pids
    assert len(desk.sent) >= rounds
