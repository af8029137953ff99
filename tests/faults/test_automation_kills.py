"""The session is killed at every transition of a branching blueprint."""

import contextlib
import random
from collections import Counter

import pytest

from tauwatch.common.errors import Failure
from tests.support.box import is_running
from tests.support.waiting import until

pytestmark = pytest.mark.faults

# Loaded by the session. It dies at the first transition that it has not died at yet: once before the
# journal has it, and once after.
SABOTEUR = """
import os, signal, sys
if "tauwatch.host.session" in sys.orig_argv:
    from tauwatch.runtime.journal.journal import Journal
    commit = Journal._commit_waiting
    def die(when, events):
        with open(os.environ["HOME"] + "/deaths", "a+") as file:
            file.seek(0)
            if new := {f"{when} {each}\\n" for each in events} - set(file):
                file.writelines(new)
                file.flush()
                os.kill(os.getpid(), signal.SIGKILL)
    async def committing(self):
        rows = [row for entry in self._waiting for _, row in entry.statements if isinstance(row, dict)]
        rows = [row for row in rows if row["agent"].startswith("auto.")]
        events = [row["kind"] + " " + row["payload"].split('"')[3] for row in rows]
        die("before", events)
        await commit(self)
        die("after", events)
    Journal._commit_waiting = committing
"""


def logged(name, *needs, **fields):
    return {"run": f"echo {name} >>log; echo {name}", "needs": list(needs), **fields}


STEPS = {
    "start": logged("start"),
    "left": logged("left", "start", retries=2),
    "never": logged("never", "start", when="{{ steps.start.output }} == other"),
    "gate": {"kind": "approval", "needs": ["start"]},
    "twice": {
        "kind": "loop",
        "needs": ["gate"],
        "max": 2,
        "steps": {"inner": logged("inner{{ loop.round }}")},
    },
    "keep": {"kind": "state", "needs": ["left"], "key": "k", "value": "{{ steps.left.output }}"},
    "tell": {"kind": "notify", "needs": ["keep", "never", "twice"], "text": "done"},
}


@pytest.mark.timeout(400)
def test_no_step_runs_twice_unless_a_person_resumes_one_whose_outcome_is_unknown(box):
    (box.home / "sitecustomize.py").write_text(SABOTEUR)
    box.environment["PYTHONPATH"] = str(box.home)
    box.blueprint("flow", dict(random.Random(10).sample(list(STEPS.items()), len(STEPS))))
    box.start()
    finished, resumed, log = {}, Counter(), box.project / "log"

    def go_on():
        if not is_running(box.pid) and box.run("session", "start").returncode == 0:
            box.pid = next((each["pid"] for each in box.report("session", "list")), box.pid)
        with contextlib.suppress(OSError, Failure, ValueError):
            run = box.call("automation run", "flow", key="one")
            for path, step in run["steps"].items():
                if step["state"] in ("completed", "skipped") and (stored := box.query(STORED, f"% {path}")):
                    assert finished.setdefault(path, stored) == stored
            if run["state"] == "awaiting_approval":
                box.call("automation approve", run["run_id"])
            elif run["state"] == "failed":
                for path, step in run["steps"].items():
                    if step["state"] == "failed" and step["kind"] == "shell":
                        assert "outcome is unknown" in step["error"]
                        resumed[step_name(path)] = step["attempts"]
                box.call("automation resume", run["run_id"])
            return box.call("automation runs")[0]["state"] == "completed" and is_running(box.pid) and run

    for _ in range(100):
        deaths = (box.home / "deaths").read_text() if (box.home / "deaths").exists() else ""
        if until(lambda deaths=deaths: go_on() or (box.home / "deaths").read_text() != deaths) is not True:
            break
    events = box.query("SELECT kind, payload ->> 'step' FROM events WHERE agent_id GLOB 'auto.*'")
    deaths = (box.home / "deaths").read_text().splitlines()
    assert {
        f"{when} {kind} {step or 'flow'}" for kind, step in events for when in ("before", "after")
    } <= set(deaths)
    ran = Counter(log.read_text().split())
    assert set(ran) == {"start", "left", "inner1", "inner2"}
    for name, count in ran.items():
        assert count <= resumed[name] + 1
    assert max(Counter(step for kind, step in events if kind == "step_completed").values()) == 1
    assert len(box.inbox("update")) == len(box.call("automation runs")) == 1 and not box.inbox("problem")
    assert len([each for each in box.call("inbox list", "--all") if each["kind"] == "approval"]) == 1


STORED = "SELECT record FROM steps WHERE id LIKE ? AND record ->> '$.view.state' IN ('completed', 'skipped')"


def step_name(path):
    return "".join(path.split("/")[:0:-1]) or path
