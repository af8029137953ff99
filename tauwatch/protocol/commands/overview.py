"""Commands that show a whole session at a glance."""

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.overview import AgentRow, SessionStatus


class Ls(Command, frozen=True, tag="ls"):
    """Show each agent's state, task, changes and cost."""

    returns = list[AgentRow]
    only_looks = True
    for_agents = True


class ShowStatus(Command, frozen=True, tag="session status"):
    """Sum up the session, and list what waits for you."""

    returns = SessionStatus
    only_looks = True
    for_agents = True
