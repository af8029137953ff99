"""Lists, stops and restarts sessions, from outside their processes."""

import contextlib
import fcntl
import os
import signal
import time

import msgspec

from tauwatch.clients import connection
from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing
from tauwatch.protocol.commands.agents import AgentList
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.sessions import SessionKill, SessionStart
from tauwatch.protocol.results.sessions import SessionView

_PROBE_TIMEOUT = 2.0
_COMMAND_TIMEOUT = 15.0
_EXIT_TIMEOUT = 60.0
_REAP_TIMEOUT = 3.0


def _ask(session_id: str, command: Command, timeout: float) -> SessionView:
    with connection.reach(session_id, timeout) as session:
        return msgspec.convert(connection.request(session, msgspec.to_builtins(command)), SessionView)


def _probe(session_id: str) -> SessionView | bool:
    """The session's description or, if it gives none, whether anything listens there."""
    try:
        session = _ask(session_id, SessionStart(), _PROBE_TIMEOUT)  # to one that runs, only a question
    except (OSError, ValueError, connection.CutOff):
        return True
    except Failure as failure:
        return failure.code not in ("no_session", "bad_input")
    return session if session.session_id == session_id else False  # a link to another's directory


def list_sessions(directory: str | None, cwd: str) -> tuple[list[SessionView], int]:
    """The sessions that answered, and how many others are running but did not."""
    from concurrent.futures import ThreadPoolExecutor

    root = None
    if directory is not None:
        root = os.path.realpath(paths.from_directory(cwd, os.path.expanduser(directory)))
    if root is not None and not (directory and os.path.isdir(root)):
        raise Failure("bad_input", f"{directory!r} is not a directory.", "Check the path.")
    known = os.listdir(paths.sessions_directory()) if os.path.isdir(paths.sessions_directory()) else []
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(_probe, sorted(known)))
    found = [each for each in answers if isinstance(each, SessionView) and root in (None, each.project_root)]
    return found, answers.count(True)


def _no_answer(session_id: str) -> Failure:
    hint = "If its process is stopped, it will obey once it is continued."
    return Failure("timed_out", f"Session {session_id!r} does not answer.", hint)


def _wait_until_gone(session: SessionView) -> None:
    """Poll until the session process has gone.

    No portable call waits for a process that is not one's child.
    """
    deadline = time.monotonic() + _EXIT_TIMEOUT
    with open(os.path.join(paths.session_directory(session.session_id), "session.lock")) as lock:
        has_exited = False
        while time.monotonic() < deadline:
            try:
                os.getpgid(session.pid)
                if not has_exited:
                    fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)  # held until the process exits
                    fcntl.flock(lock, fcntl.LOCK_UN)
                    # Its pid lingers until init collects it.
                    has_exited = True
                    deadline = time.monotonic() + _REAP_TIMEOUT
            except ProcessLookupError:
                return
            except BlockingIOError:
                pass
            time.sleep(0.005)
    if not has_exited:
        raise Failure("timed_out", f"Session {session.session_id!r} is stopping, but has not yet exited.")


def kill_session(session_id: str) -> SessionView:
    """Ask for a graceful stop, and return once the process has gone."""
    try:
        session = _ask(session_id, SessionKill(session_id), _COMMAND_TIMEOUT)
    except TimeoutError:
        raise _no_answer(session_id) from None
    _wait_until_gone(session)
    return session


def _check_keeper_holds_agents(session_id: str) -> None:
    import psutil

    with connection.reach(session_id, _COMMAND_TIMEOUT) as session:
        agents = connection.request(session, msgspec.to_builtins(AgentList()))
    for agent in agents:
        with contextlib.suppress(psutil.NoSuchProcess):
            if (
                agent["pid"]
                and "tauwatch.host.keeper"
                not in psutil.Process(psutil.Process(agent["pid"]).ppid()).cmdline()
            ):
                message = f"The keeper process has died, so a restart would end @{agent['name']}."
                raise Failure("conflict", message, "Pause and resume it first.")


def _hand_over(session_id: str) -> SessionView:
    try:
        with connection.reach(session_id, _COMMAND_TIMEOUT) as session:
            answer = connection.exchange(session, framing.HAND_OVER, connection.greeting())
        return msgspec.convert(answer, SessionView)
    except TimeoutError:
        raise _no_answer(session_id) from None
    except Failure as failure:
        if failure.code != "bad_frame":
            raise
    older = _ask(session_id, SessionStart(), _COMMAND_TIMEOUT)  # from before there was a way to ask
    _check_keeper_holds_agents(session_id)
    os.kill(older.pid, signal.SIGKILL)
    return older


def restart_session(session_id: str) -> SessionView:
    """Replace the session process with one of this installation. Other clients wait on the lock."""
    with connection.start_lock(session_id):
        root = connection.interrupted_root(session_id)
        if connection.is_running(session_id):
            before = _hand_over(session_id)
            root = root or before.project_root
        connection.start(session_id, root)  # which waits until the other process has gone
        return _ask(session_id, SessionStart(), _COMMAND_TIMEOUT)
