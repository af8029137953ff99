"""A stream of events is one request after another, each from where the last one ended."""

from typing import Any

from msgspec.structs import replace

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.runs import Events


def advance(command: Command, result: Any) -> tuple[list[Any], Command | None]:
    """The events in a result, and the next request. A run gives none once it has ended."""
    if isinstance(command, Events):
        return result["events"], replace(command, after=result["last"])
    return result, replace(command, after=result[-1]["seq"]) if result else None
