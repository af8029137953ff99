"""A session in a temporary folder, which shares nothing with the user's sessions.

This module runs as the process that owns it. That process removes the session once its standard input closes,
so nothing is left behind however the doctor ends.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import psutil

from tauwatch.clients import connection, sessions
from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing
from tauwatch.protocol.commands.agents import AgentDelete, AgentList
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.sessions import SessionStart

_SESSION = "doctor"
_ANSWER_WITHIN = 30.0
_GONE_WITHIN = 3.0


class ThrowawaySession(msgspec.Struct, frozen=True):
    """The session in `home`, as a caller with this directory and environment reaches it."""

    home: str
    cwd: str
    environment: Mapping[str, str]

    def ask(self, command: Command) -> Any:
        address = os.path.join(self.home, "state", "sessions", _SESSION, paths.SOCKET)
        request = connection.greeting() | {
            "cwd": self.cwd,
            "environment": {**self.environment, "TAUWATCH_HOME": self.home},
            "command": msgspec.to_builtins(command),
        }
        with sockets.connect(address, _ANSWER_WITHIN) as session:
            return msgspec.convert(connection.exchange(session, framing.REQUEST, request), command.returns)


@contextlib.contextmanager
def throwaway_session(cwd: str, environment: Mapping[str, str]) -> Iterator[ThrowawaySession]:
    # In a shell that runs in tauwatch, these name that shell and its session.
    own = {name: value for name, value in environment.items() if not name.startswith("TAUWATCH_")}
    owner = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=own,
        start_new_session=True,  # out of the reach of Ctrl-C
    )
    try:
        if not (home := owner.stdout and owner.stdout.read()):
            raise Failure("failed", "No session could be started.", "Check that $TMPDIR can be written.")
        yield ThrowawaySession(os.fsdecode(home), cwd, own)
    finally:
        if owner.stdin:
            owner.stdin.close()
        owner.wait()


def _remove(session: ThrowawaySession, process: psutil.Process) -> None:
    """End the session and all of its processes.

    Deleting an agent also ends the daemons that it started, which stopping its session would not.
    """
    processes = [process]
    with contextlib.suppress(Failure, OSError, psutil.Error):
        processes += process.children(recursive=True)
        for agent in session.ask(AgentList()):
            session.ask(AgentDelete(agent.id, force=True))
    with contextlib.suppress(Failure, OSError):
        sessions.kill_session(_SESSION)
    for each in psutil.process_iter():  # the keeper is nobody's child
        with contextlib.suppress(psutil.Error):
            if each.pid != os.getpid() and each.environ().get("TAUWATCH_HOME") == session.home:
                processes.append(each)
    for each in processes:
        with contextlib.suppress(psutil.Error):
            each.kill()
    psutil.wait_procs(processes, _GONE_WITHIN)


def _own() -> None:
    with tempfile.TemporaryDirectory(prefix="tauwatch-doctor-") as home:
        os.environ["TAUWATCH_HOME"] = home
        session = ThrowawaySession(home, home, {})
        with connection.start_lock(_SESSION):
            connection.start(_SESSION, home)
        process = psutil.Process(session.ask(SessionStart()).pid)
        try:
            os.write(1, os.fsencode(home))
            os.close(1)
            sys.stdin.buffer.read()
        finally:
            _remove(session, process)


if __name__ == "__main__":
    _own()
