"""What sleep saves and costs with twenty real agents. `make soak` runs it and prints the figures."""

import statistics
import time

import psutil
import pytest

from tauwatch.runtime.providers.processes import with_descendants
from tests.providers.clis import DRIVERS, MAIN

pytestmark = [pytest.mark.soak, pytest.mark.timeout(3600)]


def megabytes(processes):
    """Proportional set size, which counts a shared page once."""
    return sum(each.memory_full_info().pss for each in processes) / 1e6


def test_twenty_agents_awake_and_asleep(box, model, install, capsys):
    for name in MAIN:
        install(name)
    clis = [DRIVERS[name](box, f"{name}{number}") for name in MAIN for number in range(5)]
    for cli in clis:
        cli.start()
        cli.ask(f"I am {cli.agent}")
    pids = [box.wait(cli.agent, "ready")["pid"] for cli in clis]
    own = [psutil.Process(box.pid), psutil.Process(pids[0]).parent()]
    awake = megabytes([*own, *(each for pid in pids for each in with_descendants(pid))])
    for cli in clis:
        box.call("agent sleep", cli.agent)
    asleep = megabytes(own)

    waking = {name: [] for name in MAIN}
    for cli in clis:
        began = time.monotonic()
        box.send(cli.agent, "wake up", "--wait", "accepted")
        waking[cli.name].append(time.monotonic() - began)
        cli.ask("who are you?")
        assert f"I am {cli.agent}" in str(model.requests[-1].body)
        box.call("agent pause", cli.agent)
    with capsys.disabled():
        print(f"\nTwenty agents and tauwatch: {awake:,.0f} MB awake, {asleep:,.0f} MB asleep")
        for name, times in waking.items():
            print(f"{name}: {statistics.median(times):.1f} s from a message to its receipt")
