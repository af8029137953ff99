"""Fast-forwards a base branch and its checkout: both move, or neither does."""

import contextlib
import os
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.git import Change
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.pairs import Pair
from tauwatch.runtime.git.program import terminated
from tauwatch.runtime.git.staging import set_index
from tauwatch.runtime.git.status import SUBMODULE, Side, entries
from tauwatch.runtime.worktrees import intents
from tauwatch.runtime.worktrees.catalog import holder_of
from tauwatch.runtime.worktrees.intents import Advance

_FLAGS = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")


def _differences(holder: Checkout, base: str, result: str) -> list[Pair]:
    records = holder.git.entries("diff-tree", "-r", "-z", "--no-renames", base, result)
    found = []
    for facts, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old, new, _ = facts.removeprefix(":").split()
        found.append(Pair(path, Change.MODIFIED, Side(int(old_mode, 8), old), Side(int(new_mode, 8), new)))
    return [pair for pair in found if SUBMODULE not in (pair.old.mode, pair.new.mode)]


def _is_there(holder: Checkout, path: str) -> bool:
    return os.path.islink(whole := Path(holder.root, path)) or os.path.isfile(whole)


def _changed_by_user(holder: Checkout, base: str, result: str) -> list[str]:
    dirty = {path for each in entries(holder) for path in (each.path, each.old_path)}
    return [
        pair.path
        for pair in _differences(holder, base, result)
        if pair.path in dirty or _is_there(holder, pair.path) != bool(pair.old.mode)  # ignored, or sparse
    ]


def _take_back(holder: Checkout, intent: Advance) -> None:
    """Undo a fast-forward that was cut short.

    Git writes the files before it moves the branch. A file that anyone else wrote is left alone.
    """
    spared = set(intent.spared)
    wanted = {
        pair.path: pair
        for pair in _differences(holder, intent.base, intent.result)
        if pair.path not in spared
    }
    on_disk = [
        pair._replace(new=Side(0o100644 if _is_there(holder, pair.path) else 0)) for pair in wanted.values()
    ]
    with pairs.as_blobs(holder, on_disk) as stored:
        written = [pair for pair in stored if pair.new.mode and pair.new.blob == wanted[pair.path].new.blob]
        removed = [pair for pair in stored if pair.old.mode and not pair.new.mode]
    if not (ours := written + removed):
        return
    set_index(holder, {pair.path: pair.old for pair in sorted(ours, key=lambda pair: pair.old.mode)})
    for pair in written:
        Path(holder.root, pair.path).unlink()
    tracked = terminated(pair.path for pair in ours if pair.old.mode)
    for pair in removed:  # a folder may have taken its place
        with contextlib.suppress(OSError):
            Path(holder.root, pair.path).rmdir()
    # Without --force, which would remove whatever else stands in the way.
    holder.git.do("checkout-index", "--index", "-z", "--stdin", stdin=tracked)


def settle(source: Checkout, intent: Advance) -> bool:
    """Finish or undo an advance, and return whether the branch has moved, as the repository tells.

    If it has not, its checkout is put back.
    """
    if source.git.is_ancestor(intent.result, f"refs/heads/{intent.into}"):
        if marker := Marker.read(Path(intent.private)):
            replace(marker, landed=(intent.tip, intent.result)).write(Path(intent.private))
        return True
    if intent.holder and os.path.isdir(intent.holder):
        holder = Checkout(source.git.within(intent.holder))
        if holder.branch == intent.into and holder.resolve("HEAD") == intent.base:
            _take_back(holder, intent)
    return False


def advance(source: Checkout, landed: Checkout, tip: str, into: str, base: str, result: str) -> None:
    path = holder_of(source, into)
    holder = Checkout(source.git.within(path)) if path else None
    spared = _changed_by_user(holder, base, result) if holder else []
    intent = Advance(str(landed.private), tip, into, base, result, path, spared)
    intent.record(source.common)
    cause = ""
    try:
        # Both refuse if the base has moved meanwhile, and the first if it would overwrite a changed file.
        if holder:
            holder.git.do("merge", *_FLAGS, "--no-verify-signatures", result)
        else:
            source.git.do("fetch", "--quiet", "--no-write-fetch-head", ".", f"{result}:refs/heads/{into}")
    except Failure as failure:
        cause = failure.message  # which may be about a hook that ran after the move
    has_moved = settle(source, intent)
    intents.clear(source.common)
    if not has_moved:
        raise Failure("conflict", f"{into} was not moved. {cause}".strip(), "Nothing has changed.")
