"""Goes through a long list on the loop in short slices, so that keys and other commands come between."""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
_SLICE = 0.00015  # seconds; a key waits for up to one on its way in, and one on its way back
_RUN = 256  # items that are sorted at once
_TURNS_BETWEEN = 3  # of the loop, since a key's work is a chain of callbacks


async def in_slices(items: Iterable[T]) -> AsyncIterator[T]:
    """The items, which must not change meanwhile. The time that their consumer takes counts too."""
    ends = None
    for item in items:
        if ends is None:
            ends = time.monotonic() + _SLICE
        elif time.monotonic() > ends:
            for _ in range(_TURNS_BETWEEN):
                await asyncio.sleep(0)
            ends = time.monotonic() + _SLICE
        yield item


async def sorted_in_slices(items: list[T], key: Callable[[T], Any]) -> list[T]:
    starts = range(0, len(items), _RUN)
    runs = [sorted(items[start : start + _RUN], key=key) async for start in in_slices(starts)]
    return [item async for item in in_slices(heapq.merge(*runs, key=key))]
