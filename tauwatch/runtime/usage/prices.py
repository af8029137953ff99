"""List prices, from the table that genai-prices ships. Nothing is fetched."""

from datetime import UTC, datetime

from tauwatch.runtime.providers.evidence import Used

PICO = 10**12


def picodollars(call: Used) -> int | None:
    """None for a model that the table lacks. The first call is slow, so make it in a thread."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=call.uncached + call.cached + call.cache_written,
        cache_read_tokens=call.cached,
        cache_write_tokens=call.cache_written,
        output_tokens=call.output,
    )
    try:
        at = datetime.fromtimestamp(call.at, UTC)
        return int(genai_prices.calc_price(usage, call.model, genai_request_timestamp=at).total_price * PICO)
    except (LookupError, ValueError):
        return None
