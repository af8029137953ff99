"""Measures the CPU and memory that agents' process trees use."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import psutil

from tauwatch.runtime.providers.processes import cpu_seconds

_QUIET_BELOW = 4  # percent of one core
_SAMPLED_OVER = 2  # seconds


class Load(NamedTuple):
    cpu: float | None  # percent of one core since the last sample
    memory: int  # resident bytes
    age: float | None = None  # seconds since the first process started; None if it has gone


def _age(process: psutil.Process | None) -> float | None:
    with contextlib.suppress(psutil.Error):
        return max(time.time() - process.create_time(), 0) if process else None
    return None


class LoadMeter:
    """Samples process trees. It remembers the last sample, since a share of the CPU takes two."""

    def __init__(self) -> None:
        self._used: dict[int, float] = {}
        self._at = 0.0

    def sample(self, roots: Mapping[str, int]) -> dict[str, Load]:
        """The load of the tree under each named pid. It reads every process, so call it in a thread."""
        children = defaultdict(list)
        processes = {each.pid: each for each in psutil.process_iter(["ppid"])}
        for process in processes.values():
            children[process.info["ppid"]].append(process.pid)
        now = time.monotonic()
        used = {}
        loads = {}
        for name, root in roots.items():
            tree = [root]
            memory = 0
            for pid in tree:
                tree += children[pid]
                with contextlib.suppress(psutil.Error, KeyError):
                    memory += processes[pid].memory_info().rss
            used[root] = seconds = cpu_seconds(processes[pid] for pid in tree if pid in processes)
            cpu = 100 * max(seconds - self._used[root], 0) / (now - self._at) if root in self._used else None
            loads[name] = Load(cpu, memory, _age(processes.get(root)))
        self._used = used
        self._at = now
        return loads


async def until_quiet(pid: int, oldest: float, is_wanted: Callable[[], bool]) -> None:
    """Wait until a process tree uses next to no CPU, or is `oldest` seconds old, while that is wanted."""
    meter = LoadMeter()
    while is_wanted():
        load = (await asyncio.to_thread(meter.sample, {"": pid}))[""]
        if load.age is None or load.age > oldest or (load.cpu is not None and load.cpu < _QUIET_BELOW):
            return
        await asyncio.sleep(_SAMPLED_OVER)
