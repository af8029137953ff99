"""What the `git` and `worktree` commands return."""

from enum import StrEnum

from msgspec import Struct


class Change(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"
    UNTRACKED = "untracked"
    CONFLICTED = "conflicted"


class FileStatus(Struct, frozen=True):
    path: str  # from the checkout's root
    staged: Change | None
    unstaged: Change | None
    old_path: str | None


class Status(Struct, frozen=True):
    """The state of a checkout: its branch and its changed files."""

    root: str
    branch: str | None  # None while HEAD is detached
    commit: str | None  # None before the first
    upstream: str | None
    ahead: int
    behind: int
    base: str | None
    operation: str | None  # an unfinished rebase, merge, cherry-pick or revert
    files: list[FileStatus]
    more: int  # changed files that are left out


class Hunk(Struct, frozen=True):
    hunk: str  # changes whenever its lines do
    header: str
    old_start: int
    new_start: int
    lines: list[str]  # each starts with a space, +, - or a backslash


class FileDiff(Struct, frozen=True):
    path: str
    change: Change
    old_path: str | None
    hunks: list[Hunk]
    note: str | None  # what the hunks cannot show


class CommitView(Struct, frozen=True):
    commit: str
    at: str
    author: str
    message: str


class BranchView(Struct, frozen=True):
    branch: str
    current: bool
    remote: bool
    commit: str
    subject: str


class StashView(Struct, frozen=True):
    index: int
    commit: str
    message: str


class DiscardView(Struct, frozen=True):
    """Changes that were discarded, and where a copy of them is kept."""

    discard: str
    at: str
    paths: list[str]
    kept_in: str


class Done(Struct, frozen=True):
    """The result of a Git command that has only a summary and output to show."""

    summary: str
    output: str = ""  # of git and its hooks


class CommentView(Struct, frozen=True):
    """A review comment on one line of a diff."""

    id: str
    path: str
    line: int
    removed: bool  # the line is one that the change removes
    quote: str
    text: str


class WorktreeView(Struct, frozen=True):
    path: str
    branch: str | None
    managed: bool
    agents: list[str]
    deletable: bool
    source: str
    base: str | None


class WorktreeDeleted(Struct, frozen=True):
    path: str
    branch: str | None
    branch_deleted: bool


class CheckResult(Struct, frozen=True):
    """One run of a project's check on a merged tree."""

    command: str
    tree: str
    passed: bool
    fault: str | None  # why it did not pass
    output: str  # its end


class Landing(Struct, frozen=True):
    """The outcome of landing a worktree's branch on its base."""

    path: str
    branch: str
    base: str
    commit: str | None  # the base's new tip
    conflicts: list[str] = []
    cleaned_up: bool = False
    check: CheckResult | None = None


class TurnView(Struct, frozen=True):
    """One recorded turn of an agent."""

    turn: int
    began_at: str
    ended_at: str | None
    prompt: str  # its start
    changed: bool | None  # whether any file did; none while that is not known
    rewound: bool
    note: str | None  # why it was not recorded, or why its diff may hold more or less than it did


class Rewound(Struct, frozen=True):
    """Turns whose changes were taken back, or were brought back again."""

    agent: str
    turns: tuple[int, ...]
    files: list[str]
    left_out: list[str]  # too large or filtered, so still as the turns left them
    undone: bool
