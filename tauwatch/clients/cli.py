"""Runs one command from a shell."""

import json
import sys
from typing import Any

import msgspec

from tauwatch import __version__
from tauwatch.clients import sessions
from tauwatch.clients.connection import reach, reach_or_start, request, working_directory
from tauwatch.clients.invocation import Invocation
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.agents import AgentList
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.commands.sessions import Demo, Mcp, SessionKill, SessionList
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.parsing import HelpWanted, overview, parse
from tauwatch.protocol.presenting import present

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
    try:
        result = _execute(command, invocation.session)
    except Failure as failure:
        if failure.result is not None:
            _show(command, failure.result, invocation.json)
        raise
    return _show(command, result, invocation.json)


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
    with (reach_or_start if command.starts_session else reach)(session_id) as connection:
        return request(connection, msgspec.to_builtins(command))


def _show(command: Command, result: Any, as_json: bool) -> None:
    _print(json.dumps(result) + "\n" if as_json else present(msgspec.convert(result, command.returns)))


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
