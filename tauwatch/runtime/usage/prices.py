"""What a call costs: at the user's own rates, or else at the list prices that genai-prices ships."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal

from tauwatch.config.settings import Rates
from tauwatch.runtime.journal.tallies import PICO
from tauwatch.runtime.providers.evidence import Used

_FAST = {"speed": "fast", "service_tier": "priority"}  # as Anthropic and OpenAI each call it


def _at_rates(call: Used, rates: Rates) -> int | None:
    parts = (
        *((call.uncached, rates.input), (call.cached, rates.cached_input)),
        *((call.cache_written, rates.cache_write), (call.output, rates.output)),
    )
    if any(tokens and rate is None for tokens, rate in parts):
        return None
    return round(sum(tokens * Decimal(str(rate or 0)) for tokens, rate in parts) * (PICO // 10**6))


def _at_list_prices(call: Used, is_fast: bool) -> int | None:
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=call.uncached + call.cached + call.cache_written,
        cache_read_tokens=call.cached,
        cache_write_tokens=call.cache_written,
        cache_write_1h_tokens=call.written_for_an_hour or None,
        output_tokens=call.output,
    )
    try:
        price = genai_prices.calc_price(
            usage,
            call.model,
            genai_request_timestamp=datetime.fromtimestamp(call.at, UTC),
            price_context=_FAST if is_fast else None,
        )
    except (LookupError, ValueError):
        return None
    return round(price.total_price * PICO)


def picodollars(call: Used, rates: Mapping[str, Rates]) -> int | None:
    """A call's price, or None where none is known.

    Nothing is fetched. The first call is slow, so make it in a thread.
    """
    given = rates.get(call.model)
    if given is None or given.input is None or given.output is None:
        return _at_list_prices(call, call.is_fast)
    own = _at_rates(call, given)
    if own and call.is_fast:  # at the list's premium
        fast = _at_list_prices(call, is_fast=True)
        usual = _at_list_prices(call, is_fast=False)
        return own * fast // usual if fast and usual else own
    return own
