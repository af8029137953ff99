"""Turns the journal's sums of tokens and cost into what is shown."""

from tauwatch.protocol.results.agents import UsageView
from tauwatch.runtime.journal.tallies import PICO


def usage_view(tokens: int, picodollars: int, calls: int, unpriced: int) -> UsageView:
    return UsageView(tokens, picodollars / PICO if calls > unpriced else None, not unpriced)
