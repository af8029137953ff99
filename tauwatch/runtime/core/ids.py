"""Ids and times, as they are stored and shown."""

import hashlib
import secrets


def new_id(prefix: str) -> str:
    """The dot keeps an id from ever being a valid name."""
    return f"{prefix}.{secrets.token_hex(5)}"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode())[:16]
