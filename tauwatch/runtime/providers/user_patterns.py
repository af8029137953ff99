"""Searches with a regular expression that a user wrote, in bounded time."""

import functools
import math
import re
import unicodedata
from typing import TypeAlias

import regex

Match: TypeAlias = regex.Match[str]
_TIME_LIMIT = 0.02  # seconds of CPU for one search
_MOST_REPEATS = 20_000
_COUNT = re.compile(r"(\)\s*)?\{(\d+)")


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str) -> "regex.Pattern[str] | None":
    """The compiled pattern. None if compiling would take too long.

    `regex` writes out each counted repeat, outside its time limit.
    """
    counts = [(bool(group), int(digits[:12])) for group, digits in _COUNT.findall(pattern)]
    of_groups = math.prod(max(count, 1) for is_of_group, count in counts if is_of_group)
    if of_groups * (1 + sum(count for is_of_group, count in counts if not is_of_group)) > _MOST_REPEATS:
        return None
    return regex.compile(unicodedata.normalize("NFC", pattern), regex.MULTILINE)


def is_found(pattern: str, text: str) -> bool:
    return search(pattern, text) is not None


def search(pattern: str, text: str) -> Match | None:
    """The pattern's first match in the text. Raises TimeoutError if there is no telling in time."""
    if (compiled := _compiled(pattern)) is None:
        raise TimeoutError
    # Not concurrent, because the limit counts the CPU time of every thread.
    return compiled.search(unicodedata.normalize("NFC", text), concurrent=False, timeout=_TIME_LIMIT)
