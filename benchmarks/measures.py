"""Each measure runs both sides in turn, and gives the rows of the report."""

import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import psutil

from benchmarks import checkout, history, load
from benchmarks.client import Client
from benchmarks.rigs import TAUWATCH, Rig, Tauwatch, Tmux
from tauwatch.clients import hook
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.rewinding import store

_MB = 1_000_000
_STOLEN_SHARE = 0.01


class Row(NamedTuple):
    measure: str
    unit: str
    ours: float
    theirs: float  # tmux's, unless the measure names another baseline


Figures = dict[tuple[str, str], float]


def _least_disturbed(run: Callable[[], Figures], tries: int) -> Figures:
    """A virtual machine's host can take the CPU away, which multiplies the times of either side."""
    runs: dict[float, Figures] = {}
    while len(runs) < tries and min(runs, default=1) > _STOLEN_SHARE:
        before = psutil.cpu_times()
        figures = run()
        after = psutil.cpu_times()
        runs[(after.steal - before.steal) / (sum(after) - sum(before))] = figures
    return runs[min(runs)]


def _compare(figures: Callable[[Rig], Figures], hidden: int = 0, rounds: int = 3) -> Iterator[Row]:
    """The median of each figure, over rounds that alternate between the sides."""

    def once(side: type[Rig]) -> Figures:
        with side.running(hidden) as rig:
            return figures(rig)

    results: dict[type[Rig], list[Figures]] = {Tauwatch: [], Tmux: []}
    for side in [*results] * rounds:
        results[side].append(_least_disturbed(partial(once, side), tries=rounds))
    for key in results[Tmux][0]:
        yield Row(*key, *(statistics.median(each[key] for each in side) for side in results.values()))


def _attached(rig: Rig) -> Client:
    client = rig.attach()
    client.read_for(1)
    return client


def _type(client: Client, count: int = 200) -> tuple[list[float], list[int]]:
    """Milliseconds and bytes for each key. No other output holds these characters."""
    times = []
    sizes = []
    chance = random.Random(1)
    for number, key in zip(range(count), itertools.cycle((b"~", b"^", b"`"))):
        if number % 100 == 0:
            client.press(b"\r\x1b[K")
            client.read_for(0.1)
        start = time.perf_counter()
        client.press(key)
        size = client.read_until(key)
        times.append(1000 * (time.perf_counter() - start))
        sizes.append(size + client.read_for(chance.uniform(0.01, 0.04)))
    return times, sizes


def _echo(client: Client, when: str) -> Figures:
    times, _ = _type(client)
    return {
        (f"echo p50, {when}", "ms"): statistics.median(times),
        (f"echo p95, {when}", "ms"): statistics.quantiles(times, n=20)[-1],
    }


def _cpu_share(rig: Rig, client: Client, seconds: float) -> float:
    before = rig.cpu()
    client.read_for(seconds)
    return 100 * (rig.cpu() - before) / seconds


def echo() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        client = _attached(rig)
        return _echo(client, "idle") | {("bytes per keystroke", "B"): statistics.mean(_type(client, 100)[1])}

    return _compare(figures)


def _streaming(agents: int, rounds: int, apart: bool = False) -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        client = _attached(rig)
        when = f"{agents} streaming{', a process each' * apart}"
        with load.streaming(rig.hidden_ttys, apart=apart):
            client.read_for(3 + agents / 25)
            share = _cpu_share(rig, client, 8)
            return _echo(client, when) | {
                (f"CPU, {when}", "%"): share,
                (f"memory, {when}", "MB"): rig.memory() / _MB,
            }

    return _compare(figures, agents, rounds)


def fifty() -> Iterator[Row]:
    yield from _streaming(50, rounds=3)
    yield from _streaming(50, rounds=3, apart=True)


def scale() -> Iterator[Row]:
    yield from _streaming(5, rounds=1)
    yield from _streaming(500, rounds=1)


def flood() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        client = _attached(rig)
        with load.in_background(partial(load.flood, *rig.hidden_ttys)):
            client.read_for(1)
            return _echo(client, "one flooding")

    return _compare(figures, hidden=1)


def per_byte() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        found: Figures = {}
        for number, program in enumerate(load.PROGRAMS):
            data = load.recording(program)
            before = rig.cpu()
            load.write_through(rig, f"hidden{number}", data)
            found[f"CPU per byte, {program}, first pass", "ns"] = 1e9 * (rig.cpu() - before) / len(data)
            times = 10 * _MB // len(data)
            before = rig.cpu()
            load.write_through(rig, f"hidden{number}", data, times)
            found[f"CPU per byte, {program}, repeated", "ns"] = 1e9 * (rig.cpu() - before) / len(data) / times
        return found

    return _compare(figures, hidden=len(load.PROGRAMS))


def per_frame() -> Iterator[Row]:
    def figures(program: str, rig: Rig) -> Figures:
        client = _attached(rig)
        film = load.frames(program)
        sent = 0
        with open(load.open_tty(rig.ttys["shown"]), "wb", buffering=0) as tty:
            for frame in film:
                tty.write(frame)
                sent += client.read_for(0.04)
        return {(f"bytes per frame, {program}", "B"): sent / len(film)}

    for program in load.PROGRAMS:
        yield from _compare(partial(figures, program), rounds=1)


def scrollback() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        before = rig.memory()
        panes = len(rig.hidden_ttys)
        for number in range(panes):
            load.write_through(rig, f"hidden{number}", load.log_lines(10_040))
        return {("memory per 10,000 lines", "MB"): (rig.memory() - before) / panes / _MB}

    return _compare(figures, hidden=20, rounds=1)


def idle() -> Iterator[Row]:
    return _compare(lambda rig: {("CPU, 50 idle", "%"): _cpu_share(rig, _attached(rig), 40)}, 50, rounds=1)


def attach() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        times = []
        whole = []
        for _ in range(11):
            client = rig.attach()
            times.append(1000 * (time.perf_counter() - client.started))
            client.wait_to_have_seen(rig.status_line)
            whole.append(1000 * (time.perf_counter() - client.started))
            client.read_for(0.3)
            rig.detach()
            time.sleep(0.5)
        return {
            ("attach, a session's first", "ms"): times[0],
            ("attach, again", "ms"): statistics.median(times[1:]),
            ("attach to the status line, a session's first", "ms"): whole[0],
            ("attach to the status line, again", "ms"): statistics.median(whole[1:]),
        }

    return _compare(figures, hidden=5)


def reattach() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        memory = []
        for _ in range(100):
            rig.attach().wait_to_have_seen(rig.status_line)
            rig.detach()
            time.sleep(0.3)
            memory.append(rig.memory() / _MB)
        return {("memory after one attach", "MB"): memory[0], ("memory after 100", "MB"): memory[-1]}

    return _compare(figures, hidden=5, rounds=1)


def gigabyte() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        _attached(rig)  # and never read again
        data = load.log_lines(1000)
        memory = []
        for _ in range(10):
            load.write_through(rig, "shown", data, 100 * _MB // len(data))
            memory.append(rig.memory() / _MB)
        return {
            ("memory, unread client, after 0.1 GB", "MB"): memory[0],
            ("memory, unread client, after 1 GB", "MB"): memory[-1],
        }

    return _compare(figures, rounds=1)


def _times_to_deliver(rig: Rig, turn_lasts: float = 0.05) -> list[float]:
    """Milliseconds from a report of rest to the Enter of a waiting message."""
    times = []
    with rig.listener("agent") as heard, open(load.open_tty(rig.ttys["agent"]), "wb", buffering=0) as tty:
        for _ in range(50):
            tty.write(b"\x1b[?2004h\x1b]7501;state=working\x1b\\")
            rig.queue("agent", "Now cover it with tests")
            time.sleep(turn_lasts)
            start = time.perf_counter()
            tty.write(b"\x1b]7501;state=done\x1b\\")
            rig.on_ready("agent")
            while not heard.read(4096).endswith(b"\r"):
                pass
            times.append(1000 * (time.perf_counter() - start))
    return times


def delivery() -> Iterator[Row]:
    def figures(rig: Rig) -> Figures:
        times = _times_to_deliver(rig)
        return {
            ("ready to submitted, p50", "ms"): statistics.median(times),
            ("ready to submitted, p95", "ms"): statistics.quantiles(times, n=20)[-1],
        }

    return _compare(figures, rounds=1)


def _seconds(work: Callable[[], object], rounds: int) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=rounds))


def turns() -> Iterator[Row]:
    """A delivery against one in no repository, and one recording against one `git status`."""
    with Tauwatch.running() as rig:
        bare = statistics.median(_times_to_deliver(rig))
    for count in (1000, 50_000):
        with Tauwatch.running() as rig:
            rig.directory_of_panes = root = rig.home / "project"
            checkout.make(root, count)
            times = _times_to_deliver(rig, turn_lasts=0.4)
            yield Row(f"ready to submitted among {count:,} files", "ms", statistics.median(times), bare)
            files = Checkout(Git.plain(str(root)))
            ours = _seconds(partial(store.record, rig.home / "store", files), 15)
            status = _seconds(partial(files.git.text, "--no-optional-locks", "status", "--porcelain"), 15)
            yield Row(f"recording {count:,} files", "ms", 1000 * ours, 1000 * status)


def conversations() -> Iterator[Row]:
    """Listing 5,000 of Claude Code's, of 200 kB each, against listing none."""
    row = {
        "type": "user",
        "uuid": "u",
        "timestamp": "2030-01-01T00:00:00Z",
        "cwd": "/",
        "message": {"content": "Hi"},
    }
    text = (
        json.dumps(row, separators=(",", ":"))
        + "\n"
        + (json.dumps({"type": "other", "text": "x" * 2000}) + "\n") * 100
    )
    with Tauwatch.running() as rig:
        listing = partial(rig.output_of, TAUWATCH, "conversation", "list")
        none = _seconds(listing, 5)
        (folder := rig.home / ".claude/projects/any").mkdir(parents=True)
        for number in range(5000):
            (folder / f"{number}.jsonl").write_text(text)
        assert listing().count("\n") == 5000
        yield Row("5,000 conversations", "s", _seconds(listing, 5), none)


def _time_to_open(agents: int, items: int, key: bytes, sign: bytes) -> float:
    with Tauwatch.running(hidden=agents - 1) as rig:
        rig.fill_inbox(items)
        client = _attached(rig)
        times = []
        for _ in range(15):
            start = time.perf_counter()
            client.press(b"\x1c" + key)
            client.read_until(sign)
            times.append(1000 * (time.perf_counter() - start))
            client.read_for(0.2)
            client.press(b"\x03")
            client.read_for(0.3)
        return statistics.median(times)


def lists() -> Iterator[Row]:
    picker = (_time_to_open(agents, 0, b"b", b"hidden1      ") for agents in (500, 50))
    yield Row("open the picker, 500 agents against 50", "ms", *picker)
    inbox = (_time_to_open(20, items, b"i", b"Update number") for items in (10_000, 1000))
    yield Row("open the Inbox, 10,000 items against 1,000", "ms", *inbox)


def long_list() -> Iterator[Row]:
    """One client types while `message list` runs again and again."""
    with Tauwatch.running() as rig:
        history.fill_messages(rig, 50_000, queued=False)
        client = _attached(rig)
        idle, _ = _type(client)
        typed = threading.Event()

        def keep_listing() -> list[float]:
            seconds = []
            while not typed.is_set():
                start = time.perf_counter()
                rig.unparsed("message", "list")  # parsing it here would hold up the thread that types
                seconds.append(time.perf_counter() - start)
            return seconds

        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(keep_listing)
            try:
                busy, _ = _type(client)
            finally:
                typed.set()
        idle += _type(client)[0]  # before and after, since a machine's load drifts
        when = "during a list of 50,000 messages against idle"
        yield Row(f"echo p50, {when}", "ms", statistics.median(busy), statistics.median(idle))
        yield Row(f"echo p95, {when}", "ms", *(statistics.quantiles(each, n=20)[-1] for each in (busy, idle)))
        yield Row(f"slowest echo, {when}", "ms", max(busy), max(idle))
        yield Row("that list", "s", statistics.median(listing.result()), 0)


def long_queue() -> Iterator[Row]:
    """CPU, since both take too little time to measure from outside."""

    def figures(count: int) -> Figures:
        found = {}
        with Tauwatch.running() as rig:
            history.fill_messages(rig, count, queued=True)
            client = _attached(rig)

            def open_composer(_: int) -> None:
                client.press(b"\x1cm")
                client.read_until(b"Run the tests")
                client.read_for(0.2)
                client.press(b"\x03")
                client.read_for(0.3)

            def move(number: int) -> None:
                rig.call("message", "move", f"m.{count - number}")

            for name, run in (("message move", move), ("opening the composer", open_composer)):
                before = rig.cpu()
                for number in range(10):
                    run(number)
                found[name, "ms"] = 100 * (rig.cpu() - before)
        return found

    long = figures(3000)
    short = figures(30)
    for name, unit in long:
        yield Row(f"CPU of {name}, 3,000 queued against 30", unit, long[name, unit], short[name, unit])


def journal() -> Iterator[Row]:
    short = history.figures(100_000)
    long = history.figures(1_000_000)
    for measure, unit in long:
        yield Row(
            f"{measure}, 1,000,000 events against 100,000", unit, long[measure, unit], short[measure, unit]
        )


def automation() -> Iterator[Row]:
    """Shell steps that do nothing: each after the last, and all at once."""
    with Tauwatch.running() as rig:
        for shape, needs in (("in a chain", 'needs = ["s{}"]'), ("side by side", "")):

            def per_step(count: int, needs: str = needs) -> float:
                steps = (
                    f'[steps.s{n}]\nkind = "shell"\nrun = "true"\n{needs.format(n - 1) if n else ""}\n'
                    for n in range(count)
                )
                (file := rig.home / "steps.toml").write_text("".join(steps))
                start = time.perf_counter()
                rig.call("automation", "run", str(file), "--wait")
                return 1000 * (time.perf_counter() - start) / count

            pairs = [(per_step(1000), per_step(100)) for _ in range(5)]
            yield Row(
                f"a step {shape}, of 1,000 against 100",
                "ms",
                *map(statistics.median, zip(*pairs, strict=True)),
            )


def start_up() -> Iterator[Row]:
    with Tauwatch.running(hidden=5) as rig:
        environment = rig.environment_of("shown")

        def timed(*argv: str) -> float:
            start = time.perf_counter()
            subprocess.run(argv, env=environment, input=b"{}", stdout=subprocess.DEVNULL, check=True)
            return 1000 * (time.perf_counter() - start)

        for measure, ours, baseline in (
            (
                "a hook, against python -S -I -c pass",
                (sys.executable, "-S", "-I", hook.__file__),
                ("-S", "-I"),
            ),
            ("agent list, against python -c pass", (TAUWATCH, "agent", "list"), ()),
        ):
            pairs = [(timed(*ours), timed(sys.executable, *baseline, "-c", "pass")) for _ in range(40)]
            yield Row(measure, "ms", *map(statistics.median, zip(*pairs, strict=True)))


def git() -> Iterator[Row]:
    """One client types into an agent while another has the Git screen open on it."""
    with Tauwatch.running() as rig:
        checkout.make(root := rig.home / "project")
        (rig.home / "git").write_text(
            f'#!/bin/sh\necho "$@" >>{rig.home}/calls\nexec {shutil.which("git")} "$@"\n'
        )
        (rig.home / "git").chmod(0o755)
        rig.environment["PATH"] = f"{rig.home}:{rig.environment['PATH']}"
        rig.output_of(TAUWATCH, "agent", "set", "shown", f"cwd={root}")
        typist = _attached(rig)
        viewer = _attached(rig)
        os.sync()
        typist.read_for(10)  # or writing the repository out would slow the baseline
        idle = _least_disturbed(partial(_echo, typist, ""), tries=3)

        def refreshes() -> int:
            return (rig.home / "calls").read_text().count("@{upstream}")

        def keep_changing() -> None:
            for number in itertools.count():
                with open(root / "big.py", "a") as file:
                    file.write(f"more{number} = 1\n")
                viewer.press(b"\x1b[6~")
                viewer.read_for(1)

        viewer.press(b"\x1cg")
        viewer.read_until(b"alpha1")
        viewer.press(b"\t")
        with load.in_background(keep_changing):
            for ((name, unit), busy), calm in zip(
                _echo(typist, "Git screen busy").items(), idle.values(), strict=True
            ):
                yield Row(f"{name}, against idle", unit, busy, calm)
        for case, rules in (("ignored", "node_modules\n"), ("not ignored", "")):
            shutil.rmtree(root / "node_modules", ignore_errors=True)
            (root / ".gitignore").write_text(rules)
            viewer.read_for(15)
            before = refreshes()
            began = time.monotonic()
            with ThreadPoolExecutor() as pool:
                installing = pool.submit(checkout.install_packages, root)
                while not installing.done():
                    viewer.read_for(0.2)
            yield Row(
                f"refreshes against seconds, 20,000 new files, {case}",
                "",
                refreshes() - before,
                time.monotonic() - began,
            )


MEASURES = {
    each.__name__: each
    for each in (
        echo,
        fifty,
        flood,
        per_byte,
        per_frame,
        scrollback,
        idle,
        attach,
        reattach,
        delivery,
        turns,
        conversations,
        lists,
        long_list,
        long_queue,
        journal,
        git,
        automation,
        start_up,
        scale,
        gigabyte,
    )
}
