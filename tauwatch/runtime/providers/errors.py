"""Sorts a CLI's message about a failed model call into the causes that the runtime acts on."""

import re

from tauwatch.runtime.providers.evidence import Cause, TurnError

_STATUS = re.compile(r"""(?:API Error:|\bstatus:?|\bcode\\?":|\()\s*([45]\d\d)\b""", re.IGNORECASE)
_LIMIT = re.compile(
    r"(?<!not your )(?:usage|session|hour|daily|weekly|monthly|spend) limit|hit your .{0,40}limit"
    r"|quota|out of (?:extra )?usage",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"overload|capacity|high demand|rate.?limit|limiting requests|timed? ?out|connect|network|ECONN|socket"
    r"|fetch failed|internal server|unavailable",
    re.IGNORECASE,
)
_TOO_MANY_REQUESTS = 429
_TIMEOUT = 408
_LONGEST = 2000


def classify(words: str, status: int | None = None) -> TurnError:
    """The error that a CLI's message and HTTP status stand for.

    The status decides where there is one, except that a 429 can be a limit or a passing throttle.
    """
    words = words[:_LONGEST]
    if status is None and (found := _STATUS.search(words)):
        status = int(found[1])
    if status in (None, _TOO_MANY_REQUESTS) and _LIMIT.search(words):
        return TurnError(Cause.LIMIT, words, status)
    if status is None:
        is_passing = _PASSING.search(words) is not None
    else:
        is_passing = status in (_TOO_MANY_REQUESTS, _TIMEOUT) or status >= 500
    return TurnError(Cause.PASSING if is_passing else Cause.LASTING, words, status)
