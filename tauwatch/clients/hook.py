"""Hands one provider hook to the session, and whatever happens, succeeds quickly and silently.

An agent waits for this on every prompt and tool call, so it runs as `python -S -I hook.py` and
imports only built-in modules. That is why it spells out its one frame instead of using `framing`.
"""

import _socket
import posix
import time

# The session has the payload before the wait starts. The wait only keeps it ahead of what the agent
# prints next.
PATIENCE = 0.5


def spool(folder: bytes, payload: bytes) -> bool:
    """Leave it where a session will find it, also one that starts later. False on a full disk."""
    name = b"%020d.%d" % (time.monotonic_ns(), posix.getpid())
    try:
        with open(unfinished := folder + b"/." + name, "wb") as file:
            file.write(payload)
        posix.rename(unfinished, folder + b"/" + name)
    except OSError:
        return False
    return True


def main() -> None:
    directory, agent, launch, token = (
        posix.environ.get(b"TAUWATCH_" + name, b"")
        for name in (b"SESSION_DIR", b"AGENT", b"LAUNCH", b"TOKEN")
    )
    with open(0, "rb") as given:
        payload = given.read()
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    posix.umask(0o077)
    try:
        posix.chdir(directory)  # a socket's address must be short
        is_spooled = spool(b"hooks/%s.%s" % (agent, launch), payload)
        message = b"%s\n%s\n%s" % (token, launch, b"" if is_spooled else payload)
        connection.connect("session.sock")
        connection.sendall(b"H" + len(message).to_bytes(4, "big") + message)
        connection.recv(1)
    except OSError:
        pass  # an unreachable session must not disturb the agent


if __name__ == "__main__":
    main()
    posix._exit(0)
