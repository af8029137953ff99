"""Carries out one command on this machine: in the session, on its journal, or in this process."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from socket import socket
from typing import Any

import msgspec

import tauwatch
from tauwatch.clients import connection, identity, sessions
from tauwatch.clients.waiting import Wait
from tauwatch.common import paths
from tauwatch.common.dates import parse_date
from tauwatch.common.errors import TO_UPGRADE, Failure
from tauwatch.protocol.commands.agents import AgentList
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.commands.conversations import ConversationList
from tauwatch.protocol.commands.machines import HostList, MachineCommand
from tauwatch.protocol.commands.reports import JournalPrune, Report
from tauwatch.protocol.commands.sessions import SessionKill, SessionList, SessionRestart, SessionStart
from tauwatch.protocol.commands.setup import Completion, ConfigCommand, Doctor

_RESTART_TIMEOUT = 3.0  # after a crash, an attached client needs a moment to start the session


def execute(
    command: Command,
    session_id: str,
    key: object = None,
    is_repeat: bool = False,
    connected: Callable[[socket], socket] = lambda each: each,
    note: connection.Note = None,
) -> Any:
    """Run a command and return its result as JSON values. `key` is that of a request from another machine."""
    identity.check_command(command)
    match command:
        case SessionList():
            found, silent = sessions.list_sessions(command.dir, connection.working_directory())
            if silent:
                print(f"tauwatch: {silent} running session(s) did not answer.", file=sys.stderr)
            return msgspec.to_builtins(found)
        case SessionKill():
            return msgspec.to_builtins(sessions.kill_session(command.id))
        case SessionRestart():
            return msgspec.to_builtins(sessions.restart_session(session_id))
        case HostList() if connection.is_running(session_id):
            pass  # which knows how each stands
        case MachineCommand():
            from tauwatch.clients.machines import run_command

            config = paths.config_directory()
            cwd = connection.working_directory()
            return msgspec.to_builtins(run_command(command, session_id, config, cwd))
        case ConfigCommand() | Doctor() | Completion():
            from tauwatch.clients import setup

            config = paths.config_directory()
            cwd = connection.working_directory()
            return msgspec.to_builtins(setup.run_command(command, session_id, config, os.environ, cwd, note))
        case ConversationList():
            from tauwatch.reports import conversations

            return msgspec.to_builtins(conversations.listed(command, connection.working_directory()))
        case Report():
            from pathlib import Path

            from tauwatch import reports

            folder = Path(paths.session_directory(session_id))
            result = reports.result(command, folder, connection.working_directory(), identity.is_agent())
            return msgspec.to_builtins(result)
        case JournalPrune() if not os.path.isdir(paths.session_directory(session_id)):
            raise Failure("not_found", f"Session {session_id!r} has no journal.", "Check its name.")
        case JournalPrune(before):  # in the caller's time zone, not the session's
            moment = datetime.fromtimestamp(parse_date(before, time.time()), UTC)
            command = msgspec.structs.replace(command, before=moment.isoformat())
        case AgentList(session=str(named)):
            session_id = named
        case _ if command.place is not Place.SESSION:
            raise Failure("bad_usage", f"`{command.words()}` cannot be run from here.")
    directory = paths.session_directory(session_id)  # of the session that the command names
    wait = Wait(directory, getattr(command, "timeout", None), note)
    if command.works_offline:
        if command.only_looks and not os.path.isdir(directory):
            return []  # and a misspelt session is not created
        return connection.request_offline(session_id, msgspec.to_builtins(command), wait)

    def connect() -> socket:
        if command.starts_session:
            return connected(connection.reach_or_start(session_id, wait))
        return connected(connection.reach_when_started(session_id, wait))

    return call(command, directory, connect, key, is_repeat, wait)


def call(
    command: Command,
    directory: str,
    connect: Callable[[], socket],
    key: object = None,
    is_repeat: bool = False,
    wait: Wait | None = None,
) -> Any:
    """Send a command to the session in `directory`.

    If that restarts meanwhile, ask the next session process, where doing so cannot run the command twice.
    """
    timeout = getattr(command, "timeout", None)
    wait = wait or Wait(directory, timeout)
    key = key or os.urandom(16).hex()
    began = time.monotonic()
    # A run goes on while no session does, and would lose its work if it could not hand that in.
    patience = math.inf if command.run_tool and os.environ.get("TAUWATCH_TOKEN") else _RESTART_TIMEOUT
    try:
        session = connect()
    except Failure as failure:
        if failure.code != "no_session" or patience < math.inf:
            raise
        session = _next_session(directory, connect, failure, patience)
    is_harmless_twice = command.only_looks or isinstance(command, SessionStart)
    while True:
        # A session that leaves no such file is from before there were keys.
        is_safe = is_harmless_twice or (command.takes_key and os.path.exists(f"{directory}/{paths.RUNNING}"))
        with session:
            if is_repeat and not is_safe:
                raise connection.CutOff()
            try:
                return connection.request(session, msgspec.to_builtins(command), key, wait)
            except Failure as failure:
                _check_not_upgraded(failure, directory)
                if not (failure.code == "restarting" or (isinstance(failure, connection.CutOff) and is_safe)):
                    raise
                session = _next_session(directory, connect, failure, patience)
        if timeout is not None:
            command = msgspec.structs.replace(command, timeout=max(began + timeout - time.monotonic(), 0.001))


def _check_not_upgraded(failure: Failure, directory: str) -> None:
    """Releases before 0.2 do not notice that their files were replaced, and only fail to load them."""
    if failure.code == "internal_error" or failure.message == "A helper process died.":
        with contextlib.suppress(OSError):
            if os.path.getctime(tauwatch.__file__) > os.path.getmtime(f"{directory}/{paths.RUNNING}"):
                message = "This session was started before tauwatch was upgraded."
                raise Failure("version_mismatch", message, TO_UPGRADE) from None


def _next_session(
    directory: str, connect: Callable[[], socket], otherwise: Failure, patience: float
) -> socket:
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline and os.path.exists(f"{directory}/{paths.RUNNING}"):
        time.sleep(0.05)  # a process that is dying may still accept
        try:
            return connect()
        except Failure as failure:
            if failure.code != "no_session":
                raise
    raise otherwise
