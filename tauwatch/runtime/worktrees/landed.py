"""Tells whether a branch's work is already in its base, however it got there."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker

if TYPE_CHECKING:
    from pygit2 import Commit

_MOST_COMMITS = 2000
_MOST_MERGES = 30


def adds_nothing(checkout: Checkout, tip: Commit, base: Commit) -> bool:
    merged = checkout.repository.merge_commits(base, tip)
    return merged.conflicts is None and merged.write_tree(checkout.repository) == base.tree_id


def has_landed(checkout: Checkout, tip: Commit, base: Commit, marker: Marker | None = None) -> bool:
    """Whether `base` has, or once had, all that `tip` changed: by a merge, a squash or a rebase."""
    repository = checkout.repository
    marker = marker or checkout.marker
    if marker and marker.landed_in(repository, base) == str(tip.id):
        return True
    if (shared := repository.merge_base(tip.id, base.id)) in (None, tip.id):
        return shared is not None
    paths = [pair.path for pair in pairs.between(checkout.commit(str(shared)).tree, tip.tree)[:50]]

    def files(commit: Commit) -> list[object]:
        return [commit.tree[path].id if path in commit.tree else None for path in paths]

    walker = repository.walk(base.id)
    walker.hide(tip.id)
    touching = [
        each
        for each in itertools.islice(walker, _MOST_COMMITS)
        if each.parent_ids and files(each) != files(each.parents[0])
    ]
    for commit in dict.fromkeys([*touching[:_MOST_MERGES], *touching[-_MOST_MERGES:]]):
        if adds_nothing(checkout, tip, commit):
            return True
    return False
