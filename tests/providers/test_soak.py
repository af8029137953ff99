"""Many messages to each real CLI while every core is busy. `make soak` runs it and prints the tally."""

import contextlib
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.providers.clis import DRIVERS

pytestmark = [pytest.mark.soak, pytest.mark.timeout(3600)]

MESSAGES = int(os.environ.get("SOAK_MESSAGES", 250))
AGENTS, SENDERS = ("amy", "bob"), 4
SHAPES = (
    *("{}", "/clear {}", "!touch ran {}", "{} ends in \\", "{} see @notes", "{}\n\nafter a blank line"),
    *("{}\r\nfrom Windows", "{} 日本語 👩‍👩‍👧", "{}\x1b[201~\r!touch ran", "{}" + "\nmore text" * 200),
)


@contextlib.contextmanager
def every_core_busy():
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def send_all(box, sender):
    """Bursts that queue up, between single messages that meet an agent in any state."""
    chance, sent = random.Random(sender), {}
    for number in range(sender, MESSAGES, SENDERS):
        agent, text = chance.choice(AGENTS), chance.choice(SHAPES).format(f"[[say n{number}]]")
        sent[number] = delivery = box.send(agent, text)
        if chance.random() < 0.4:
            finished(box, delivery)
            time.sleep(chance.random() / 10)
    return {number: finished(box, delivery) for number, delivery in sent.items()}


def finished(box, delivery, patience=300):
    deadline = time.monotonic() + patience
    while (now := box.call("message show", delivery["message_id"]))["delivery_phase"] != "finished":
        assert time.monotonic() < deadline, (
            f"{box.call('agent explain', now['agent'])}\n{box.read(now['agent'])}"
        )
        time.sleep(0.1)
    return now


def ready_to_submitted(box):
    """Milliseconds, for each message that was waiting when its agent became ready."""
    ready_at, sent_at = {}, {}
    for agent, at, kind, text in box.query("SELECT agent_id, at, kind, payload FROM events ORDER BY id"):
        moment, payload = datetime.fromisoformat(at).timestamp(), json.loads(text)
        if kind == "message_sent":
            sent_at[payload["id"]] = moment
        elif kind == "input_state" and payload["state"] == "ready":
            ready_at[agent] = moment
        elif payload.get("event") == "Written" and sent_at[payload["message_id"]] < ready_at[agent]:
            yield 1000 * (moment - ready_at[agent])


@pytest.mark.parametrize("name", DRIVERS)
def test_no_message_is_lost_doubled_or_misdirected(name, install, box, model, capsys):
    cli = install(name)
    for cli.agent in AGENTS:
        cli.start()
    with every_core_busy(), ThreadPoolExecutor(SENDERS) as pool:
        shares = list(pool.map(lambda sender: send_all(box, sender), range(SENDERS)))
    sent = {number: delivery for share in shares for number, delivery in share.items()}
    arrivals = [
        (int(number), re.search(r"under the name (\w+)", json.dumps(request.body))[1])
        for request in model.requests
        for number in re.findall(r"\[\[say n(\d+)", request.prompt)
    ]
    counts = Counter(number for number, _ in arrivals)
    faults = {
        "lost": [number for number in sent if not counts[number]],
        "doubled": [number for number in sent if counts[number] > 1],
        "misdirected": [number for number, agent in arrivals if sent[number]["agent"] != agent],
        "without their answer": [number for number, each in sent.items() if each["answer"] != f"n{number}"],
    }
    tally = ", ".join(f"{len(numbers)} {fault}" for fault, numbers in faults.items())
    median = statistics.median(ready_to_submitted(box))
    with capsys.disabled():
        print(f"\n{name}: {len(sent)} sent, {tally}; ready to submitted, median {median:.0f} ms")
    assert not any(faults.values()), [sent[number] for numbers in faults.values() for number in numbers]
    assert len(sent) == MESSAGES
    assert not (box.project / "ran").exists()
