"""Goes through a long list on the loop in short slices, so that keys and other commands come between."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")
_SLICE = 0.00015  # seconds; a key waits for up to one on its way in, and one on its way back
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
