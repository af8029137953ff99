"""Hands one provider hook to the session, and whatever happens, succeeds quickly and silently.

An agent waits for this on every prompt and tool call, so it runs as `python -S -I hook.py` and
imports only built-in modules. That is why it spells out its one frame instead of using `framing`.
"""

import _socket
import posix

# The payload is in the session's socket before the wait starts. The wait only keeps it ahead of
# what the agent prints next.
PATIENCE = 0.5


def main() -> None:
    environment = posix.environ
    parts = [environment.get(b"TAUWATCH_TOKEN", b""), b"\n", environment.get(b"TAUWATCH_LAUNCH", b""), b"\n"]
    while part := posix.read(0, 1 << 20):
        parts.append(part)
    payload = b"".join(parts)
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    try:
        posix.chdir(environment.get(b"TAUWATCH_SESSION_DIR", b""))  # a socket's address must be short
        connection.connect("session.sock")
        connection.sendall(b"H" + len(payload).to_bytes(4, "big") + payload)
        connection.recv(1)
    except OSError:
        pass  # an unreachable session must not disturb the agent


if __name__ == "__main__":
    main()
    posix._exit(0)
