"""Removes a worktree, unless that would lose work."""

import contextlib
import os
import shutil
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.common.texts import printable, some_of
from tauwatch.protocol.results.git import WorktreeDeleted
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.history import check_head_is_kept
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.git.status import SUBMODULE, entries
from tauwatch.runtime.worktrees import intents
from tauwatch.runtime.worktrees.catalog import Worktree, private_folders
from tauwatch.runtime.worktrees.check_folder import remove_check_folder
from tauwatch.runtime.worktrees.landed import has_landed


def untouched(checkout: Checkout) -> list[str]:
    """What was copied or linked in, or written by the set-up, and is still as it came."""
    brought = checkout.marker.generated | checkout.marker.brought if checkout.marker else {}
    return [path for path, was in brought.items() if fingerprint(Path(checkout.root, path)) == was]


def uncommitted(checkout: Checkout) -> list[str]:
    ours = set(untouched(checkout))
    return [each.path for each in entries(checkout) if each.path not in ours or each.stage.mode]


def _hidden_changes(checkout: Checkout) -> list[str]:
    """What `git status` is told to overlook, and changes to the files that were copied in."""
    brought = checkout.marker.brought if checkout.marker else {}
    found = [path for path, was in brought.items() if fingerprint(Path(checkout.root, path)) not in (was, "")]
    for facts, _, path in (
        each.partition("\t") for each in checkout.git.entries("ls-files", "-v", "--stage", "-z")
    ):
        flag, mode, blob, _ = facts.split()
        if int(mode, 8) == SUBMODULE and any(Path(checkout.root, path).glob("*")):
            found.append(path)  # Git does not look into a submodule's folder that is not checked out
        # H is an ordinary file, and M one with a conflict.
        is_overlooked = flag not in "HM" and os.path.isfile(f"{checkout.root}/{path}")
        if is_overlooked and checkout.git.text("hash-object", "--", path) != blob:
            found.append(path)
    return found


def _check_holds_no_repository(root: str) -> None:
    """Refuse if another repository lies inside. One in an ignored folder would go without a word."""
    for folder, folders, files in os.walk(root):
        if folder != root and ".git" in (*folders, *files):
            message = f"{printable(folder)} is a submodule or another checkout, and its work would go too."
            raise Failure("conflict", message, "Move or remove that first.")


def _check_submodules_are_pushed(checkout: Checkout) -> None:
    """Refuse if a submodule has commits that no remote has.

    A submodule that is no longer checked out still has its repository in the worktree's Git folder.
    """
    for folder, folders, files in os.walk(checkout.private / "modules"):
        if "HEAD" in files and "objects" in folders:
            folders[:] = ["modules"] if "modules" in folders else []
            git = checkout.git.within(folder, GIT_DIR=folder, GIT_WORK_TREE=folder)
            if git.text("rev-list", "-1", "--exclude=refs/tags/*", "--all", "--reflog", "--not", "--remotes"):
                message = f"The submodule's repository {printable(folder)} has commits that no remote has."
                raise Failure("conflict", message, "Push them, or remove that folder.")


def _check_no_changes(checkout: Checkout, paths: list[str], hint: str) -> None:
    if changed := list(map(printable, dict.fromkeys(paths))):
        message = f"{printable(checkout.root)} has uncommitted changes: {some_of(changed)}."
        raise Failure("conflict", message, hint)


def _check_holds_nothing_else(checkout: Checkout) -> None:
    _check_holds_no_repository(checkout.root)
    if (checkout.private / "locked").exists():
        raise Failure("conflict", f"{printable(checkout.root)} is locked.", "See `git worktree unlock`.")
    _check_submodules_are_pushed(checkout)


def check_git_can_keep_all(git: Git, worktree: Worktree) -> None:
    """Raise a `Failure` if the worktree holds work that no commit would keep."""
    if os.path.exists(worktree.path):
        checkout = Checkout(git.within(worktree.path))
        _check_holds_nothing_else(checkout)
        hint = "Git cannot keep those. Move them out, or change them back."
        _check_no_changes(checkout, _hidden_changes(checkout), hint)


def check_removable(git: Git, worktree: Worktree, *, has_begun: bool = False) -> None:
    """Raise a `Failure` if removing the worktree would lose work.

    Once a removal `has_begun`, a missing file is no change.
    """
    if worktree.marker is None:
        hint = "Remove it with `git worktree remove` in a shell."
        raise Failure("conflict", f"{printable(worktree.path)} is external: tauwatch did not make it.", hint)
    if os.path.exists(worktree.path):
        checkout = Checkout(git.within(worktree.path))
        checkout.check_at_rest()
        check_head_is_kept(checkout)
        _check_holds_nothing_else(checkout)
        changed = [
            path
            for path in uncommitted(checkout) + _hidden_changes(checkout)
            if not has_begun or os.path.lexists(Path(checkout.root, path))
        ]
        _check_no_changes(checkout, changed, "Commit, discard or remove them first.")


def check_is_still_at(git: Git, worktree: Worktree, tip: str) -> None:
    """As `check_removable`, and refuse too if the worktree has a newer commit than `tip`."""
    check_removable(git, worktree)
    if Checkout(git.within(worktree.path)).resolve("HEAD") != tip:
        raise Failure("conflict", f"{printable(worktree.path)} has new commits.", "Finish it again.")


def _remove_branch(source: Checkout, marker: Marker) -> bool:
    """Delete the branch if it has landed, and return whether it went."""
    if not (tip := source.resolve(f"refs/heads/{marker.branch}")):
        return False
    base = marker.base or source.base or "HEAD"
    bases = filter(None, map(source.resolve, (f"refs/heads/{base}", f"{base}@{{upstream}}")))
    if any(has_landed(source, source.commit(tip), source.commit(each), marker) for each in bases):
        source.git.maybe("branch", "-D", marker.branch)
    return source.resolve(f"refs/heads/{marker.branch}") is None


def finish(source: Checkout, intent: intents.Remove) -> bool:
    """Do what is left of a removal, unless there is new work. Returns whether the branch went too."""
    if private := private_folders(source).get(intent.path):
        if os.path.lexists(f"{intent.path}/.git"):
            try:
                check_removable(
                    source.git, Worktree(intent.path, None, source.root, intent.marker), has_begun=True
                )
            except Failure:
                return False
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(intent.path)
        shutil.rmtree(private)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(intent.path))  # if it was the last
    return _remove_branch(source, intent.marker)


def remove(git: Git, worktree: Worktree) -> WorktreeDeleted:
    check_removable(git, worktree)
    assert worktree.marker
    source = Checkout(git.within(worktree.source), may_be_bare=True)
    remove_check_folder(source.git, worktree)  # which a crash may have left
    intent = intents.Remove(worktree.path, worktree.marker)
    with contextlib.suppress(OSError):  # on a full disk, removing it matters more
        intent.record(source.common)
    if os.path.exists(worktree.path):
        checkout = Checkout(git.within(worktree.path))
        for path in set(untouched(checkout)) & {each.path for each in entries(checkout)}:
            os.unlink(Path(worktree.path, path))
        shutil.rmtree(checkout.private / "modules", ignore_errors=True)  # or git refuses
    try:
        source.git.do("-c", "status.showUntrackedFiles=all", "worktree", "remove", worktree.path)
    except Failure as failure:
        if failure.code != "timed_out":
            intents.clear(source.common)
            raise
    is_branch_deleted = finish(source, intent)
    intents.clear(source.common)
    if worktree.path in private_folders(source):
        raise Failure(
            "conflict", f"{printable(worktree.path)} has just changed, so it stays.", "Look at it again."
        )
    return WorktreeDeleted(printable(worktree.path), worktree.marker.branch, is_branch_deleted)
