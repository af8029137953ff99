"""The `git` commands stage, unstage, discard and ignore."""

import os
import re
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint, replace_file
from tauwatch.common.texts import counted, printable
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import Change, Done
from tauwatch.runtime.git import discards, pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.diffs import with_hunk
from tauwatch.runtime.git.operations import performs
from tauwatch.runtime.git.pairs import Pair
from tauwatch.runtime.git.program import terminated
from tauwatch.runtime.git.status import LINK, SUBMODULE, Side, is_under

Picking = commands.GitStage | commands.GitUnstage | commands.GitDiscard


def _picked(checkout: Checkout, command: Picking) -> list[Pair]:
    is_staged = isinstance(command, commands.GitUnstage)
    changed = pairs.staged(checkout) if is_staged else pairs.unstaged(checkout)
    picked = dict[str, Pair]()
    for path in map(checkout.relative, command.paths):
        found = {
            pair.path: pair
            for pair in changed
            if is_under(pair.path, [path]) or is_under(pair.old_path, [path])
        }
        if not found:
            raise Failure(
                "not_found", f"{path or 'The checkout'} has no {'' if is_staged else 'un'}staged change."
            )
        picked |= found
    if command.hunk is not None and len(picked) != 1:
        raise Failure("bad_usage", "--hunk takes one file.")
    return list(picked.values())


def _partly(checkout: Checkout, pair: Pair, hunk: str | None, *, undone: bool) -> str | None:
    """The blob that the file becomes; None where the hunk is all of it."""
    if hunk is None:
        return None
    if pair.change is Change.CONFLICTED:
        raise Failure(
            "conflict", f"{printable(pair.path)} has a conflict.", "Resolve it, and stage the whole file."
        )
    data = with_hunk(checkout, pair, hunk, undone=undone)
    if not (pair.old.mode and pair.new.mode) or LINK in (pair.old.mode, pair.new.mode):
        return None
    return checkout.git.text("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def set_index(checkout: Checkout, sides: dict[str, Side]) -> None:
    no_blob = "0" * (64 if checkout.unreadable_format == "SHA-256" else 40)
    records = (f"{side.mode:o} {side.blob or no_blob}\t{path}" for path, side in sides.items())
    checkout.git.do("update-index", "-z", "--index-info", stdin=terminated(records))


def _done(verb: str, picked: list[Pair], hunk: str | None) -> str:
    files = printable(picked[0].path) if len(picked) == 1 else counted(len(picked), "file")
    return f"{verb} {'a hunk of ' if hunk else ''}{files}."


@performs(commands.GitStage)
def stage(checkout: Checkout, command: commands.GitStage) -> Done:
    first, *_ = picked = _picked(checkout, command)
    if blob := _partly(checkout, first, command.hunk, undone=False):
        set_index(checkout, {first.path: Side(first.old.mode, blob)})
    else:
        paths = terminated(pair.path for pair in picked)
        checkout.git.do("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
    return Done(_done("Staged", picked, command.hunk))


@performs(commands.GitUnstage)
def unstage(checkout: Checkout, command: commands.GitUnstage) -> Done:
    first, *_ = picked = _picked(checkout, command)
    if blob := _partly(checkout, first, command.hunk, undone=True):
        set_index(checkout, {first.path: Side(first.new.mode, blob)})
    else:
        removed = {pair.path: Side() for pair in picked}
        set_index(checkout, removed | {pair.old_path or pair.path: pair.old for pair in picked})
    return Done(_done("Unstaged", picked, command.hunk))


def _check_discardable(checkout: Checkout, pair: Pair) -> None:
    if pair.change is Change.CONFLICTED:
        raise Failure(
            "conflict", f"{printable(pair.path)} has a conflict.", "Resolve it, or abort what caused it."
        )
    if SUBMODULE in (pair.old.mode, pair.new.mode):
        raise Failure("conflict", f"{printable(pair.path)} is another repository.", "Discard inside it.")
    discards.check_way_is_clear(checkout, pair.path)


@performs(commands.GitDiscard)
def discard(checkout: Checkout, command: commands.GitDiscard) -> Done:
    first, *_ = picked = _picked(checkout, command)
    for pair in picked:
        _check_discardable(checkout, pair)
    seen = fingerprint(Path(checkout.root, first.path))
    blob = _partly(checkout, first, command.hunk, undone=True)
    with discards.keeping(checkout, [pair.path for pair in picked]):
        if blob:
            data = checkout.git.output("cat-file", "--filters", f"--path={first.path}", blob)
            if fingerprint(Path(checkout.root, first.path)) != seen:
                raise Failure(
                    "conflict", f"{printable(first.path)} has just changed.", "Look at the diff again."
                )
            replace_file(os.path.join(checkout.root, first.path), data)
        else:
            if promised := {pair.path: Side() for pair in picked if pair.change is Change.ADDED}:
                set_index(checkout, promised)
            for pair in picked:
                if not pair.old.mode:
                    Path(checkout.root, pair.path).unlink(missing_ok=True)
            tracked = terminated(pair.path for pair in picked if pair.old.mode)
            checkout.git.do("checkout-index", "--force", "--index", "-z", "--stdin", stdin=tracked)
    return Done(_done("Discarded", picked, command.hunk))


@performs(commands.GitIgnore)
def ignore(checkout: Checkout, command: commands.GitIgnore) -> Done:
    path = checkout.relative(command.path)
    file = Path(checkout.root, ".gitignore")
    if not path or re.search(r"[\r\n]", path) or file.is_symlink():
        raise Failure("bad_input", f"{command.path[:200]!r} cannot be put in .gitignore.")
    if checkout.git.entries("ls-files", "-z", "--", f":(literal){path}"):
        raise Failure("conflict", f"{path} is tracked, so ignoring it would do nothing.", "Untrack it first.")
    add_rules(file, [path])
    return Done(f"Ignored {path}.")


def add_rules(file: Path, paths: list[str]) -> None:
    """Add to an ignore file a rule for each path, which ignores exactly that one."""
    rules = [os.fsencode("/" + re.sub(r"[][*?\\]| $", r"\\\g<0>", path)) for path in paths]
    before = file.read_bytes() if file.exists() else b""
    end = b"\r\n" if b"\r\n" in before else b"\n"
    known = set(before.splitlines())
    if added := b"".join(rule + end for rule in rules if rule not in known):
        file.parent.mkdir(exist_ok=True)
        replace_file(str(file), before + (end if before and before[-1:] != b"\n" else b"") + added, 0o644)
