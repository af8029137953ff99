"""What a call costs: at the user's own rates, or else at the list prices that genai-prices ships."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal

from tauwatch.protocol.settings import Rates
from tauwatch.runtime.journal.tallies import PICO
from tauwatch.runtime.providers.evidence import Used


def _at_rates(call: Used, rates: Rates) -> int | None:
    parts = (
        *((call.uncached, rates.input), (call.cached, rates.cached_input)),
        *((call.cache_written, rates.cache_write), (call.output, rates.output)),
    )
    if any(tokens and rate is None for tokens, rate in parts):
        return None
    return round(sum(tokens * Decimal(str(rate or 0)) for tokens, rate in parts) * (PICO // 10**6))


def picodollars(call: Used, rates: Mapping[str, Rates]) -> int | None:
    """None where no price is known. Nothing is fetched. The first call is slow, so make it in a thread."""
    if call.model in rates:
        return _at_rates(call, rates[call.model])
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=call.uncached + call.cached + call.cache_written,
        cache_read_tokens=call.cached,
        cache_write_tokens=call.cache_written,
        cache_write_1h_tokens=call.written_for_an_hour or None,
        output_tokens=call.output,
    )
    try:
        at = datetime.fromtimestamp(call.at, UTC)
        return round(
            genai_prices.calc_price(usage, call.model, genai_request_timestamp=at).total_price * PICO
        )
    except (LookupError, ValueError):
        return None
