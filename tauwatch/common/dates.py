"""Parses and formats dates as people write and read them."""

import re
from datetime import UTC, datetime, timedelta

from tauwatch.common.errors import Failure

_AGO = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def parse_date(text: str, now: float) -> float:
    """The Unix time of `2026-03-01`, `2026-03-01T14:00`, the same with a zone, or `7d` ago.

    With no zone, it is local time.
    """
    if ago := re.fullmatch(r"([0-9]{1,4})([mhdw])", text.strip()):
        return max(now - int(ago[1]) * _AGO[ago[2]], 0)
    try:
        if 0 <= (moment := datetime.fromisoformat(text.strip()).timestamp()) < 2**37:
            return moment
    except (ValueError, OverflowError):
        pass
    raise Failure("bad_input", f"{text[:80]!r} is not a date.", "Write 2026-03-01, 2026-03-01T14:00 or 7d.")


def clock_time(iso: str) -> str:
    """A coming moment in local time: `15:00`, and `Mon 15:00` or `Mar 01 15:00` if it is further off."""
    moment = datetime.fromisoformat(iso).astimezone()
    ahead = moment - datetime.now().astimezone()
    day = "" if ahead < timedelta(hours=20) else "%a " if ahead < timedelta(days=6) else "%b %d "
    return moment.strftime(f"{day}%H:%M")


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
