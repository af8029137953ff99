"""How commands are described."""

import textwrap
from collections.abc import Mapping

from tauwatch.protocol.commands.base import Command, Form
from tauwatch.protocol.parsing import fields

_GROUPS = {
    "session": "Start, list, restart and stop sessions, and count their usage.",
    "agent": "Start, watch, pause and change agents; export what they did.",
    "message": "See and change agents' queues.",
    "request": "See and cancel what was asked.",
    "graph": "Say who watches whom.",
    "team": "Group agents.",
    "watchlist": "Choose the agents that the UI shows.",
    "notify": "From an agent: tell the user, or ask for a decision.",
    "inbox": "Read and answer what needs you.",
    "worktree": "Give agents checkouts of their own, and land their branches.",
    "git": "Work on an agent's checkout.",
    "review": "Comment on lines, and send the comments to an agent.",
    "file": "Read and save files without overwriting an agent's changes.",
    "library": "Keep prompts, skills and profiles.",
    "skill": "Give skills to agents.",
    "class": "Keep roles for agents.",
    "run": "Do a profile's task in the background.",
    "automation": "Run workflows of agents, commands and approvals.",
    "schedule": "Run automations at set times.",
    "journal": "Check, back up and prune the journal.",
    "host": "Show other machines' agents here.",
    "remote": "Pair a phone or another device.",
    "config": "Show and change settings.",
}


def usage(command: type[Command]) -> str:
    words = [command.words()]
    for field in fields(command):
        lead = {Form.OPTION: field.flag, Form.AFTER_DASHES: "--"}.get(field.arg.form, "")
        written = f"{lead} {field.arg.metavar}".strip()
        words.append(written if field.required else f"[{written}]")
    return " ".join(words)


def overview(table: Mapping[str, type[Command]], prefix: str = "") -> str:
    """The commands that start with `prefix`; with none, their first words."""
    summaries = {words: command.summary() for words, command in table.items() if words.startswith(prefix)}
    if not prefix:
        summaries = {
            words.split()[0]: _GROUPS[words.split()[0]] if " " in words else text
            for words, text in summaries.items()
        }
    width = max(map(len, summaries), default=0) + 4
    return "".join(
        textwrap.fill(text, 80, initial_indent=f"  {words}".ljust(width), subsequent_indent=" " * width)
        + "\n"
        for words, text in summaries.items()
    )
