"""Commands that take back an agent's turns, and that bring in, branch and put by its conversation."""

from typing import Annotated

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Place, Value, flag, option, positional
from tauwatch.protocol.results.agents import AgentView, ConversationView
from tauwatch.protocol.results.git import Rewound

GROUPS = {"conversation": "Find the agent CLIs' own conversations."}


class AgentRewind(Command, frozen=True, tag="agent rewind"):
    """Take back what an agent's last turn did to the files, and keep what was changed since."""

    example = "api --to 3"
    returns = Rewound
    asks_first = True

    agent: AgentName
    to: Annotated[str | None, option("N", "all turns from this one on, as `git turns` numbers them")] = None
    undo: Annotated[bool, flag("bring back what the last rewind took")] = False
    yes: Annotated[bool, flag("do not ask, even if other agents share the checkout")] = False


class AgentFork(Command, frozen=True, tag="agent fork"):
    """Start a second agent from an agent's conversation."""

    example = "api api-redis --worktree"
    returns = AgentView

    agent: AgentName
    new: Annotated[str, positional("NEW", "its name")]
    worktree: Annotated[bool, flag("in a worktree with the same files, uncommitted ones too")] = False
    provider: Annotated[str | None, option("P", "another agent CLI, which gets a brief", Value.PROVIDER)] = (
        None
    )


class AgentSleep(Command, frozen=True, tag="agent sleep"):
    """End an idle agent's process until a message or a key wakes it."""

    example = "api"
    returns = AgentView

    agent: AgentName


class ConversationList(Command, frozen=True, tag="conversation list"):
    """List the agent CLIs' own conversations, the latest first."""

    example = "--dir ."
    returns = list[ConversationView]
    place = Place.CLIENT
    only_looks = True

    dir: Annotated[str | None, option("DIR", "only those in or below this directory")] = None
    provider: Annotated[str | None, option("P", "only this CLI's", Value.PROVIDER)] = None
