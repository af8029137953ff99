"""Many agents, much output and stalls. These count bytes and wake-ups; `make bench` has the times."""

import os
import signal

import psutil
import pytest

from tests.support.processes import command_lines
from tests.support.puppet import Puppet
from tests.support.waiting import until

pytestmark = pytest.mark.faults

STREAM = "n=0; while :; do n=$((n + 1)); printf '\\033[H\\033[33mframe\\033[m %s' $n; sleep 0.1; done"
MB = 1_000_000


def run(session, name, script):
    session.call("agent spawn", name, "--provider", "command", "--", "sh", "-c", script)


def wait_for_frames(session, name, count):
    def frame():
        return int(session.read(name).removeprefix("frame").strip() or 0)

    goal = frame() + count
    until(lambda: frame() >= goal)


def wait_until_asleep(pid):
    """Until the process has not been woken in a hundred looks."""
    process, seen = psutil.Process(pid), []

    def is_asleep():
        seen.append(process.num_ctx_switches())
        # One that waits for a processor is not switched either.
        return seen[-100:] == [seen[-1]] * 100 and process.status() == psutil.STATUS_SLEEPING

    until(is_asleep, longest_gap=0.005)


def test_a_key_costs_only_its_echo_beside_20_streaming_and_80_paused_agents(session):
    run(session, "echo", "stty raw -echo; printf here:; exec cat")
    terminal = session.attach()
    for number in range(80):
        run(session, f"paused{number}", "exec cat")
        session.call("agent pause", f"paused{number}")
    for number in range(20):
        run(session, f"busy{number}", STREAM)
    terminal.wait_for("here:")
    wait_for_frames(session, "busy19", 10)

    typed, costs = "", []
    for key in "abcdefghijklmnopqrstuvwxyz":
        typed, before = typed + key, len(terminal.output)
        terminal.press(key)
        terminal.wait_for(f"here:{typed}")
        wait_for_frames(session, "busy0", 1)
        costs.append(len(terminal.output) - before)
    assert sorted(costs)[len(costs) // 2] == 1
    assert b"frame" not in terminal.output


def test_session_that_was_stopped_catches_up_and_goes_back_to_sleep(session):
    bot, go = session.puppet(), session.home / "go"
    os.mkfifo(go)
    run(session, "counter", f"read line <{go}; seq 200000; printf done; exec cat")
    counter = psutil.Process(session.agent("counter")["pid"])
    terminal = session.attach()
    bot.say("shown")
    terminal.wait_for("shown")

    os.kill(session.pid, signal.SIGSTOP)
    try:
        terminal.press("typed meanwhile")
        bot.say(" and more")
        go.write_text("")
        (seq,) = until(
            lambda: [
                child
                for child in counter.children()
                if ["seq"] in [words[:1] for words in command_lines([child])]
            ]
        )
        wait_until_asleep(seq.pid)  # on a full pty
    finally:
        os.kill(session.pid, signal.SIGCONT)

    bot.wait_for(b"typed meanwhile")
    terminal.wait_for("shown and more")
    session.wait_for_text("counter", "199999\n200000\ndone")
    wait_until_asleep(session.pid)


def test_client_that_reads_nothing_holds_up_no_agent_and_no_memory(session):
    loud, other = session.puppet("loud"), session.puppet("other")
    stalled = session.attach()
    loud.say("shown")
    stalled.wait_for("shown")
    stalled.reading.clear()

    memory = []
    for batch in range(5):
        loud.say("".join(f"\x1b[3{n % 7}m{batch} {n} {f'{n * n:x} ' * 6}\r\n" for n in range(120_000)))
        loud.say(f"end of {batch}")
        session.wait_for_text("loud", f"end of {batch}")
        other.say(f"alive {batch} ")
        session.wait_for_text("other", f"alive {batch}")
        memory.append(psutil.Process(session.pid).memory_info().rss)
    assert memory[-1] - memory[1] < 8 * MB  # of the 24 MB printed in between

    before = len(stalled.output)
    stalled.reading.set()
    stalled.wait_for("end of 4")
    assert len(stalled.output) - before < MB


def test_idle_agents_with_large_transcripts_cost_no_reads(session):
    transcript = session.home / "transcript.jsonl"
    transcript.write_text('{"type": "progress"}\n' * 50_000)
    with Puppet(session.home / "claude") as puppet:
        (session.bin / "claude").symlink_to(puppet.program)
        for number in range(40):
            session.call("agent spawn", f"idle{number}", "--provider", "claude")
            puppet.wait_for_launch()
            puppet.hook("SessionStart", source="startup", transcript_path=str(transcript))
        session.attach()
        wait_until_asleep(session.pid)

        before = psutil.Process(session.pid).io_counters().read_chars
        assert len(session.call("agent list")) == 40
        wait_until_asleep(session.pid)
        read = psutil.Process(session.pid).io_counters().read_chars - before
        assert read < transcript.stat().st_size / 4  # the rest is /proc, to learn whose the caller is


def test_floods_lose_nothing_and_can_end_while_someone_types_elsewhere(session):
    run(session, "echo", "stty raw -echo; printf here:; exec cat")
    terminal, go = session.attach(), session.home / "go"
    terminal.wait_for("here:")
    for name, then in (("stays", "exec cat"), ("exits", "exit")):
        run(session, name, f"until [ -e {go} ]; do sleep 0.01; done; seq 100000; printf done; {then}")

    def both_have_finished():
        terminal.press("x\b")
        go.touch()
        return all("99999\n100000\ndone" in session.read(name) for name in ("stays", "exits"))

    until(both_have_finished)
    terminal.press("alive")
    terminal.wait_for("here:alive")
