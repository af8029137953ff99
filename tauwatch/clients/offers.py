"""Offers to pair: throwaway ssh keys that can do nothing but hand in a device's public key, once.

An offer is a line in authorized_keys, and a Unix socket on which the process that made it waits. The line's
forced command is this module, which passes the device's key to that socket.
"""

import base64
import contextlib
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from tauwatch.clients import authorized_keys, connection, sshd
from tauwatch.clients.invocation import Invocation
from tauwatch.clients.public_keys import LARGEST_KEY
from tauwatch.clients.waiting import Wait
from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing

LASTS = 120  # seconds
# An offer's id is the pid of the process that made it, and the time at which it ends.
_LINE = re.compile(rb"restrict,expiry-time=.* tauwatch-offer:((\d{1,9})-(\d{1,12}))\s*")
# A P-256 key as RFC 5915 has it, without its public half: the shortest private key that ssh reads.
_BEFORE_SECRET = bytes.fromhex("30310201010420")
_AFTER_SECRET = bytes.fromhex("a00a06082a8648ce3d030107")


class Offer(NamedTuple):
    private_key: str  # the body of an EC PRIVATE KEY block
    ends_at: int
    listener: socket.socket


def _socket_path(offer_id: str) -> str:
    return os.path.join(paths.state_directory(), "offers", offer_id)


def _new_key() -> tuple[str, str]:
    """A private key, and its public key as authorized_keys has it."""
    secret = (1 + secrets.randbelow(2**255)).to_bytes(32)  # which is below the curve's order
    private = base64.b64encode(_BEFORE_SECRET + secret + _AFTER_SECRET).decode()
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f"-----BEGIN EC PRIVATE KEY-----\n{private}\n-----END EC PRIVATE KEY-----\n")
        file.flush()
        done = subprocess.run(["ssh-keygen", "-y", "-P", "", "-f", file.name], capture_output=True, text=True)
    if done.returncode:
        raise Failure("failed", f"ssh-keygen made no key: {done.stderr.strip()}", "Pair with --key.")
    return private, " ".join(done.stdout.split()[:2])


def _withdraw(offer_id: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_socket_path(offer_id))
    authorized_keys.remove(lambda line: (found := _LINE.fullmatch(line)) and found[1].decode() == offer_id)


def sweep() -> None:
    """Remove the offers that have expired, or whose process was killed."""
    with contextlib.suppress(OSError):  # sshd ends them anyway
        for found in filter(None, map(_LINE.fullmatch, authorized_keys.lines())):
            if int(found[3]) < time.time() or not psutil.pid_exists(int(found[2])):
                _withdraw(found[1].decode())


@contextlib.contextmanager
def standing() -> Iterator[Offer]:
    """Make an offer, which stands until the block ends."""
    private, public = _new_key()
    ends_at = int(time.time()) + LASTS
    offer_id = f"{os.getpid()}-{ends_at}"
    command = authorized_keys.forced_command(__name__, offer_id)
    for folder in (paths.state_directory(), os.path.dirname(_socket_path(offer_id))):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    try:
        with sockets.listen(_socket_path(offer_id)) as listener:
            expiry = f'expiry-time="{sshd.expiry_time(ends_at)}"'
            authorized_keys.add(expiry, command, f"{public} tauwatch-offer:{offer_id}")
            yield Offer(private, ends_at, listener)
    finally:
        _withdraw(offer_id)


def _ask(offer_id: str) -> str:
    """Hand in the device's key, which is its command or else its input, and return the desk's answer."""
    signal.alarm(LASTS)  # for a device that sends nothing
    key = os.fsencode(os.environ.get("SSH_ORIGINAL_COMMAND", "")) or sys.stdin.buffer.read(LARGEST_KEY + 1)
    signal.alarm(0)
    wait = Wait(None, None, lambda line: print(line, flush=True))
    try:
        with sockets.connect(_socket_path(offer_id), None) as desk:
            return str(connection.exchange(desk, framing.REQUEST, {"key": key.hex()}, wait))
    except (OSError, connection.CutOff):
        sweep()
        hint = "If the desk is asking about a key, it is not this device's: answer no."
        raise Failure("unauthorized", "That offer has been used, or has ended.", hint) from None


def main() -> int:
    try:
        print(_ask(sys.argv[1]))
    except Failure as failure:
        return Invocation([]).report(failure)
    return 0


if __name__ == "__main__":
    sys.exit(main())
