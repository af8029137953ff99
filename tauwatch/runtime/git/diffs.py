"""Works out the hunks of a diff, to show them or to apply one."""

import io
from typing import NamedTuple

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.git import Change, FileDiff, Hunk
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.pairs import LARGEST_SIDE, Pair, as_blobs, content
from tauwatch.runtime.git.status import MOST_FILES, SUBMODULE

MOST_LINES = 200_000


class _Span(NamedTuple):
    hunk: Hunk
    old: slice
    new: slice


def _lines(start: int, count: int) -> slice:
    first = start - 1 if count else start
    return slice(first, first + count)


def _spans(old: bytes, new: bytes) -> list[_Span] | None:
    """Each hunk, with the lines that it covers on both sides; None for a binary file."""
    from pygit2 import Patch

    patch = Patch.create_from(old, new)
    spans = []
    if patch.delta.is_binary:
        return None
    for hunk in patch.hunks:
        raw = [(line.origin, line.raw_content) for line in hunk.lines]
        lines = [
            origin + text.decode(errors="replace").removesuffix("\n").removesuffix("\r")
            if origin in " +-"
            else "\\ No newline at end of file"
            for origin, text in raw
        ]
        header = f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@"
        view = Hunk(digest(header, raw)[:10], header, hunk.old_start, hunk.new_start, lines)
        spans.append(
            _Span(view, _lines(hunk.old_start, hunk.old_lines), _lines(hunk.new_start, hunk.new_lines))
        )
    return spans


def _view(pair: Pair, hunks: list[Hunk], note: str | None) -> FileDiff:
    return FileDiff(
        printable(pair.path), pair.change, pair.old_path and printable(pair.old_path), hunks, note
    )


def diff_of_bytes(path: str, change: Change, old: bytes, new: bytes) -> FileDiff:
    if old.count(b"\n") + new.count(b"\n") > 2 * MOST_LINES:
        return FileDiff(printable(path), change, None, [], f"Left out: the file is over {MOST_LINES:,} lines")
    if (spans := _spans(old, new)) is None:
        return FileDiff(printable(path), change, None, [], f"Binary file, {len(old):,} -> {len(new):,} bytes")
    return FileDiff(printable(path), change, None, [span.hunk for span in spans], None)


def _diff(checkout: Checkout, pair: Pair) -> FileDiff:
    if SUBMODULE in (pair.old.mode, pair.new.mode):
        commits = " -> ".join(side.blob[:7] for side in (pair.old, pair.new) if side.mode and side.blob)
        return _view(pair, [], f"Submodule {commits}".strip())
    old = content(checkout, pair.old)
    new = content(checkout, pair.new)
    if old is None or new is None:
        return _view(pair, [], f"Over {LARGEST_SIDE >> 20} MiB, or not fetched")
    diff = diff_of_bytes(pair.path, pair.change, old, new)
    modes = {pair.old.mode, pair.new.mode}
    note = f"Mode {pair.old.mode:o} -> {pair.new.mode:o}" if len(modes - {0}) == 2 else None
    return _view(pair, diff.hunks, diff.note or note)


def diffs(checkout: Checkout, pairs: list[Pair], names_only: bool = False) -> list[FileDiff]:
    if names_only:
        return [_view(pair, [], None) for pair in pairs[:MOST_FILES]]
    if len(pairs) > MOST_FILES:
        raise Failure("too_large", f"Over {MOST_FILES:,} files differ.", "Name some of them.")
    found = []
    left = MOST_LINES
    with as_blobs(checkout, pairs) as stored:
        for pair in stored:
            diff = _diff(checkout, pair) if left > 0 else _view(pair, [], None)
            left -= sum(len(hunk.lines) for hunk in diff.hunks)
            if left <= 0:
                found.append(_view(pair, [], f"Left out: the diff is over {MOST_LINES:,} lines"))
            elif diff.hunks or diff.note or pair.change is not Change.MODIFIED:
                found.append(diff)
    return found


def with_hunk(checkout: Checkout, pair: Pair, hunk_id: str, *, undone: bool) -> bytes:
    """The old side with only this hunk applied; or if `undone`, the new side without it."""
    with as_blobs(checkout, [pair]) as (pair,):
        old, new = (
            None if side.mode == SUBMODULE else content(checkout, side) for side in (pair.old, pair.new)
        )
    if old is not None and new is not None:
        before = io.BytesIO(old).readlines()
        after = io.BytesIO(new).readlines()
        for span in _spans(old, new) or ():
            if span.hunk.hunk == hunk_id and undone:
                after[span.new] = before[span.old]
                return b"".join(after)
            if span.hunk.hunk == hunk_id:
                before[span.old] = after[span.new]
                return b"".join(before)
    raise Failure("conflict", f"{printable(pair.path)} no longer has that hunk.", "Look at the diff again.")
