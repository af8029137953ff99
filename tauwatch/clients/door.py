"""The program that sshd runs when a paired device logs in: the forced command of its key.

What the device asked to run is read as tauwatch's words, and checked against its role.
"""

import os
import shlex
import sys

from tauwatch.clients import device_connections, devices, identity
from tauwatch.clients.entry import run
from tauwatch.clients.invocation import Invocation
from tauwatch.common.errors import Failure
from tauwatch.protocol import roles


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Failure("bad_usage", f"{error}.", "Quote text as in a shell.") from None
    if words[-1:] == ["--stdio"]:  # however `--host` spelt the program
        return words[-1:]
    return words[1:] if words and os.path.basename(words[0]) == "tauwatch" else words


def _admit(name: str, role: str, fingerprint: str) -> Invocation:
    device_connections.register(name)  # first, so that a revoke finds either it or nothing to let in
    # A connection that stays open can run this again without showing its key.
    if not any((name, role, fingerprint) == (*each[:2], each.key.fingerprint) for each in devices.stored()):
        raise Failure("unauthorized", "This device is no longer paired.")
    invocation = Invocation(_words(os.environ.pop("SSH_ORIGINAL_COMMAND", "")))
    # Before the words are parsed, which may read a file.
    if identity.is_inbox_only() and (
        invocation.host is not None or invocation.words[:1] not in ([], ["inbox"], ["--stdio"])
    ):
        raise roles.inbox_only()
    identity.check_session(invocation.session)
    return invocation


def main() -> int:
    name, role, fingerprint, session_id = sys.argv[1:]
    os.environ |= {roles.DEVICE: f"{name}:{role}", "TAUWATCH_SESSION": session_id}
    try:
        invocation = _admit(name, role, fingerprint)
    except Failure as failure:
        return Invocation([]).report(failure)
    return run(invocation)


if __name__ == "__main__":
    sys.exit(main())
