"""Lands a worktree's branch: merges, squashes or rebases it into its base.

That is done in a scratch worktree, so that a conflict or a crash harms neither side.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator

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
from tauwatch.runtime.worktrees.landed import adds_nothing
from tauwatch.runtime.worktrees.removal import uncommitted

_PLAINLY = ("-c", "rerere.enabled=false", "-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false")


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


def _combine(source: Checkout, plan: Landing, base: str, fork: str, tip: str, command: WorktreeLand) -> str:
    # A relative core.hooksPath may name files that only the source checkout has.
    hooks = source.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")
    options = (*_PLAINLY, "-c", f"core.hooksPath={hooks}")
    unverified = ["--no-verify"] if command.no_verify else []
    with _scratch(source, tip if command.by == "rebase" else base) as git:
        if command.by != "rebase" and git.maybe("merge-base", "--is-ancestor", fork, base) is None:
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
            raise Failure(
                "merge_conflict",
                f"{plan.branch} conflicts with {plan.base} in {some_of(conflicts)}. Neither has changed.",
                "--hand-over asks the agent to resolve it.",
                result=Landing(plan.path, plan.branch, plan.base, None, conflicts),
            ) from None
        return git.text("rev-parse", "HEAD")


def land(git: Git, worktree: Worktree, command: WorktreeLand) -> Landing:
    checkout = Checkout(git.within(worktree.path))
    source = Checkout(git.within(worktree.source), may_be_bare=True)
    branch = checkout.branch
    checkout.check_at_rest()
    into = command.into or (worktree.marker.base if worktree.marker else checkout.base)
    if branch is None:
        raise Failure("conflict", "The worktree's HEAD is detached.", "Make a branch there first.")
    if into is None or (base := source.resolve(f"refs/heads/{into}")) is None:
        message = f"There is no branch {into[:80]!r}." if into else "The worktree has no base branch."
        raise Failure("not_found", message, "Name one with --into.")
    if changed := list(map(printable, uncommitted(checkout))):
        message = f"The worktree has uncommitted changes: {some_of(changed)}."
        raise Failure("conflict", message, "Commit or discard them first.")
    plan = Landing(printable(worktree.path), printable(branch), into, None)
    tip = checkout.commit("HEAD")
    fork = str(pairs.fork_point(checkout, into).id)
    if fork == str(tip.id):  # it has landed before, and may have been reverted
        fork = str(checkout.repository.merge_base(tip.id, base))
    if adds_nothing(checkout, tip, checkout.commit(base)):
        raise Failure(
            "conflict", f"Merging {plan.branch} would not change {into}.", "There is nothing to land."
        )
    result = _combine(source, plan, base, fork, str(tip.id), command)
    advance(source, checkout, str(tip.id), into, base, result)
    return Landing(plan.path, plan.branch, into, result)
