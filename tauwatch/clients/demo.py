"""`tauwatch demo`: scripted agents in a real session that is removed on exit."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile

import msgspec

from tauwatch.clients.attach import attach, require_terminal
from tauwatch.clients.connection import reach_or_start, request
from tauwatch.clients.sessions import kill_session
from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.graph import GraphAdd
from tauwatch.protocol.commands.messages import Send

# Each agent's project, the agent that it works for, and the messages that it starts with.
CAST = {
    "api": ("shop", None, ["Add rate limiting to /login", "Now cover it with tests", "Update the changelog"]),
    "tests": ("shop", "api", ["Clean up the build directory"]),
    "review": ("shop", "api", []),
    "lint": ("shop", "review", ["Sort the imports", "Fix the long lines", "Remove unused code"]),
    "docs": ("shop", None, ["Summarise the open questions"]),
    "deploy": ("infra", None, ["Release version 1.4"]),
}


def _commands(projects: str) -> list[Command]:
    commands: list[Command] = []
    for name, (project, parent, messages) in CAST.items():
        directory = os.path.join(projects, project)
        os.makedirs(directory, exist_ok=True)
        program = (sys.executable, "-P", "-m", "tauwatch.clients.demo_agent")
        commands.append(AgentSpawn(name, "command", cwd=directory, parent=parent, args=program))
        if parent:
            commands.append(GraphAdd(parent, name, quiet=True))
        commands += [Send(name, message) for message in messages]
    return commands


def run_demo() -> None:
    require_terminal()
    session_id = f"demo-{os.getpid()}"
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))  # by way of the clean-up below
    with tempfile.TemporaryDirectory(prefix="tauwatch-demo-") as projects:
        try:
            for command in _commands(projects):
                with reach_or_start(session_id) as connection:
                    request(connection, msgspec.to_builtins(command))
            attach(session_id)
        finally:
            with contextlib.suppress(Failure):
                kill_session(session_id)
            shutil.rmtree(paths.session_directory(session_id), ignore_errors=True)
    with contextlib.suppress(OSError):
        print("[the demo has been removed; `tauwatch` starts a real session]", flush=True)
