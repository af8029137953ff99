"""Copies of discarded files, in the repository's own folder, so that a discard can be undone."""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint, replace_file
from tauwatch.common.texts import printable, some_of
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import DiscardView, Done
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.operations import performs

_KEPT_FOR = 30 * 24 * 3600


class _Record(msgspec.Struct, frozen=True):
    """Stored: a new field needs a default."""

    root: str
    at: float
    left: dict[str, str]  # each path's fingerprint after the discard

    def write(self, folder: Path) -> None:
        replace_file(str(folder / "discard.json"), json.dumps(msgspec.to_builtins(self)).encode())


def _stored(checkout: Checkout) -> dict[Path, _Record]:
    files = sorted(checkout.common.glob("tauwatch-discards/*/discard.json"), reverse=True)
    return {file.parent: msgspec.convert(json.loads(file.read_bytes()), _Record) for file in files}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)


def check_way_is_clear(checkout: Checkout, path: str) -> None:
    """Writing a file must not replace a folder, nor go through a file or a link."""
    whole = Path(checkout.root, path)
    folders = [Path(checkout.root, each) for each in Path(path).parents]
    if (whole.is_dir() and not whole.is_symlink()) or any(
        each.is_symlink() or each.is_file() for each in folders
    ):
        raise Failure(
            "conflict", f"Something else now stands where {printable(path)} was.", "Move that away first."
        )


@contextlib.contextmanager
def keeping(checkout: Checkout, paths: list[str]) -> Iterator[None]:
    """Keep copies of these files while the body discards their changes."""
    now = time.time()
    folder = checkout.common / "tauwatch-discards" / str(time.time_ns())
    for old, record in _stored(checkout).items():
        if record.at < now - _KEPT_FOR:
            shutil.rmtree(old)
    folder.mkdir(0o700, parents=True)
    for path in paths:
        if os.path.lexists(source := Path(checkout.root, path)):
            _copy(source, folder / "files" / path)
    try:
        yield
    finally:
        left = {path: fingerprint(Path(checkout.root, path)) for path in paths}
        _Record(checkout.root, now, left).write(folder)


@performs(commands.GitDiscards)
def list_discards(checkout: Checkout, command: commands.GitDiscards) -> list[DiscardView]:
    return [
        DiscardView(
            folder.name,
            iso_time(record.at),
            list(map(printable, record.left)),
            printable(str(folder / "files")),
        )
        for folder, record in _stored(checkout).items()
        if record.root == checkout.root
    ]


@performs(commands.GitUndoDiscard)
def undo(checkout: Checkout, command: commands.GitUndoDiscard) -> Done:
    for folder, record in _stored(checkout).items():
        if record.root == checkout.root and command.discard in (None, folder.name):
            break
    else:
        raise Failure("not_found", "There is no such discard to undo.", "See `git discards`.")
    files = {path: (folder / "files" / path, Path(checkout.root, path)) for path in record.left}
    for path, (kept, now) in files.items():
        check_way_is_clear(checkout, path)
        if fingerprint(now) not in (record.left[path], fingerprint(kept)):
            hint = f"What was discarded is in {printable(str(folder / 'files'))}."
            raise Failure("conflict", f"{printable(path)} has changed since, and would be overwritten.", hint)
    for kept, now in files.values():
        if os.path.lexists(kept):
            _copy(kept, now)
        else:
            now.unlink(missing_ok=True)
    shutil.rmtree(folder)
    return Done(f"Brought back {some_of(list(map(printable, files)))}.")
