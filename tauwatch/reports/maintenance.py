"""`journal check` and `journal backup`: looks for damage in a journal, and copies it."""

import contextlib
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.common.paths import from_directory
from tauwatch.protocol.results.reports import Backup, CheckView
from tauwatch.reports.snapshot import Snapshot, connect
from tauwatch.runtime.journal.journal import Table

_SUM = "coalesce(sum({}), 0)"
_SUMMED = {"calls": "1", "picodollars": "json_extract(record, '$.picodollars')"} | {
    name: f"json_extract(record, '$.call.{name}')"
    for name in ("uncached", "cached", "cache_written", "output")
}


def _sums_by_agent(snapshot: Snapshot, columns: Iterable[str], rows: str) -> list[tuple[object, ...]]:
    sums = ", ".join(map(_SUM.format, columns))
    return sorted(snapshot.rows(f"SELECT agent_id, {sums} FROM {rows} GROUP BY 1"))


def _record_faults(snapshot: Snapshot) -> Iterator[tuple[str, str | None]]:
    for table in get_args(Table):
        if row := snapshot.rows(f"SELECT id FROM {table} WHERE NOT json_valid(record)").fetchone():
            yield "records", f"{row[0]} in {table} is not JSON"
            return
    yield "records", None
    calls = _sums_by_agent(snapshot, _SUMMED.values(), "usage")
    tallied = _sums_by_agent(snapshot, _SUMMED.keys(), "spend WHERE hour = ''")
    yield "totals", None if calls == tallied else "they differ from the model calls"


def check(snapshot: Snapshot) -> list[CheckView]:
    faults = (*snapshot.faults(thorough=True), *_record_faults(snapshot))
    checks = [CheckView(name, not fault, fault or "ok") for name, fault in faults]
    if wrong := "; ".join(each.detail for each in checks if not each.ok):
        message = f"{snapshot.path} is damaged: {wrong}."
        raise Failure("corrupt_journal", message, "Restore a backup.", result=msgspec.to_builtins(checks))
    return checks


def back_up(directory: Path, given: str | None, cwd: str) -> Backup:
    """Copy the journal to the `given` file or folder.

    The copy is private, and appears under its name only once it is whole.
    """
    path = Path(from_directory(cwd, os.path.expanduser(given or ".")))
    if path.is_dir() or (given or "").endswith(os.sep):
        path /= f"tauwatch-{directory.name}-{time.strftime('%Y%m%d-%H%M%S')}.sqlite3"
    if os.path.lexists(path):
        raise Failure("conflict", f"{path} already exists.", "Name a new file.")
    if not path.parent.is_dir():
        raise Failure("bad_input", f"{path.parent} is not a directory.", "Check the path.")
    with (
        contextlib.closing(connect(directory)) as source,
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        unfinished = Path(folder, "copy")
        unfinished.touch(0o600)
        try:
            with contextlib.closing(sqlite3.connect(unfinished)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # so that it stays one file
        except sqlite3.Error as error:
            raise Failure(
                "failed", f"The journal could not be copied: {error}.", "Nothing was written."
            ) from None
        unfinished.replace(path)
    return Backup(str(path), path.stat().st_size)
