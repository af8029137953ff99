"""The ways in which a task can end, and what the commands for those return."""

from enum import StrEnum

from msgspec import Struct

from tauwatch.protocol.results.agents import PullRequestView

TASK_SOURCE = "task"  # of the Inbox items whose choices are goals
REVIEWER = "reviewer"  # the class of the agents that go with their worktree's task
PASS_ON = "pass on"  # the choice that sends a reviewer's findings to the author
KEPT_DAYS = 30  # for discarded work


class Goal(StrEnum):
    """What is to be done with an agent's work. Most are also the words of an Inbox choice."""

    FINISH = "finish"
    PULL_REQUEST = "pull request"
    DISCARD = "discard"
    HAND_BACK = "hand back"
    LAND = "land"  # and keep the agent
    CHECK = "check"  # and land nothing


class Discarded(Struct, frozen=True):
    """Work that was thrown away, and how to get it back."""

    agent: str
    ref: str | None  # none for a task that had not begun
    restore: str | None  # a command for a shell in the repository


class Pushed(Struct, frozen=True):
    """A branch that was pushed for a pull request."""

    branch: str
    url: str | None  # of the pull request, or else of the page that opens one
    pull_request: PullRequestView | None
