"""Reads an ssh public key, as OpenSSH writes it or as PuTTY and phone apps export it (RFC 4716)."""

import base64
import hashlib
import re
from typing import NamedTuple

from tauwatch.common.errors import Failure
from tauwatch.common.texts import decode_text

LARGEST_KEY = 64 * 1024
_FIELDS = {  # in a key of each type
    "ssh-ed25519": 2,
    "ssh-rsa": 3,
    **{f"ecdsa-sha2-nistp{bits}": 3 for bits in (256, 384, 521)},
    "sk-ssh-ed25519@openssh.com": 3,
    "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}
_EXPORTED = re.compile(r"---- BEGIN SSH2 PUBLIC KEY ----\n(.*)\n---- END SSH2 PUBLIC KEY ----", re.DOTALL)


class PublicKey(NamedTuple):
    type: str
    encoded: str

    @property
    def fingerprint(self) -> str:
        """As `ssh-keygen -l` shows it."""
        digest = hashlib.sha256(base64.b64decode(self.encoded)).digest()
        return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def _decode(encoded: str) -> PublicKey:
    blob = base64.b64decode(encoded, validate=True)
    rest = blob
    fields = []
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        if end > len(rest):
            raise ValueError
        fields.append(rest[4:end])
        rest = rest[end:]
    if len(fields) != _FIELDS[kind := fields[0].decode()]:
        raise ValueError
    return PublicKey(kind, base64.b64encode(blob).decode())


def read_key(path: str) -> PublicKey:
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_KEY + 1)
    except OSError as error:
        code = "not_found" if isinstance(error, FileNotFoundError) else "bad_input"
        raise Failure(code, f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    return parse_key(data, path)


def parse_key(data: bytes, source: str) -> PublicKey:
    """The one key in `data`. `source` is what an error calls it."""
    if len(data) > LARGEST_KEY:
        raise Failure("too_large", f"{source} is over 64 KiB, which no public key is.", "Check the path.")
    lines = [line.strip() for line in decode_text(data, source).splitlines()]
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    if re.match(r"-+ ?BEGIN .*PRIVATE KEY|PuTTY-User-Key-File", text):
        raise Failure("bad_input", f"{source} is a private key.", "Give the public one, which ends in .pub.")
    try:
        if exported := _EXPORTED.fullmatch(text):
            return _decode(
                "".join(line for line in exported[1].replace("\\\n", "").split("\n") if ":" not in line)
            )
        kind, encoded, *_ = text.split()
        if (key := _decode(encoded)).type == kind and "\n" not in text:
            return key
    except (ValueError, LookupError):
        pass
    hint = "Give one whole Ed25519, ECDSA or RSA key on one line, with no options before it."
    raise Failure("bad_input", f"{source} is not one ssh public key.", hint)
