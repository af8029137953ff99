"""The command-line interface: parses one command, runs it and prints its result."""

import contextlib
import json
import os
import stat
import sys
import time
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tauwatch import __version__
from tauwatch.clients import identity
from tauwatch.clients.connection import working_directory
from tauwatch.clients.execution import execute
from tauwatch.clients.invocation import Invocation
from tauwatch.clients.questions import agrees
from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.formatting.presenting import present, present_value
from tauwatch.protocol.commands import table
from tauwatch.protocol.commands.agents import AgentShow, AgentWatch
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.commands.machines import RemotePair
from tauwatch.protocol.commands.reports import Report, SessionStats
from tauwatch.protocol.commands.sessions import Demo, Mcp
from tauwatch.protocol.commands.setup import ConfigGet, ConfigPath, Doctor
from tauwatch.protocol.parsing import HelpWanted, parse
from tauwatch.protocol.results.agents import WatchPage

if TYPE_CHECKING:
    from rich.console import RenderableType

_HELP = """\
usage: tauwatch [-s SESSION] [--host HOST] [--json] [COMMAND]

With no command, opens the UI and starts the session if needed.

{commands}
options:
  -s SESSION      the session; by default $TAUWATCH_SESSION, or main
  --host HOST     attach or run the command there, over ssh
  --json          print one JSON value
  --version       print the version

`tauwatch COMMAND --help` says more, with an example.

To begin: `tauwatch demo` needs no account, and `tauwatch doctor` checks your set-up.
"""


def _commands(first_word: str = "") -> dict[str, type[Command]]:
    return {words: each for words, each in table(first_word).items() if each.place is not Place.SCREEN}


def run(invocation: Invocation) -> None:
    words = invocation.words
    if words[0] in ("-h", "--help", "help"):
        from tauwatch.protocol.overview import main_help

        if words[0] != "help" or len(words) == 1:
            return _print(_HELP.format(commands=main_help(_commands())))
        words = [*words[1:], "--help"]
    if words[0] == "--version":
        return _print(f"tauwatch {__version__}\n")
    try:
        stdin = sys.stdin.buffer if sys.stdin else None
        command = parse(words, _commands(words[0]), cwd=working_directory(), stdin=stdin, program="tauwatch ")
    except HelpWanted as wanted:
        return _print(str(wanted))
    if isinstance(command, Demo) and invocation.host is None:
        from tauwatch.clients.demo.session import run_demo

        return run_demo()
    has_format = invocation.json or any(word.startswith("--format") for word in words)
    if isinstance(command, SessionStats) and sys.stdout.isatty() and not has_format:
        from tauwatch.formatting.reading import stats_table

        return _draw(stats_table(_execute(command.as_json(), invocation)))
    if isinstance(command, Report):
        command = _on_its_host(command.as_json() if invocation.json else command, invocation)
        if command.returns is str:
            return _stream(command, invocation)
    if isinstance(command, Mcp) and invocation.host is None:
        from tauwatch.clients.mcp import serve

        return serve(invocation.session, command.run)
    if isinstance(command, RemotePair) and command.key is None and invocation.host is None:
        from tauwatch.clients.pairing import pair_by_offer

        paired = pair_by_offer(command, invocation.session)
        return _show(command, msgspec.to_builtins(paired), invocation.json)
    if isinstance(command, AgentWatch) and command.follow:
        return _follow(command, invocation)
    if getattr(command, "follow", False):
        return _follow_events(command, invocation)
    try:
        result = _execute_or_ask(command, invocation)
    except Failure as failure:
        if failure.result is not None:
            _show(command, failure.result, invocation.json, has_failed=True)
        raise
    return _show(command, result, invocation.json)


def _progress(
    command: Command, invocation: Invocation, is_wanted: bool = True
) -> AbstractContextManager[None]:
    """A progress line, where one may be shown.

    ssh and the doctor use the terminal themselves, and a background job must not.
    """
    with contextlib.suppress(OSError):
        is_free = (
            invocation.host is None and not isinstance(command, Doctor) and os.tcgetpgrp(2) == os.getpgrp()
        )
        if is_wanted and is_free and not invocation.json and os.environ.get("TERM") != "dumb":
            from tauwatch.clients.progress import progress

            return progress(command.words())
    return contextlib.nullcontext()


def _follow(command: AgentWatch, invocation: Invocation) -> None:
    """Ask for page after page, and print one event a line."""

    def show(page: Any) -> None:
        lines = (json.dumps(event) + "\n" for event in page["events"])
        _print("".join(lines) if invocation.json else present(msgspec.convert(page, WatchPage)))

    deadline = None if command.timeout is None else time.monotonic() + command.timeout
    command = replace(command, agent=_execute(AgentShow(command.agent), invocation)["id"])
    while True:
        try:
            page = _execute(command, invocation)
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


def _follow_events(command: Command, invocation: Invocation) -> None:
    from tauwatch.clients.following import advance
    from tauwatch.protocol.results.runs import Event

    asked: Command | None = command
    while asked:
        events, asked = advance(asked, _execute(asked, invocation))
        lines = (json.dumps(event) + "\n" for event in events)
        _print("".join(lines) if invocation.json else present(msgspec.convert(events, list[Event])))


def _note(line: str) -> None:
    wipe = "\r\x1b[K" if sys.stderr.isatty() else ""  # the line that shows progress
    print(f"{wipe}tauwatch: {safe_text(line)}", file=sys.stderr, flush=True)


def _execute(command: Command, invocation: Invocation) -> Any:
    if invocation.host is None:
        return execute(command, invocation.session, note=_note)
    from tauwatch.clients.ssh import Ssh

    return Ssh(invocation.host, invocation.named_session).call(command, _note)


def _execute_or_ask(command: Command, invocation: Invocation) -> Any:
    """Run a command. If it needs confirming, ask the user."""
    try:
        with _progress(command, invocation):
            return _execute(command, invocation)
    except Failure as failure:
        if not (command.asks_first and failure.code == "unconfirmed") or getattr(command, "yes", False):
            raise
        question = failure
    if not agrees(question.message):
        raise Failure("unconfirmed", "Nothing was done.", "Answer y, or give --yes.")
    return _execute_or_ask(command.confirmed(question.result), invocation)


def _on_its_host(command: Report, invocation: Invocation) -> Report:
    """Treat a report on NAME@HOST as one with --host, since no session is asked that could pass it on."""
    there, _, host = (getattr(command, "agent", None) or "").rpartition("@")
    if not there or invocation.host is not None:
        return command
    invocation.host = host
    invocation.named_session = None
    return replace(command, agent=there)


def _stream(command: Report, invocation: Invocation) -> None:
    if invocation.host is not None:
        _print(_execute(command, invocation))
        return
    from pathlib import Path

    from tauwatch import reports

    identity.check_command(command)
    writes_to_file = stat.S_ISREG(os.fstat(1).st_mode)  # a pipe may lead to a pager
    with _progress(command, invocation, is_wanted=writes_to_file):
        folder = Path(paths.session_directory(invocation.session))
        for piece in reports.stream_text(command, folder, identity.is_agent()):
            _write(piece)
    sys.stdout.buffer.flush()


def _show(command: Command, result: Any, as_json: bool, has_failed: bool = False) -> None:
    if as_json:
        _print(json.dumps(result) + "\n")
    elif isinstance(command, ConfigGet | ConfigPath):
        _print(present_value(result))
    elif sys.stdout.isatty():
        _show_a_person(command, msgspec.convert(result, command.returns), has_failed)
    else:
        _print(present(msgspec.convert(result, command.returns)))


def _draw(table: "RenderableType") -> None:
    from rich.console import Console

    Console(highlight=False).print(table)


def _show_a_person(command: Command, result: Any, has_failed: bool) -> None:
    if not command.only_looks:
        from tauwatch.formatting.sentences import sentence

        # The error says the rest. Of a list, some may have gone well.
        if result is not None and not (has_failed and not (isinstance(result, list) and result)):
            _print(sentence(command, result))
        return
    from tauwatch.formatting.reading import for_reading

    if table := for_reading(result):
        _draw(table)
    else:
        _print("Nothing.\n" if result == [] else present(result))


def _write(text: str) -> None:
    """A terminal gets no sequence that it would act on. A file or a pipe gets the text as it is."""
    sys.stdout.buffer.write((safe_text(text) if sys.stdout.isatty() else text).encode())


def _print(text: str) -> None:
    _write(text)
    sys.stdout.buffer.flush()
