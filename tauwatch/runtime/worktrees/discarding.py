"""Keeps all of a worktree's work under a Git ref, so that the worktree and its branch can go."""

import os
import time

from tauwatch.protocol.results.tasks import KEPT_DAYS
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.snapshots import commit_tree, snapshot

_REFS = "refs/tauwatch/discarded"


def _forget_old(git: Git) -> None:
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    for line in git.text("for-each-ref", "--format=%(committerdate:unix) %(refname)", _REFS).splitlines():
        at, _, ref = line.partition(" ")
        if at and int(at) < oldest:
            git.do(*NO_HOOKS, "update-ref", "-d", ref)


def _staged_version(checkout: Checkout) -> list[str]:
    """A commit of the index, if that has something which neither HEAD nor the disk has."""
    staged = set(checkout.git.entries("diff", "--cached", "--name-only", "-z"))
    if staged & set(checkout.git.entries("diff", "--name-only", "-z")) and (
        tree := checkout.git.maybe("write-tree")
    ):
        return [commit_tree(checkout.git, tree, "What was staged", [str(checkout.commit("HEAD").id)])]
    return []


def keep(git: Git, worktree: Worktree) -> str:
    """Store the work, and leave the worktree clean at that commit. No file changes. Returns the ref."""
    assert worktree.marker
    source = Checkout(git, may_be_bare=True)
    branch = f"refs/heads/{worktree.marker.branch}"
    message = f"Discarded work of {worktree.marker.branch}"
    tips = list(filter(None, [source.resolve(branch)]))
    checkout = Checkout(git.within(worktree.path)) if os.path.exists(worktree.path) else None
    if checkout:
        commit = snapshot(checkout, message, *tips, *_staged_version(checkout))
    else:
        commit = commit_tree(git, f"{branch}^{{tree}}", message, tips)
    ref = f"{_REFS}/{os.path.basename(worktree.path)}-{commit[:7]}"
    _forget_old(git)
    git.do(*NO_HOOKS, "update-ref", ref, commit)
    if checkout:
        if operation := checkout.operation:
            checkout.git.do(*NO_HOOKS, operation, "--quit")
        checkout.git.do(*NO_HOOKS, "update-ref", branch, commit)
        checkout.git.do(*NO_HOOKS, "symbolic-ref", "HEAD", branch)
        checkout.git.do(*NO_HOOKS, "reset", "--quiet", "--mixed")
    return ref


def uncommit(git: Git, worktree: Worktree, kept_in: str) -> None:
    """Take the commit that `keep` made off the branch again. No file changes."""
    git.within(worktree.path).do(*NO_HOOKS, "reset", "--quiet", "--mixed", f"{kept_in}^")


def delete_branch(git: Git, branch: str, kept_in: str) -> None:
    """Delete the branch, if the ref or commit `kept_in` has all of its commits."""
    if git.is_ancestor(f"refs/heads/{branch}", kept_in):
        git.maybe("branch", "-D", branch)
