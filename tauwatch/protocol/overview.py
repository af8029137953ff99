"""Lists commands with their summaries, for help and for the error that a command is incomplete."""

import textwrap
from collections.abc import Mapping

from tauwatch.protocol.commands import group_summaries
from tauwatch.protocol.commands.base import Command

EVERYDAY = (
    *("task", "ls", "session status", "send", "inbox list", "inbox resolve"),
    *("git diff", "agent finish", "agent spawn", "doctor"),
)
# The first words of all commands, by topic.
TOPICS = {
    "agents and messages": ("agent", "conversation", "message", "ask", "reply", "request", "inbox", "rule"),
    "code": ("worktree", "git", "review", "file"),
    "many agents": ("graph", "team", "watchlist"),
    "reuse and automation": ("library", "class", "skill", "run", "automation", "schedule"),
    "history": ("search", "events", "journal"),
    "set-up": ("demo", "session", "config", "host", "remote", "completion"),
    "from inside an agent": ("status", "notify", "mcp"),
}


def _listed(summaries: Mapping[str, str], width: int) -> str:
    return "".join(
        textwrap.fill(text, 80, initial_indent=f"  {words}".ljust(width), subsequent_indent=" " * width)
        + "\n"
        for words, text in summaries.items()
    )


def overview(table: Mapping[str, type[Command]], prefix: str) -> str:
    """The commands that start with `prefix`."""
    summaries = {words: command.summary() for words, command in table.items() if words.startswith(prefix)}
    return _listed(summaries, max(map(len, summaries), default=0) + 4)


def main_help(table: Mapping[str, type[Command]]) -> str:
    """The everyday commands, and then every other first word under its topic."""
    summaries = group_summaries() | {words: command.summary() for words, command in table.items()}
    everyday = {words.removeprefix("session "): summaries[words] for words in EVERYDAY}
    topics = {"everyday": everyday} | {
        topic: {word: summaries[word] for word in words} for topic, words in TOPICS.items()
    }
    width = max(len(words) for each in topics.values() for words in each) + 4
    return "\n".join(f"{topic}:\n{_listed(each, width)}" for topic, each in topics.items())
