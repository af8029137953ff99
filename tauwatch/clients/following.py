"""Follows a stream of events by making one request after another, each from where the last one ended."""

from typing import Any

from msgspec.structs import replace

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.runs import Events


def advance(command: Command, result: Any) -> tuple[list[Any], Command | None]:
    """The events in a result, and the next request. There is none once a run has ended."""
    if isinstance(command, Events):
        return result["events"], replace(command, after=result["last"])
    has_ended = not result or result[-1]["type"] in ("run_completed", "run_failed", "run_cancelled")
    return result, None if has_ended else replace(command, after=result[-1]["seq"])
