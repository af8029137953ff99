"""Commands on who watches whom."""

from typing import Annotated

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Value, flag, positional
from tauwatch.protocol.results.graph import EdgeView, TalkView, WatchRows

GROUPS = {"graph": "Say who watches whom."}

Watcher = Annotated[str, positional("WATCHER", "a name, @name or id", Value.AGENT)]
Target = Annotated[str, positional("TARGET", "the agent that it watches", Value.AGENT)]


class GraphAdd(Command, frozen=True, tag="graph add"):
    """Have one agent watch another, and hear when it finishes, is blocked or exits."""

    example = "lead api"
    returns = EdgeView
    for_agents = True

    watcher: Watcher
    target: Target
    quiet: Annotated[bool, flag("show the row, and send the watcher nothing")] = False


class GraphRemove(Command, frozen=True, tag="graph remove"):
    """Stop one agent from watching another."""

    example = "lead api"
    returns = EdgeView
    for_agents = True

    watcher: Watcher
    target: Target


class GraphList(Command, frozen=True, tag="graph list"):
    """List who watches whom."""

    returns = list[EdgeView]
    only_looks = True
    for_agents = True


class GraphRows(Command, frozen=True, tag="graph rows"):
    """List the watch rows that show under an agent."""

    example = "lead"
    returns = WatchRows
    only_looks = True
    for_agents = True

    agent: AgentName


class GraphTalk(Command, frozen=True, tag="graph talk"):
    """List who has sent messages to whom, the latest first."""

    returns = list[TalkView]
    only_looks = True
    for_agents = True
