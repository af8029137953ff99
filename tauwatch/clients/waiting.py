"""Times a client's wait for its session, and tells the person why it takes long.

The client keeps the time itself, since a stopped session keeps none.
"""

import os
import select
import socket
import time
from collections.abc import Callable

from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing

Note = Callable[[str], object] | None  # is given a line for the person who waits
_GRACE = 2.0  # for the session's own answer to a timeout, which says more
_QUIET_FOR = 2.0  # before the wait is looked into
_ANSWERS_WITHIN = 2.0
_IF_STOPPED = "If its process is stopped, continue it with `kill -CONT`."


def answers(directory: str, patience: float | None = _ANSWERS_WITHIN) -> bool:
    """False if the session there takes a connection and then does nothing."""
    try:
        with sockets.connect(os.path.join(directory, paths.SOCKET), patience) as session:
            session.sendall(framing.frame(framing.HOOK, b""))  # of no agent, so any version only hangs up
            session.recv(1)
    except (TimeoutError, BlockingIOError):
        return False
    except OSError:
        pass  # it has gone, which its caller finds out
    return True


def silence(directory: str) -> str:
    """The line that tells a person that their session does not answer."""
    return f"Waiting for session {os.path.basename(directory)!r}, which does not answer. {_IF_STOPPED}"


class Wait:
    """The deadline and progress notes of one command.

    `directory` is the session's, unless that is on another host.
    """

    def __init__(self, directory: str | None = None, timeout: float | None = None, note: Note = None) -> None:
        self.note = note
        self._directory = directory
        self._timeout = timeout
        self._began = time.monotonic()
        self._has_explained = False

    def left(self) -> float | None:
        """Seconds until it is given up, if it ever is. Raises once that time has come."""
        if self._timeout is None:
            return None
        left = self._began + self._timeout + _GRACE - time.monotonic()
        if left <= 0:
            message = f"Timed out after {self._timeout:g}s: the session does not answer."
            raise Failure("timed_out", message, f"{_IF_STOPPED} The command may still run then.")
        return left

    def for_a_start(self) -> None:
        """Check the deadline, and explain a long wait for the start lock.

        Call it again and again while another client holds that lock.
        """
        self.left()
        if time.monotonic() - self._began > 2 * _QUIET_FOR:
            self._explain("Waiting for another command, which is starting or restarting the session.")

    def until_ready(self, connection: socket.socket, event: int) -> None:
        """Return once `connection` can be read or written, as the `select.POLL…` event says."""
        poller = select.poll()
        poller.register(connection, event)
        while True:
            left = self.left()
            # With a timeout, the failure will say it.
            directory = self._directory if left is None and self.note and not self._has_explained else None
            patience = _QUIET_FOR if directory else left and min(left, 3600)
            if poller.poll(patience and patience * 1000):
                return
            if directory and not answers(directory):
                self._explain(silence(directory))

    def _explain(self, line: str) -> None:
        if self.note and not self._has_explained:
            self._has_explained = True
            self.note(line)
