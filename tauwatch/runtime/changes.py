"""Keeps something up to date with directories, at a pace that leaves the machine to the agents."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.workers import start_helper

_REST = 3  # times as long as the refresh took
_SLOWEST = 4.0


async def follow(
    roots: Sequence[str], refresh: Callable[[set[str]], Awaitable[object]], pause: float
) -> None:
    """Runs until it is cancelled. While changes keep coming, the pause between refreshes grows."""
    watcher = await start_helper("tauwatch.runtime.watcher", *roots)
    assert watcher.stdin and watcher.stdout
    wait = pause
    try:
        while True:
            began = time.monotonic()
            heard = await watcher.stdout.read(65536)
            if not heard or b"!" in heard:
                cause = heard.partition(b"!")[2].decode(errors="replace").strip() or "its process ended"
                raise Failure("failed", f"Changes cannot be watched: {cause}.")
            wait = pause if time.monotonic() - began > 1.5 else min(wait * 1.5, max(pause, _SLOWEST))
            began = time.monotonic()
            await refresh({roots[int(number)] for number in heard.split()})
            await asyncio.sleep(max(wait, _REST * (time.monotonic() - began)))
    finally:
        watcher.stdin.close()
