"""Records of an agent's task, and of its way to an end.

All are stored in the journal: a new field needs a default.
"""

from msgspec import Struct

from tauwatch.protocol.commands.tasks import Strategy
from tauwatch.protocol.results.agents import PullRequestView, TaskView, Then, Verdict
from tauwatch.protocol.results.git import Landing
from tauwatch.protocol.results.tasks import Goal


class Task(Struct, frozen=True, kw_only=True):
    """What an agent was started to do in a worktree of its own."""

    message: str  # for its commit
    start: str  # the ref or commit that its worktree starts from
    base: str  # the branch that it lands in
    then: Then = "ask"
    check: str | None = None  # instead of the project's
    rivals: str | None = None  # an id that they share
    could_not_start: bool = False
    is_due: bool = False  # a turn has ended, and nothing has come of that yet
    was_cut_short: bool = False  # that turn
    stopped_in: str | None = None  # the text of the message in whose turn its program ended, unasked
    answer: str = ""
    hand_backs: int = 0  # that tauwatch made by itself
    added: int | None = None  # lines
    removed: int | None = None
    verdict: Verdict | None = None  # of the check on its present work

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0]

    def view(self, is_waiting: bool) -> TaskView:
        return TaskView(
            self.title, self.then, is_waiting, self.rivals, self.added, self.removed, self.verdict
        )


class Ending(Struct, frozen=True, kw_only=True):
    """A goal that is being worked towards. After a crash, it is taken up again."""

    goal: Goal
    by: Strategy = "squash"
    into: str | None = None
    message: str | None = None  # for the commit, or with HAND_BACK for the agent
    check: str | None = None
    no_verify: bool = False
    is_automatic: bool = False
    began_at: float = 0.0
    was_resumed: bool = False  # by a later session process
    removing: str | None = None  # the worktree, once only its removal is left
    source: str = ""  # the checkout that it was made from
    branch: str = ""
    landed: Landing | None = None
    landed_tip: str | None = None  # the branch's, then
    kept_in: str | None = None  # the ref with the discarded work


class PullRequest(Struct, frozen=True):
    """The pull request for an agent's branch."""

    view: PullRequestView
    head: str  # the commit that was last pushed
    reported: tuple[str, ...] = ()  # the failures and reviews that have been in the Inbox
