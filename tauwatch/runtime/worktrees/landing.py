"""Lands a worktree's branch: merges, squashes or rebases it into its base.

That is done in a scratch worktree, so that a conflict or a crash harms neither side.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable, some_of
from tauwatch.protocol.commands.worktrees import WorktreeLand
from tauwatch.protocol.results.git import Landing
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.worktrees import intents
from tauwatch.runtime.worktrees.advancing import advance
from tauwatch.runtime.worktrees.catalog import SCRATCH, Worktree, private_folders
from tauwatch.runtime.worktrees.check_folder import ignored_paths
from tauwatch.runtime.worktrees.landed import adds_nothing, has_landed
from tauwatch.runtime.worktrees.removal import uncommitted
from tauwatch.runtime.worktrees.snapshots import snapshot

PLAINLY = ("-c", "rerere.enabled=false", "-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false")


class Candidate(NamedTuple):
    """A commit that combines a branch with its base, and that the base has yet to move to."""

    plan: Landing
    tip: str
    base: str
    result: str
    tree: str


def remove_scratch(source: Checkout) -> None:
    """Remove every scratch checkout, however far git got with making it."""
    privates = private_folders(source)
    for folder in source.common.glob(f"{SCRATCH}*"):
        if private := privates.get(os.path.realpath(folder)):
            shutil.rmtree(private)
        shutil.rmtree(folder, ignore_errors=True)  # a hook may have left something that still writes there


@contextlib.contextmanager
def _scratch(source: Checkout, commit: str) -> Iterator[Git]:
    intents.Combine().record(source.common)
    try:
        folder = tempfile.mkdtemp(prefix=SCRATCH, dir=source.common)
        source.git.do(*NO_HOOKS, "worktree", "add", "--quiet", "--detach", folder, commit)
        yield source.git.within(folder)
    finally:
        remove_scratch(source)
        intents.clear(source.common)


def _link_ignored(checkout: Checkout, scratch: str, base: str) -> None:
    """Let hooks find the worktree's `node_modules` and the like."""
    tracked = checkout.commit(base).tree
    for name in ignored_paths(checkout):
        if "/" not in name and name not in tracked and not os.path.lexists(Path(scratch, name)):
            Path(scratch, name).symlink_to(Path(checkout.root, name))


def conflict(plan: Landing, paths: list[str]) -> Failure:
    return Failure(
        "merge_conflict",
        f"{plan.branch} conflicts with {plan.base} in {some_of(paths)}. Neither has changed.",
        result=replace(plan, conflicts=paths),
    )


def _squash_message(source: Checkout, branch: str, base: str, fork: str, tip: str) -> str:
    words = (
        "log",
        "--reverse",
        "--no-merges",
        "--no-show-signature",
        "-z",
        "--format=%B",
        f"{base}..{tip}",
        f"^{fork}",
    )
    return "\n".join(source.git.entries(*words)) or branch


def _combine(
    source: Checkout, checkout: Checkout, plan: Landing, base: str, fork: str, tip: str, command: WorktreeLand
) -> str:
    # A relative core.hooksPath may name files that only the source checkout has.
    hooks = source.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")
    options = (*PLAINLY, "-c", f"core.hooksPath={hooks}")
    unverified = ["--no-verify"] if command.no_verify else []
    with _scratch(source, tip if command.by == "rebase" else base) as git:
        _link_ignored(checkout, git.directory, base)
        if command.by != "rebase" and not git.is_ancestor(fork, base):
            # Tell Git of the earlier squash, or it would merge those commits again.
            git.do(
                *NO_HOOKS, "merge", "--strategy=ours", "--no-ff", "-m", f"Earlier work of {plan.branch}", fork
            )
        try:
            if command.by == "rebase":
                git.do(*options, "rebase", "--quiet", *unverified, "--onto", base, fork)
            elif command.by == "merge":
                message = command.message or f"Merge branch '{plan.branch}'"
                git.do(*options, "merge", "--quiet", "--no-ff", "--commit", *unverified, "-m", message, tip)
            else:
                message = command.message or _squash_message(source, plan.branch, base, fork, tip)
                git.do(*options, "merge", "--quiet", "--ff", "--squash", tip)
                git.do("update-ref", "HEAD", base)
                git.do(*options, "commit", "--quiet", *unverified, "--file=-", stdin=os.fsencode(message))
        except Failure as failure:
            if not (
                conflicts := list(map(printable, git.entries("diff", "--name-only", "--diff-filter=U", "-z")))
            ):
                failure.hint = f"Nothing has changed. {failure.hint}".strip()
                raise
            raise conflict(plan, conflicts) from None
        return git.text("rev-parse", "HEAD")


def plan_for(checkout: Checkout, into: str | None = None) -> Landing:
    """The names of the checkout's branch and of the branch that it would land in."""
    into = into or (checkout.marker.base if checkout.marker else checkout.base)
    if (branch := checkout.branch) is None:
        raise Failure("conflict", "The worktree's HEAD is detached.", "Make a branch there first.")
    if into is None or checkout.resolve(f"refs/heads/{into}") is None:
        message = f"There is no branch {into[:80]!r}." if into else "The worktree has no base branch."
        raise Failure("not_found", message, "Name one with `worktree land --into`.")
    return Landing(printable(checkout.root), printable(branch), into, None)


def prepare(git: Git, worktree: Worktree, command: WorktreeLand, as_it_is: bool = False) -> Candidate:
    """Combine the branch with its base, and move neither. `as_it_is` takes uncommitted changes too."""
    checkout = Checkout(git.within(worktree.path))
    source = Checkout(git.within(worktree.source), may_be_bare=True)
    checkout.check_at_rest()
    plan = plan_for(checkout, command.into)
    base = checkout.commit(f"refs/heads/{plan.base}")
    if not as_it_is and (changed := list(map(printable, uncommitted(checkout)))):
        message = f"The worktree has uncommitted changes: {some_of(changed)}."
        raise Failure("conflict", message, "Commit or discard them first.")
    tip = checkout.commit(snapshot(checkout, "Work in progress") if as_it_is else "HEAD")
    fork = str(pairs.fork_point(checkout, plan.base).id)
    ahead = checkout.marker and checkout.marker.ahead
    if (is_ahead := ahead and not checkout.git.is_ancestor(ahead, str(base.id))) and not as_it_is:
        message = f"{plan.branch} started from commits that {plan.base} lacks, and that are not its work."
        raise Failure("conflict", message, f"Pull or merge them into {plan.base}, or open a pull request.")
    if is_ahead or fork == str(tip.id):  # or it has landed before, and may have been reverted
        fork = str(checkout.repository.merge_base(tip.id, base.id))
    if adds_nothing(checkout, tip, base):
        raise Failure(
            "conflict", f"Merging {plan.branch} would not change {plan.base}.", "There is nothing to land."
        )
    result = _combine(source, checkout, plan, str(base.id), fork, str(tip.id), command)
    return Candidate(
        plan, str(tip.id), str(base.id), result, source.git.text("rev-parse", f"{result}^{{tree}}")
    )


def conclude(git: Git, worktree: Worktree, candidate: Candidate) -> Candidate | None:
    """Move the base to the candidate, and return that, or None if the base has moved since it was made."""
    source = Checkout(git.within(worktree.source), may_be_bare=True)
    into = candidate.plan.base
    if source.resolve(f"refs/heads/{into}") != candidate.base:
        return None
    advance(
        source, Checkout(git.within(worktree.path)), candidate.tip, into, candidate.base, candidate.result
    )
    return candidate


def land(git: Git, worktree: Worktree, command: WorktreeLand) -> Candidate | None:
    """Land with no check."""
    return conclude(git, worktree, prepare(git, worktree, command))


def has_nothing_to_land(git: Git, worktree: Worktree, into: str | None = None) -> Landing | None:
    """The outcome for a branch whose commits would not change its base, and None for any other.

    It has a commit if the branch has landed as it now is.
    """
    checkout = Checkout(git.within(worktree.path))
    plan = plan_for(checkout, into)
    tip = checkout.commit("HEAD")
    base = checkout.commit(f"refs/heads/{plan.base}")
    marker = checkout.marker
    if marker and marker.landed and marker.landed_in(checkout.repository, base) == str(tip.id):
        return replace(plan, commit=marker.landed[1])
    return plan if adds_nothing(checkout, tip, base) else None


def merged_elsewhere(git: Git, worktree: Worktree, merged: str) -> Landing | None:
    """As `has_nothing_to_land`, for a branch whose commit `merged` went in through a pull request."""
    checkout = Checkout(git.within(worktree.path))
    plan = plan_for(checkout)
    if checkout.resolve("HEAD") == merged:
        return plan
    if not has_landed(checkout, checkout.commit(merged), checkout.commit(f"refs/heads/{plan.base}")):
        message = (
            f"{plan.branch} has changed since its pull request was merged, which {plan.base} lacks here."
        )
        raise Failure("conflict", message, f"Pull {plan.base}, and try again.")
    return has_nothing_to_land(git, worktree)
