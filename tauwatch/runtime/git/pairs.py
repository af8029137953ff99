"""Which files differ between two states of a checkout, and their contents on either side."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.git import Change
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import NO_HOOKS, Git, terminated
from tauwatch.runtime.git.status import SUBMODULE, Side, entries

if TYPE_CHECKING:
    from pygit2 import Commit, Tree

LARGEST_SIDE = 8 * 1024 * 1024
_KINDS = {"A": Change.ADDED, "C": Change.ADDED, "D": Change.DELETED, "R": Change.RENAMED}


class Pair(NamedTuple):
    """One file that differs, with its old and its new side."""

    path: str
    change: Change
    old: Side
    new: Side
    old_path: str | None = None


def unstaged(checkout: Checkout) -> list[Pair]:
    return [
        Pair(each.path, each.unstaged, each.stage, each.disk) for each in entries(checkout) if each.unstaged
    ]


def staged(checkout: Checkout) -> list[Pair]:
    return [
        Pair(each.path, each.staged, each.head, each.stage, each.old_path)
        for each in entries(checkout)
        if each.staged
    ]


def stage_as_on_disk(git: Git, paths: list[str]) -> None:
    """Make the index have these paths as the disk does."""
    settings = (
        *NO_HOOKS,
        "-c",
        "core.splitIndex=false",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.safecrlf=false",
    )
    git.do(
        *settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=terminated(paths)
    )


def between(old: Tree | None, new: Tree) -> list[Pair]:
    from pygit2.enums import DiffFind, DiffOption

    flags = DiffOption.INCLUDE_TYPECHANGE
    diff = new.diff_to_tree(swap=True) if old is None else old.diff_to_tree(new, flags)
    diff.find_similar(DiffFind.FIND_RENAMES)
    found = []
    for delta in diff.deltas:
        change = _KINDS.get(delta.status_char(), Change.MODIFIED)
        before, after = (Side(int(file.mode), str(file.id)) for file in (delta.old_file, delta.new_file))
        old_path = delta.old_file.path if change is Change.RENAMED else None
        found.append(Pair(delta.new_file.path, change, before, after, old_path))
    return found


def of_commit(commit: Commit) -> list[Pair]:
    return between(commit.parents[0].tree if commit.parent_ids else None, commit.tree)


def since(checkout: Checkout, start: Commit) -> list[Pair]:
    """The files that differ between a commit and the disk."""
    found = {pair.path: pair for pair in between(start.tree, checkout.commit("HEAD").tree)}
    for entry in entries(checkout):
        earlier = found.pop(entry.old_path or entry.path, None)
        old, old_path = (
            (earlier.old, earlier.old_path or entry.old_path) if earlier else (entry.head, entry.old_path)
        )
        if old.mode and entry.disk.mode:
            change = Change.RENAMED if old_path else Change.MODIFIED
            found[entry.path] = Pair(entry.path, change, old, entry.disk, old_path)
        elif old.mode:
            found[old_path or entry.path] = Pair(old_path or entry.path, Change.DELETED, old, Side())
        elif entry.disk.mode:
            found[entry.path] = Pair(entry.path, Change.ADDED, Side(), entry.disk)
    return sorted(found.values(), key=lambda pair: pair.path)


def fork_point(checkout: Checkout, base_name: str | None = None) -> Commit:
    """Where the work that has not landed begins. A squash or a rebase leaves no trace of that in Git."""
    repository = checkout.repository
    head = checkout.commit("HEAD")
    if (name := base_name or checkout.base) is None:
        raise Failure("not_found", "This branch has no base.", "Name a commit with --against.")
    if not (shared := repository.merge_base(head.id, (base := checkout.commit(f"refs/heads/{name}")).id)):
        raise Failure("conflict", f"This branch shares no commit with {name}.")
    landed = checkout.marker and (checkout.marker.landed_in(repository, base) or checkout.marker.ahead)
    if (
        landed
        and str(repository.merge_base(landed, head.id)) == landed
        and repository.descendant_of(landed, shared)
    ):
        return checkout.commit(landed)
    return checkout.commit(str(shared))


@contextlib.contextmanager
def as_blobs(checkout: Checkout, pairs: list[Pair]) -> Iterator[list[Pair]]:
    """The files on disk as `git add` would store them, in a scratch index and object store."""

    def is_readable(pair: Pair) -> bool:
        try:
            size = os.lstat(os.path.join(checkout.root, pair.path)).st_size
        except OSError:
            return False
        return pair.new.mode not in (0, SUBMODULE) and pair.new.blob is None and size <= LARGEST_SIDE

    if not (paths := {pair.path for pair in pairs if is_readable(pair)}):
        yield pairs
        return
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(checkout.private / "index", f"{scratch}/index")
        os.makedirs(f"{scratch}/objects/info")
        with open(f"{scratch}/objects/info/alternates", "wb") as alternates:
            alternates.write(bytes(checkout.common / "objects") + b"\n")
        git = checkout.git.within(
            checkout.root, GIT_INDEX_FILE=f"{scratch}/index", GIT_OBJECT_DIRECTORY=f"{scratch}/objects"
        )
        stage_as_on_disk(git, list(paths))
        stored = {}
        for facts, _, path in (record.partition("\t") for record in git.entries("ls-files", "--stage", "-z")):
            if path in paths:
                stored[path] = Side(int(facts[:6], 8), facts.split()[1])
        checkout.repository.odb.add_disk_alternate(f"{scratch}/objects")
        yield [pair._replace(new=stored.get(pair.path, pair.new)) for pair in pairs]


def content(checkout: Checkout, side: Side) -> bytes | None:
    """The bytes of one side; None for what is too large, or a partial clone lacks."""
    if not side.mode:
        return b""
    if side.blob is None or side.blob not in checkout.repository:
        return None
    if checkout.repository.odb.read_header(side.blob)[1] > LARGEST_SIDE:
        return None
    return checkout.repository[side.blob].read_raw()
