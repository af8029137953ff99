"""Runs one command from a shell."""

import json
import os
import sys
import time
from typing import Any

import msgspec
from msgspec.structs import replace

from tauwatch import __version__
from tauwatch.clients import sessions
from tauwatch.clients.connection import reach, reach_or_start, request, request_offline, working_directory
from tauwatch.clients.invocation import Invocation
from tauwatch.protocol import paths
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.agents import AgentList, AgentShow, AgentWatch
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.commands.sessions import Demo, Mcp, SessionKill, SessionList
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.parsing import HelpWanted, overview, parse
from tauwatch.protocol.presenting import present
from tauwatch.protocol.results import WatchPage

COMMANDS = {words: command for words, command in TABLE.items() if command.place is not Place.SCREEN}

_HELP = """\
usage: tauwatch [-s SESSION] [--json] [COMMAND]

With no command, opens the UI and starts the session if needed.

commands:
{commands}
options:
  -s SESSION      the session; by default $TAUWATCH_SESSION, or main
  --json          print one JSON value
  --version       print the version

`tauwatch COMMAND --help` describes one command.
"""


def run(invocation: Invocation) -> None:
    words = invocation.words
    if words[0] in ("-h", "--help", "help"):
        return _print(_HELP.format(commands=overview(COMMANDS)))
    if words[0] == "--version":
        return _print(f"tauwatch {__version__}\n")
    try:
        stdin = sys.stdin.buffer if sys.stdin else None
        command = parse(words, COMMANDS, cwd=working_directory(), stdin=stdin, program="tauwatch ")
    except HelpWanted as wanted:
        return _print(str(wanted))
    if isinstance(command, Mcp):
        from tauwatch.clients.mcp import serve

        return serve(invocation.session)
    if isinstance(command, AgentWatch) and command.follow:
        return _follow(command, invocation)
    try:
        result = _execute(command, invocation.session)
    except Failure as failure:
        if failure.result is not None:
            _show(command, failure.result, invocation.json)
        raise
    return _show(command, result, invocation.json)


def _follow(command: AgentWatch, invocation: Invocation) -> None:
    """Ask for page after page, and print one event a line."""

    def show(page: Any) -> None:
        lines = (json.dumps(event) + "\n" for event in page["events"])
        _print("".join(lines) if invocation.json else present(msgspec.convert(page, WatchPage)))

    deadline = None if command.timeout is None else time.monotonic() + command.timeout
    command = replace(command, agent=_execute(AgentShow(command.agent), invocation.session)["id"])
    while True:
        try:
            page = _execute(command, invocation.session)
        except Failure as failure:
            if failure.result is not None:
                show(failure.result)
            raise
        show(page)
        if page["reached"] or any(event["state"] == "deleted" for event in page["events"]):
            return
        left = None if deadline is None else deadline - time.monotonic()
        if left is not None and left <= 0:
            raise Failure("timed_out", "The time to watch is up.", f"Go on with --since {page['cursor']}.")
        command = replace(command, since=page["cursor"], timeout=left)


def _execute(command: Command, session_id: str) -> Any:
    match command:
        case Demo():
            from tauwatch.clients.demo import run_demo

            return run_demo()
        case SessionList():
            found, silent = sessions.list_sessions(command.dir, working_directory())
            if silent:
                print(f"tauwatch: {silent} running session(s) did not answer.", file=sys.stderr)
            return msgspec.to_builtins(found)
        case SessionKill():
            return msgspec.to_builtins(sessions.kill_session(command.id))
        case AgentList(session=str(named)):
            session_id = named
    if command.works_offline:
        if command.only_looks and not os.path.isdir(paths.session_directory(session_id)):
            return []  # and a misspelt session is not created
        return request_offline(session_id, msgspec.to_builtins(command))
    with (reach_or_start if command.starts_session else reach)(session_id) as connection:
        return request(connection, msgspec.to_builtins(command))


def _show(command: Command, result: Any, as_json: bool) -> None:
    _print(json.dumps(result) + "\n" if as_json else present(msgspec.convert(result, command.returns)))


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
