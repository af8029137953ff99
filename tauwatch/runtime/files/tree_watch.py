"""Follows whole directory trees, at a pace that leaves the machine to the agents.

The watching is done by a process, `watcher.py`, because pygit2 holds the interpreter's lock while it works
out what Git ignores. For a few folders, use `core/folder_watch.py`.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.workers import start_helper

log = logging.getLogger(__name__)
_REST = 3  # times as long as the refresh took
_SLOWEST = 4.0
_MOST_TRIES = 3


async def _reports(roots: Sequence[str]) -> AsyncGenerator[set[str]]:
    """The changed roots, until the watching process ends."""
    watcher = await start_helper("tauwatch.runtime.files.watcher", *roots)
    assert watcher.stdin and watcher.stdout
    logged: set[str] = set()
    try:
        while printed := await watcher.stdout.read(1 << 20):
            lines = printed.decode().splitlines()
            for fault in {line[2:] for line in lines if line.startswith("!")} - logged:
                log.warning("A watch of directories failed with %s, and is started again", fault)
                logged.add(fault)
            if changed := {
                roots[int(each)] for line in lines if not line.startswith("!") for each in line.split()
            }:
                yield changed
    finally:
        watcher.stdin.close()
        await watcher.wait()


async def follow(
    roots: Sequence[str], refresh: Callable[[set[str]], Awaitable[object]], pause: float
) -> None:
    """Call `refresh` with the roots that have changed, until cancelled.

    While changes keep coming, the pause between refreshes grows. A watcher that ends is started again. If
    several in a row report nothing, that raises Failure.
    """
    wait = pause
    tries = 0
    while tries < _MOST_TRIES:
        tries += 1
        idle_since = time.monotonic()
        async with contextlib.aclosing(_reports(roots)) as reports:
            async for changed in reports:
                tries = 0
                began = time.monotonic()
                wait = pause if began - idle_since > 1.5 else min(wait * 1.5, max(pause, _SLOWEST))
                await refresh(changed)
                await asyncio.sleep(max(wait, _REST * (time.monotonic() - began)))
                idle_since = time.monotonic()
        log.warning("The process that watches directories has ended")
        await asyncio.sleep(pause)
    raise Failure("failed", "Changes cannot be watched: the process that does it keeps ending.")
