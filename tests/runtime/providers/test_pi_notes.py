"""How the failures that pi's extension reports are sorted."""

import time

import pytest

from tauwatch.runtime.providers.evidence import Cause
from tauwatch.runtime.providers.pi.notes import CallFailure


@pytest.mark.parametrize(("wait", "cause"), [(5, Cause.PASSING), (3600, Cause.LIMIT)])
def test_rate_limit_with_a_long_wait_is_a_usage_limit(wait, cause):
    assert CallFailure("429 rate limit exceeded", 429, time.time() + wait).error.cause is cause


def test_reset_of_a_chatgpt_plan_is_read_from_its_words():
    error = CallFailure("You have hit your ChatGPT usage limit (plus plan). Try again in ~20 min.").error
    assert (error.cause, error.is_approximate) == (Cause.LIMIT, True)
    assert error.resets_at == pytest.approx(time.time() + 1200, abs=60)
