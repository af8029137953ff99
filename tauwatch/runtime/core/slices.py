"""Goes through a long list on the loop in short slices, so that keys and other commands come between."""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, TypeVar

from tauwatch.runtime.core.pacing import Pacing

T = TypeVar("T")
_SLICE = 0.0003  # seconds
_RUN = 256  # items that are sorted at once


async def in_slices(items: Iterable[T], pacing: Pacing) -> AsyncIterator[T]:
    """Yield the items, and give way to the loop after each slice of time.

    They must not change meanwhile. The time that their consumer takes counts too.
    """
    ends = None
    for item in items:
        if ends is None:
            ends = time.monotonic() + _SLICE
        elif time.monotonic() > ends:
            await asyncio.sleep(pacing.rest(asyncio.get_running_loop().time()))
            ends = time.monotonic() + _SLICE
        yield item


async def sorted_in_slices(items: list[T], key: Callable[[T], Any], pacing: Pacing) -> list[T]:
    starts = range(0, len(items), _RUN)
    runs = [sorted(items[start : start + _RUN], key=key) async for start in in_slices(starts, pacing)]
    return [item async for item in in_slices(heapq.merge(*runs, key=key), pacing)]
