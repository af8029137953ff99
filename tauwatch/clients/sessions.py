"""Finding and stopping sessions from outside."""

import contextlib
import fcntl
import os
import time

import msgspec

from tauwatch.clients.connection import reach, request
from tauwatch.protocol import paths
from tauwatch.protocol.commands.sessions import SessionKill, SessionStart
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import SessionView

_ANSWER_WITHIN = 2.0
_REAPED_WITHIN = 3.0


def list_sessions(directory: str | None, cwd: str) -> tuple[list[SessionView], int]:
    """The sessions that answered, and how many others are running but did not."""
    root = None if directory is None else os.path.realpath(os.path.join(cwd, os.path.expanduser(directory)))
    if root is not None and not os.path.isdir(root):
        raise Failure("bad_input", f"{directory} is not a directory.", "Check the path.")
    known = os.listdir(paths.sessions_directory()) if os.path.isdir(paths.sessions_directory()) else []
    found, silent = [], 0
    for session_id in sorted(known):
        try:
            with reach(session_id, _ANSWER_WITHIN) as connection:
                # To a running session, starting is only a question.
                answer = request(connection, msgspec.to_builtins(SessionStart()))
                found.append(msgspec.convert(answer, SessionView))
        except OSError:
            silent += 1
        except Failure:
            continue
    return [session for session in found if root in (None, session.project_root)], silent


def kill_session(session_id: str) -> SessionView:
    """Ask for a graceful stop, and return once the process has gone."""
    with reach(session_id) as connection:
        answer = request(connection, msgspec.to_builtins(SessionKill(session_id)))
    session = msgspec.convert(answer, SessionView)
    with open(os.path.join(paths.session_directory(session_id), "session.lock")) as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)  # held until the process exits
    # Its pid lingers until init collects it, which no call can wait for.
    deadline = time.monotonic() + _REAPED_WITHIN
    with contextlib.suppress(ProcessLookupError):
        while time.monotonic() < deadline:
            os.kill(session.pid, 0)
            time.sleep(0.005)
    return session
