"""Commands on a Git checkout. They run the user's hooks, so they are not for agents."""

from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results import git as results
from tauwatch.protocol.results.files import FileView
from tauwatch.protocol.results.messages import DeliveryView

GROUPS = {
    "git": "Work on an agent's checkout.",
    "review": "Comment on lines, and send the comments to an agent.",
}

_Path = Annotated[str, positional("PATH", "from your directory; with --agent, from the checkout's root")]
_Paths = Annotated[tuple[str, ...], positional("PATHS", "files or folders; with --agent, from the root")]
_Hunk = Annotated[str | None, option("ID", "only this hunk of one file, as `git diff --json` names it")]
_Stash = Annotated[str, positional("STASH", "its index or its commit; the latest by default")]


class GitCommand(Command, frozen=True, kw_only=True):
    returns: ClassVar[Any] = results.Done
    stores = False

    agent: Annotated[str | None, option("AGENT", "its checkout, not your directory's", Value.AGENT)] = None


class GitStatus(GitCommand, frozen=True, tag="git status"):
    """Show the branch and the changed files."""

    example = "--agent api"
    returns = results.Status
    only_looks = True


class GitDiff(GitCommand, frozen=True, tag="git diff"):
    """Show what is changed and not staged, new files too."""

    example = "--base --agent api"
    returns = list[results.FileDiff]
    only_looks = True

    paths: _Paths = ()
    staged: Annotated[bool, flag("what is staged instead")] = False
    base: Annotated[bool, flag("all since the branch left its base, committed or not")] = False
    against: Annotated[str | None, option("REV", "all that differs from this commit")] = None
    commit: Annotated[str | None, option("REV", "what this commit changed")] = None
    names: Annotated[bool, flag("leave out the hunks")] = False
    turn: Annotated[str | None, option("last|N", "what that turn of --agent changed")] = None


class GitTurns(GitCommand, frozen=True, tag="git turns"):
    """List the recorded turns of --agent, the oldest first."""

    example = "--agent api"
    returns = list[results.TurnView]
    only_looks = True


class GitLog(GitCommand, frozen=True, tag="git log"):
    """List commits, the newest first."""

    example = "--limit 5"
    returns = list[results.CommitView]
    only_looks = True

    revision: Annotated[str, positional("REV", "HEAD by default")] = "HEAD"
    limit: Annotated[int, option("N", "200 by default")] = 200


class GitShow(GitCommand, frozen=True, tag="git show"):
    """Print a file as it was at a revision."""

    example = "HEAD~1 README.md"
    returns = FileView
    only_looks = True

    revision: Annotated[str, positional("REV", "a commit, branch or tag")]
    path: _Path


class GitStage(GitCommand, frozen=True, tag="git stage"):
    """Stage files, or one hunk."""

    example = "src/login.py"

    paths: _Paths
    hunk: _Hunk = None


class GitUnstage(GitCommand, frozen=True, tag="git unstage"):
    """Unstage files, or one hunk."""

    example = "src/login.py"

    paths: _Paths
    hunk: _Hunk = None


class GitDiscard(GitCommand, frozen=True, tag="git discard"):
    """Take back unstaged changes to files, or one hunk. A copy is kept."""

    example = "src/login.py"

    paths: _Paths
    hunk: _Hunk = None


class GitDiscards(GitCommand, frozen=True, tag="git discards"):
    """List the discards that can be undone, the newest first."""

    returns = list[results.DiscardView]
    only_looks = True


class GitUndoDiscard(GitCommand, frozen=True, tag="git undo-discard"):
    """Bring back what was discarded."""

    discard: Annotated[str | None, positional("DISCARD", "the latest by default")] = None


class GitIgnore(GitCommand, frozen=True, tag="git ignore"):
    """Add exactly this file or folder to .gitignore."""

    example = "build/"

    path: _Path


class GitCommit(GitCommand, frozen=True, tag="git commit"):
    """Commit what is staged."""

    example = '"Limit logins" --all'

    message: Annotated[str | None, positional("TEXT", "optional with --amend", Value.TEXT)] = None
    all: Annotated[bool, flag("with every change to a tracked file")] = False
    amend: Annotated[bool, flag("replace the last commit")] = False
    sign_off: Annotated[bool, flag("add a Signed-off-by line")] = False
    signed: Annotated[bool, flag("sign it with your key")] = False
    no_verify: Annotated[bool, flag("skip the pre-commit and commit-msg hooks")] = False
    empty: Annotated[bool, flag("even with no change")] = False


class GitUndoCommit(GitCommand, frozen=True, tag="git undo-commit"):
    """Take back the last commit, leaving its changes staged."""


class GitBranchList(GitCommand, frozen=True, tag="git branch list"):
    """List local branches, then remote ones."""

    returns = list[results.BranchView]
    only_looks = True


class GitBranchCreate(GitCommand, frozen=True, tag="git branch create"):
    """Make a branch."""

    example = "login --switch"

    branch: Annotated[str, positional("BRANCH", "its name")]
    start: Annotated[str | None, positional("REV", "HEAD by default")] = None
    switch: Annotated[bool, flag("and switch to it")] = False


class GitBranchSwitch(GitCommand, frozen=True, tag="git branch switch"):
    """Check out a branch, unless that would lose a change."""

    example = "main"

    branch: Annotated[str, positional("BRANCH", "for a remote one, a local one is made")]


class GitStashPush(GitCommand, frozen=True, tag="git stash push"):
    """Put changes aside."""

    example = '"half done" --untracked'

    message: Annotated[str | None, positional("MESSAGE", "to know it by")] = None
    staged: Annotated[bool, flag("only what is staged")] = False
    untracked: Annotated[bool, flag("new files too")] = False


class GitStashList(GitCommand, frozen=True, tag="git stash list"):
    """List the stashes, the newest first."""

    returns = list[results.StashView]
    only_looks = True


class GitStashShow(GitCommand, frozen=True, tag="git stash show"):
    """Show what a stash holds."""

    example = "0"
    returns = list[results.FileDiff]
    only_looks = True

    stash: _Stash = "0"


class GitStashApply(GitCommand, frozen=True, tag="git stash apply"):
    """Apply a stash, and keep it."""

    example = "0"

    stash: _Stash = "0"


class GitStashPop(GitCommand, frozen=True, tag="git stash pop"):
    """Apply a stash, and drop it unless it conflicts."""

    stash: _Stash = "0"


class GitStashDrop(GitCommand, frozen=True, tag="git stash drop"):
    """Drop a stash."""

    example = "0"

    stash: _Stash = "0"


class GitStashDropAll(GitCommand, frozen=True, tag="git stash drop-all"):
    """Drop every stash of the repository."""

    asks_first = True

    yes: Annotated[bool, flag("do not ask for confirmation")] = False
    only: Annotated[tuple[str, ...], option("COMMIT", "spare any stash but these")] = ()

    def confirmed(self, shown: Any) -> Self:
        return replace(self, yes=True, only=tuple(shown))


class GitFetch(GitCommand, frozen=True, tag="git fetch"):
    """Fetch from every remote."""


class GitPull(GitCommand, frozen=True, tag="git pull"):
    """Bring in the upstream's commits, as your Git config says."""

    example = "--rebase"

    rebase: Annotated[bool, flag("put your commits on top of them")] = False


class GitPush(GitCommand, frozen=True, tag="git push"):
    """Push the branch, and give it an upstream if it has none. Never forced."""

    example = "--agent api"


class GitAbortRebase(GitCommand, frozen=True, tag="git abort-rebase"):
    """Go back to before an unfinished rebase."""


class GitInit(GitCommand, frozen=True, tag="git init"):
    """Make a repository."""

    example = "shop"

    directory: Annotated[str, positional("DIR", "your directory, or the agent's, by default")] = "."


class GitClone(GitCommand, frozen=True, tag="git clone"):
    """Clone a repository."""

    example = "git@example.com:shop.git"

    url: Annotated[str, positional("URL", "or a path")]
    directory: Annotated[str | None, positional("DIR", "named after it by default")] = None


class ReviewCommand(Command, frozen=True):
    returns: ClassVar[Any] = results.CommentView


class ReviewAdd(ReviewCommand, frozen=True, tag="review add"):
    """Comment on a line of an agent's work. It waits for `review send`."""

    example = 'api src/login.py 42 "Say when to retry"'

    agent: AgentName
    path: Annotated[str, positional("PATH", "from the checkout's root")]
    line: Annotated[int, positional("LINE", "its number")]
    text: Annotated[str, positional("TEXT", "the comment", Value.TEXT)]
    removed: Annotated[bool, flag("the number is from before the change")] = False
    quote: Annotated[str, option("CODE", "the line itself")] = ""


class ReviewList(ReviewCommand, frozen=True, tag="review list"):
    """List the comments that are not yet sent."""

    example = "api"
    returns = list[results.CommentView]
    only_looks = True

    agent: AgentName


class ReviewRemove(ReviewCommand, frozen=True, tag="review remove"):
    """Take back a comment that is not yet sent."""

    example = "c.77a0d3e1f4"

    id: Annotated[str, positional("ID", "from `review list`", Value.ID)]


class ReviewSend(ReviewCommand, frozen=True, tag="review send"):
    """Send an agent its comments, as one message."""

    example = "api"
    returns = list[DeliveryView]

    agent: AgentName
