"""What the `host` and `remote` commands return."""

from typing import Literal

from msgspec import Struct


class HostView(Struct, frozen=True):
    name: str
    destination: str
    session_id: str
    state: Literal["up", "down", "connecting", "unknown"] = "unknown"  # unknown while no session follows it
    reason: str | None = None  # why it is down


class DeviceView(Struct, frozen=True):
    """A paired device, such as a phone, that may reach this machine over ssh."""

    name: str
    role: str
    key_type: str
    fingerprint: str
    connections: int
