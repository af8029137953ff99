"""Ids and times, as they are stored and shown."""

import hashlib
import secrets
from datetime import UTC, datetime


def new_id(prefix: str) -> str:
    """The dot keeps an id from ever being a valid name."""
    return f"{prefix}.{secrets.token_hex(5)}"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode())[:16]


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
