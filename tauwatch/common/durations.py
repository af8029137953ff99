"""Parses and formats durations as people write them, such as `30s` or `10m`."""

import re

from tauwatch.common.errors import Failure

_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(ms|s|m|h|d|)")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600, "d": 86400}


def parse_duration(text: str) -> float:
    """The number of seconds in `500ms`, `30s`, `10m`, `2h`, `1d` or `1.5`."""
    match = _DURATION.fullmatch(text.strip())
    if match is None:
        raise Failure("bad_input", f"{text[:80]!r} is not a duration.", "Write 500ms, 30s, 10m or seconds.")
    return float(match[1]) * _SECONDS[match[2]]


def brief_duration(seconds: float) -> str:
    """An age in at most four cells. Seconds are left out so that an idle screen stays still."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "now"


def exact_duration(seconds: float) -> str:
    """A measured time for display: `250ms`, `4.2s`, `3m05s` or `1h20m`."""
    if seconds < 60:
        return f"{seconds * 1000:.0f}ms" if seconds < 1 else f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"
