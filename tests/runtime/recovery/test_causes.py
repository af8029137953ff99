"""How errors are sorted, and when a limit is next tried."""

from datetime import datetime

import pytest
from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Cause, TurnError
from tauwatch.runtime.providers.gemini.forms import limit_in
from tauwatch.runtime.recovery.limits import after_error
from tauwatch.runtime.recovery.wording import continuation


@pytest.mark.parametrize(
    ("words", "cause", "status"),
    [
        ("You've hit your weekly limit · resets Mon 9am", "limit", None),
        ("API Error: Request rejected (429) · The usage limit has been reached", "limit", 429),
        ("You exceeded your current quota", "limit", None),
        ("API Error: Server is temporarily limiting requests (not your usage limit)", "passing", None),
        ("Rate limit reached for gpt-5 on tokens per min", "passing", None),
        ("API Error: 529 Overloaded", "passing", 529),
        ("API Error: Unable to connect to API (ECONNREFUSED)", "passing", None),
        ('[API Error: {"error":{"code":400,"message":"quota project is not set"}}]', "lasting", 400),
        ("unexpected status 401 Unauthorized: could not connect your key", "lasting", 401),
        ("Context limit reached", "lasting", None),
        ("Credit balance is too low", "lasting", None),
    ],
)
def test_words_and_status_give_the_cause(words, cause, status):
    error = classify(words)
    assert (error.cause, error.status) == (cause, status)


def test_only_a_try_makes_the_interval_grow_and_it_stops_at_half_an_hour():
    error = TurnError(Cause.LIMIT, "used up")
    limit = after_error(None, error, "a", 0)
    assert after_error(limit, error, "b", 5) == limit
    waits = [limit.next_try]
    for _ in range(9):
        limit = after_error(replace(limit, probe_id="a"), error, "a", 0)
        waits.append(limit.next_try)
    assert waits == [15, 30, 60, 120, 240, 480, 960, 1800, 1800, 1800]


def test_reset_time_is_kept_until_it_has_passed():
    limit = after_error(None, TurnError(Cause.LIMIT, "", resets_at=100), "a", 0)
    untold, stale = TurnError(Cause.LIMIT, ""), TurnError(Cause.LIMIT, "", resets_at=100)
    assert after_error(replace(limit, probe_id="a"), untold, "a", 50).until == 100
    assert after_error(None, stale, "a", 200).until == 215


@pytest.mark.parametrize(
    ("named", "reset"),
    [
        ("11:59 PM", (1, 23, 59, 0)),
        ("12:05\u202fAM", (2, 0, 5, 0)),
        ("3:00 PM", (1, 15, 0, 40)),
        ("9:00 AM", (2, 9, 0, 0)),
    ],
)
def test_geminis_reset_is_the_next_such_time(named, reset):
    lines = f"Usage limit reached for gemini-2.5-pro.\nAccess resets at {named} UTC."
    error = limit_in(lines, datetime(2026, 3, 1, 15, 0, 30))
    assert (error.resets_at, error.words) == (datetime(2026, 3, *reset).timestamp(), lines.partition("\n")[0])


def test_lost_task_is_repeated_once_however_often_it_is_lost():
    first = continuation(TurnError(Cause.PASSING, "", lost_prompt="Fix the build\n"))
    again = continuation(TurnError(Cause.PASSING, "", lost_prompt=f"[from tauwatch] {first}"))
    assert again == first and first.endswith("Fix the build")
