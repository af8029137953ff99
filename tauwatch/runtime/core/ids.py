"""Makes random ids and digests."""

import hashlib
import secrets


def new_id(prefix: str) -> str:
    """Make a random id. Its dot keeps it from ever being a valid name."""
    return f"{prefix}.{secrets.token_hex(5)}"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode())[:16]
