"""Commits all of an agent's work, and brings its base's newer work into its worktree.

tauwatch does both for the agent, since a sandbox may keep that from writing to the repository.
"""

import contextlib
import re
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands.git import GitCommit
from tauwatch.protocol.results.git import Change
from tauwatch.runtime.git import history, pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.pairs import stage_as_on_disk
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.git.status import entries
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.landing import PLAINLY, conflict, plan_for
from tauwatch.runtime.worktrees.removal import uncommitted

_OUR_MARKER = "^>{7} refs/(heads|remotes)/"
_MARKER = re.compile(rb"^(<{7} HEAD|>{7} \S)", re.MULTILINE)


def _unresolved(checkout: Checkout) -> list[str]:
    """The files of a merge under way that still have conflict markers, or that nobody has dealt with."""
    began = (checkout.private / "MERGE_HEAD").stat().st_mtime_ns
    theirs = set(checkout.git.entries("diff", "--name-only", "-z", "MERGE_HEAD", "--"))
    found = []
    for entry in entries(checkout):
        file = Path(checkout.root, entry.path)
        with contextlib.suppress(OSError):  # it is gone, which resolves it too
            # A binary file has no markers, and nor has one that a side deleted.
            is_untouched = entry.unstaged is Change.CONFLICTED and file.lstat().st_mtime_ns <= began
            if is_untouched or (entry.path in theirs and _MARKER.search(file.read_bytes())):
                found.append(printable(entry.path))
    return found


def _with_markers(checkout: Checkout, base: str) -> list[str]:
    """The files in which the agent has committed the conflict markers of a hand-back."""
    words = (
        "diff",
        "--name-only",
        "-z",
        "--diff-filter=d",
        f"-G{_OUR_MARKER}",
        f"refs/heads/{base}...HEAD",
        "--",
    )
    return [
        printable(path)
        for path in checkout.git.entries(*words)
        if re.search(_OUR_MARKER.encode(), Path(checkout.root, path).read_bytes(), re.MULTILINE)
    ]


def commit_all(git: Git, worktree: Worktree, message: str) -> str:
    """Commit every change, concluding a merge if one is under way. Returns the branch's tip."""
    checkout = Checkout(git.within(worktree.path))
    is_merging = checkout.operation == "merge"
    if not is_merging:
        checkout.check_at_rest()
    plan = plan_for(checkout)
    if plan.branch == plan.base:
        message = f"The worktree has {plan.base} itself checked out, so a commit would land unchecked."
        raise Failure("conflict", message, "Switch it to another branch.")
    if is_merging and (paths := _unresolved(checkout)):
        raise conflict(plan, paths)
    stage_as_on_disk(checkout.git, uncommitted(checkout))
    if is_merging or any(each.staged for each in entries(checkout)):
        checkout.git.do("var", "GIT_COMMITTER_IDENT")  # which is not for the agent to make up
        try:
            history.commit(checkout, GitCommit(f"Merge branch '{plan.base}'" if is_merging else message))
        except Failure as failure:
            failure.result = plan  # so it can be handed back: a hook has probably refused it
            raise
    if paths := _with_markers(checkout, plan.base):
        raise conflict(plan, paths)
    return str(checkout.commit("HEAD").id)


def merge_base_in(git: Git, worktree: Worktree, remote: str | None) -> list[str] | None:
    """Merge the base into the worktree's branch, leaving any conflicts in the files, and list those.

    With a `remote`, it is the base as last fetched from there. Returns None if the base has nothing new, or
    the worktree is in no state for it.
    """
    checkout = Checkout(git.within(worktree.path))
    if checkout.operation is None and not uncommitted(checkout):
        base = plan_for(checkout).base
        tip = f"refs/remotes/{remote}/{base}" if remote else f"refs/heads/{base}"
        if str(pairs.fork_point(checkout).id) == checkout.resolve(tip) or checkout.git.is_ancestor(tip):
            return None
        flags = "--quiet", "--no-ff", "--commit", "--no-overwrite-ignore", "-m", f"Merge branch '{base}'"
        if checkout.git.maybe(*PLAINLY, *NO_HOOKS, "merge", *flags, tip) is not None:
            return []
    return _unresolved(checkout) if checkout.operation == "merge" else None
