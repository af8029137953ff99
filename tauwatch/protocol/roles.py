"""Tells whether a connection comes from a paired device, and what that device may do.

The forced command of the device's ssh key sets the variable, so the device cannot choose its role.
"""

from collections.abc import Mapping

from tauwatch.common.errors import Failure

DEVICE = "TAUWATCH_DEVICE"  # NAME:ROLE


def device_of(environment: Mapping[str, str]) -> tuple[str | None, bool]:
    """The paired device's name, if there is one, and whether it gets only the Inbox."""
    name, _, role = environment.get(DEVICE, "").partition(":")
    return name or None, bool(name) and role != "full"


def may_type(environment: Mapping[str, str]) -> bool:
    """Whether a device that gets only the Inbox may give an agent words of its own there."""
    return environment.get(DEVICE, "").partition(":")[2] == "reply"


def types_no_text() -> Failure:
    hint = "Pair it with the role `reply` for that."
    return Failure("unauthorized", "This device may pick among choices, and type no text.", hint)


def inbox_only() -> Failure:
    return Failure("unauthorized", "This device is paired for the Inbox only.")
