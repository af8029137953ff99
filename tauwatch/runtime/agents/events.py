"""The events about agents that are published on the bus."""

from msgspec import Struct

from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.providers.evidence import Evidence


class AgentChanged(Struct, frozen=True):
    """Something that is shown of the agent has changed."""

    agent: Agent


class Observed(Struct, frozen=True):
    """Evidence from the current launch, already applied to the agent's readiness."""

    agent: Agent
    evidence: Evidence


class TurnFinished(Struct, frozen=True):
    agent: Agent
    outcome: TurnOutcome


class ProcessEnded(Struct, frozen=True):
    """The agent's process has ended. The agent's record says whether it was paused or exited."""

    agent: Agent


class AgentDeleted(Struct, frozen=True):
    agent: Agent


class AgentCreated(Struct, frozen=True):
    agent: Agent


class LaunchPrepared(Struct, frozen=True):
    """The agent has been launched, with the instructions and skills that the library has for it."""

    agent: Agent
    skills_left_out: list[str]  # each with the reason
    missing: list[str]  # the rest that tauwatch could not add, in sentences


class WorkspaceChanged(Struct, frozen=True):
    """The agent's project or branch has changed."""

    agent: Agent


class AgentCleared(Struct, frozen=True):
    """The agent is about to start a fresh conversation."""

    agent: Agent


class Adopted(Struct, frozen=True):
    """The agent was taken over from an earlier session process.

    What it has done since is about to be replayed.
    """

    agent: Agent


class AgentsLost(Struct, frozen=True):
    """These agents were live, and no keeper holds them any more."""

    agents: list[Agent]


class KeeperLost(Struct, frozen=True):
    """The keeper process has died."""
