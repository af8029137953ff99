"""Lists commands with their summaries, for help and for the error that a command is incomplete."""

import textwrap
from collections.abc import Mapping

from tauwatch.protocol.commands import group_summaries
from tauwatch.protocol.commands.base import Command


def overview(table: Mapping[str, type[Command]], prefix: str = "") -> str:
    """The commands that start with `prefix`; with none, their first words."""
    summaries = {words: command.summary() for words, command in table.items() if words.startswith(prefix)}
    if not prefix:
        groups = group_summaries()
        summaries = {
            words.split()[0]: groups[words.split()[0]] if " " in words else text
            for words, text in summaries.items()
        }
    width = max(map(len, summaries), default=0) + 4
    return "".join(
        textwrap.fill(text, 80, initial_indent=f"  {words}".ljust(width), subsequent_indent=" " * width)
        + "\n"
        for words, text in summaries.items()
    )
