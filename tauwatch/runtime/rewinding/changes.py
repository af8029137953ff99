"""Shows what changed between two records of a checkout, and takes it back. Runs in a worker."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable, some_of
from tauwatch.protocol.results.git import Change, FileDiff
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.diffs import diffs
from tauwatch.runtime.git.lock import turn
from tauwatch.runtime.git.program import Git, terminated
from tauwatch.runtime.git.status import SUBMODULE, is_under
from tauwatch.runtime.rewinding.records import Files
from tauwatch.runtime.rewinding.store import UNHOOKED, record, scratch_index, write_files

if TYPE_CHECKING:
    from pygit2 import Repository, Tree

Span = tuple[Files, Files]  # a start and an end


def _tree(repository: Repository, tree_id: str) -> Tree:
    import pygit2

    if tree_id not in repository:
        raise Failure("not_found", "Git no longer has the files of that turn.")
    return repository[tree_id].peel(pygit2.Tree)


def _own_repository(store: Path, checkout: Checkout) -> Repository:
    import pygit2

    checkout.repository  # noqa: B018 (which refuses a format that pygit2 cannot read)
    return pygit2.Repository(str(store))


def _comparable_start(repository: Repository, start: Files, end: Files, *others: str) -> Tree:
    """The start, less the differences in files that one side has not recorded, and in these others.

    A file that merely stopped being ignored would otherwise seem to be new, and a rewind would delete it.
    """
    import pygit2

    unrecorded = [*start.large, *start.unseen, *end.large, *end.unseen, *others]
    old = _tree(repository, start.tree)
    diff = old.diff_to_tree(_tree(repository, end.tree), pygit2.enums.DiffOption.INCLUDE_TYPECHANGE)
    left_out = [
        each.new_file
        for each in diff.deltas
        if is_under(printable(each.new_file.path), unrecorded)
        or SUBMODULE in (each.old_file.mode, each.new_file.mode)
    ]
    if not left_out:
        return old
    index = pygit2.Index()
    index.read_tree(old)
    for file in left_out:
        if file.mode:
            index.add(pygit2.IndexEntry(file.path, file.id, file.mode))
        else:
            index.remove(file.path)
    return _tree(repository, str(index.write_tree(repository)))


def _large_changes(start: Files, end: Files) -> dict[str, Change]:
    """The changed files that were too large to record."""
    return {
        path: Change.MODIFIED if path in start.large else Change.ADDED
        for path in sorted({*start.large, *end.large})
        if start.large.get(path) != end.large.get(path)
    }


def diff(git: Git, store: Path, span: Span, paths: tuple[str, ...], names_only: bool) -> list[FileDiff]:
    checkout = Checkout(git)
    repository = checkout.repository = _own_repository(store, checkout)
    wanted = [checkout.relative(path) for path in paths] or [""]
    found = pairs.between(_comparable_start(repository, *span), _tree(repository, span[1].tree))
    note = f"Left out: over {pairs.LARGEST_SIDE >> 20} MiB"
    return diffs(checkout, [each for each in found if is_under(each.path, wanted)], names_only) + [
        FileDiff(path, change, None, [], note)
        for path, change in _large_changes(*span).items()
        if is_under(path, wanted)
    ]


def _refusal(paths: set[str]) -> Failure:
    message = f"Later changes conflict with that in {some_of(sorted(map(printable, paths)))}."
    return Failure("merge_conflict", f"{message} No file has changed.")


def _filtered(checkout: Checkout, paths: list[str]) -> list[str]:
    """Those that go through a filter on their way into Git, which may have dropped a part of them."""
    said = checkout.git.output("check-attr", "-z", "--stdin", "filter", stdin=terminated(paths))
    words = os.fsdecode(said).split("\0")
    return [
        printable(path)
        for path, value in zip(words[::3], words[2::3], strict=False)
        if value not in ("unspecified", "unset")
    ]


class Plan(NamedTuple):
    before: Files  # as they are
    after: Files
    paths: list[str]  # that differ
    left_out: list[str]


def plan(git: Git, store: Path, spans: list[Span]) -> Plan:
    """Work out what taking back each span, in this order, would leave. No file changes."""
    checkout = Checkout(git)
    repository = _own_repository(store, checkout)
    now = record(store, checkout)
    result = present = _tree(repository, now.tree)
    touched = []
    left_out = set()
    for start, end in spans:
        if end.root != now.root:
            raise Failure("conflict", f"That turn was in {end.root}, which the agent has left.")
        undone = _tree(repository, end.tree)
        filtered = _filtered(checkout, _differing(undone, _comparable_start(repository, start, end)))
        restored = _comparable_start(repository, start, end, *filtered)
        left_out |= {*filtered, *_large_changes(start, end)}
        touched += _differing(undone, restored)
        merged = repository.merge_trees(undone, result, restored)
        if merged.conflicts:
            raise _refusal({side.path for sides in merged.conflicts for side in sides if side})
        result = _tree(repository, str(merged.write_tree(repository)))
    paths = _differing(present, result)
    touched = list(map(printable, touched + paths))
    # Git would overwrite an ignored file, or a folder of them, without a word.
    if in_the_way := {
        each
        for each in (*now.large, *now.unseen)
        if is_under(each, touched)
        or any(is_under(path, [each]) and _is_taken(checkout, each, path) for path in paths)
    }:
        raise _refusal(in_the_way)
    return Plan(now, replace(now, tree=str(result.id)), list(map(printable, paths)), sorted(left_out))


def _differing(old: Tree, new: Tree) -> list[str]:
    return list(dict.fromkeys(each.new_file.path for each in old.diff_to_tree(new).deltas))


def _is_taken(checkout: Checkout, unrecorded: str, path: str) -> bool:
    """Whether writing `path`, which lies under an unrecorded one, would replace something."""
    above = Path(checkout.root, unrecorded)
    return os.path.lexists(Path(checkout.root, path)) or above.is_symlink() or above.is_file()


def apply(git: Git, store: Path, before: Files, after: Files) -> None:
    """Change the files from one tree to the other. Git refuses if one of them has changed meanwhile."""
    with turn(Checkout(git)) as locked, scratch_index(store, Checkout(locked)) as scratch:
        write_files(scratch)
        scratch.do(*UNHOOKED, "update-index", "-q", "--refresh")
        scratch.do(*UNHOOKED, "read-tree", "-m", "-u", "--no-recurse-submodules", before.tree, after.tree)
