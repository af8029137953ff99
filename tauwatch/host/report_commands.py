"""The handlers of report commands, for the UI and other hosts.

Each reads its own snapshot of the journal, in a thread.
"""

import asyncio
import contextlib
from pathlib import Path

from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.reports import Report
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import HANDLERS
from tauwatch.runtime.runtime import Runtime

_LONGEST = 64 * 1024  # characters; more would take the loop's time, and nobody reads it on a screen


def _read(command: Report, directory: Path, caller: Caller) -> object:
    from tauwatch import reports

    if command.returns is not str:
        return reports.result(command, directory, caller.cwd, caller.is_agent)
    text = ""
    with contextlib.closing(reports.stream_text(command, directory, caller.is_agent)) as pieces:
        for piece in pieces:
            if len(text := text + piece) > _LONGEST:
                return f"{text[:_LONGEST]}\n… Run it in a shell for the rest."
    return text


async def report(runtime: Runtime, caller: Caller, command: Report) -> object:
    await runtime.services.journal.settled()
    return await asyncio.to_thread(_read, command, runtime.services.directory, caller)


HANDLERS |= {command: report for command in TABLE.values() if issubclass(command, Report)}
