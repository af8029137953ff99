"""Commands on agents' worktrees."""

from typing import Annotated, Any, ClassVar

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.commands.tasks import Check, Strategy
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.git import Landing, WorktreeDeleted, WorktreeView
from tauwatch.protocol.results.tasks import Pushed

GROUPS = {"worktree": "Give agents checkouts of their own, and land their branches."}

_Path = Annotated[str, positional("PATH", "as `worktree list` shows it")]


class WorktreeCommand(Command, frozen=True):
    returns: ClassVar[Any] = AgentView


class WorktreeList(WorktreeCommand, frozen=True, tag="worktree list"):
    """List the worktrees of your directory's repository and of every agent's."""

    returns = list[WorktreeView]
    only_looks = True

    agent: Annotated[str | None, option("AGENT", "only those of its repository", Value.AGENT)] = None


class WorktreeEnable(WorktreeCommand, frozen=True, tag="worktree enable"):
    """Move an agent to a new worktree and branch, in a fresh conversation."""

    example = "api --name login"

    agent: AgentName
    name: Annotated[str | None, option("NAME", "for both; the agent's by default")] = None


class WorktreeJoin(WorktreeCommand, frozen=True, tag="worktree join"):
    """Move an agent to a worktree that exists, in a fresh conversation."""

    example = "review ../shop.wt/login"

    agent: AgentName
    path: _Path


class WorktreeDisable(WorktreeCommand, frozen=True, tag="worktree disable"):
    """Move an agent back to the source checkout, in a fresh conversation. The worktree stays."""

    example = "api"

    agent: AgentName


class WorktreeDelete(WorktreeCommand, frozen=True, tag="worktree delete"):
    """Remove a clean worktree that no agent is in, and its branch if that has landed."""

    example = "../shop.wt/login"
    returns = WorktreeDeleted
    stores = False

    path: _Path


class WorktreeLand(WorktreeCommand, frozen=True, tag="worktree land"):
    """Put a worktree's branch into its base. A conflict or a failed check changes nothing."""

    example = "api --by squash --clean-up"
    returns = Landing

    agent: Annotated[str | None, positional("AGENT", "whose; your directory's by default", Value.AGENT)] = (
        None
    )
    by: Annotated[Strategy, option("WAY", "merge by default")] = "merge"
    into: Annotated[str | None, option("BRANCH", "instead of its base")] = None
    message: Annotated[str | None, option("TEXT", "for the merge or squash commit", Value.TEXT)] = None
    no_verify: Annotated[bool, flag("skip the commit hooks")] = False
    clean_up: Annotated[bool, flag("then do as `worktree clean-up` does")] = False
    hand_over: Annotated[bool, flag("after a conflict or a failed check, ask the agent to mend it")] = False
    check: Check = None


class WorktreePullRequest(WorktreeCommand, frozen=True, tag="worktree pr"):
    """Commit and push an agent's work, and open a pull request for it through `gh`."""

    example = "api"
    returns = Pushed

    agent: AgentName


class WorktreeCleanUp(WorktreeCommand, frozen=True, tag="worktree clean-up"):
    """Move everyone in an agent's worktree back to the source checkout, and delete it."""

    example = "api"
    returns = WorktreeDeleted

    agent: AgentName
    path: Annotated[str | None, option("PATH", "that worktree instead of the agent's")] = None
