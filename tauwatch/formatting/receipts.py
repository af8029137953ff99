"""Says how far a message has got."""

from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Phase, Reason


def progress(delivery: DeliveryView) -> tuple[str, str]:
    """How far a message has got and why no further, and the colour for those words."""
    why = delivery.reason.explanation if delivery.reason else ""
    match delivery.delivery_state:
        case DeliveryState.QUEUED:
            return f"waiting: {why}" if why else "sending", "magenta"
        case DeliveryState.ACCEPTED if delivery.delivery_phase is Phase.FINISHED and not why:
            return "✓ answered", "green"
        case DeliveryState.ACCEPTED if delivery.reason is Reason.USAGE_LIMIT:
            return f"cut short: {why}", "yellow"
        case DeliveryState.ACCEPTED if why:
            return f"× accepted, but {why}", "red"
        case DeliveryState.ACCEPTED:
            return "✓ accepted", "green"
        case DeliveryState.SUBMITTED:
            return why or "typed, awaiting its receipt", "cyan"
        case DeliveryState.FAILED:
            return f"× failed: {why}", "red"
        case DeliveryState.CANCELLED:
            return "cancelled", "dim"
