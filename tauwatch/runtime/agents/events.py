"""What the rest of the runtime hears about agents."""

from msgspec import Struct

from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.providers.evidence import Evidence


class AgentChanged(Struct, frozen=True):
    agent: Agent


class Observed(Struct, frozen=True):
    """Evidence from the current launch, already applied to the agent's readiness."""

    agent: Agent
    evidence: Evidence


class TurnFinished(Struct, frozen=True):
    agent: Agent
    outcome: TurnOutcome


class ProcessEnded(Struct, frozen=True):
    """The agent's record says whether it was paused or exited."""

    agent: Agent


class AgentDeleted(Struct, frozen=True):
    agent: Agent


class AgentCreated(Struct, frozen=True):
    agent: Agent


class LaunchPrepared(Struct, frozen=True):
    """It has been launched with what the library has for it."""

    agent: Agent
    skills_left_out: list[str]  # each with the reason
    missing: list[str]  # the rest that tauwatch could not add, in sentences


class WorkspaceChanged(Struct, frozen=True):
    """Its project or branch has changed."""

    agent: Agent


class AgentCleared(Struct, frozen=True):
    """It is about to start a fresh conversation."""

    agent: Agent


class Adopted(Struct, frozen=True):
    """It ran under an earlier session process, and what it has done since is about to be replayed."""

    agent: Agent


class AgentsLost(Struct, frozen=True):
    """They were live, and no keeper holds them any more."""

    agents: list[Agent]


class KeeperLost(Struct, frozen=True):
    pass
