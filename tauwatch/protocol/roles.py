"""How a paired device's connection is marked. Its forced command sets the variable, so it cannot choose."""

from collections.abc import Mapping

from tauwatch.common.errors import Failure

DEVICE = "TAUWATCH_DEVICE"  # NAME:ROLE


def device_of(environment: Mapping[str, str]) -> tuple[str | None, bool]:
    """Its name, and whether it gets only the Inbox."""
    name, _, role = environment.get(DEVICE, "").partition(":")
    return name or None, bool(name) and role != "full"


def inbox_only() -> Failure:
    return Failure("unauthorized", "This device is paired for the Inbox only.")
