"""The error messages for a journal that cannot be opened, written or read."""

import sqlite3
from pathlib import Path

from tauwatch.common.errors import Failure

LOCKED = "another program holds its lock"
_UNLOCK = "End that program's transaction, or close the program."


def cause_of(error: sqlite3.Error) -> str:
    return LOCKED if error.sqlite_errorname.startswith("SQLITE_BUSY") else str(error)


def remedy(cause: str | None) -> str:
    if cause == LOCKED:
        return _UNLOCK
    return "Check its permissions." if "readonly" in (cause or "") else "Free some space."


def no_room(cause: str | None, *, is_done: bool) -> Failure:
    outcome = "That is in effect, and will be stored when it can be" if is_done else "Nothing was done"
    hint = f"{remedy(cause)} Agents and their terminals go on meanwhile."
    return Failure("disk_full", f"The journal cannot be written: {cause}. {outcome}.", hint)


def cannot_open(path: Path, error: sqlite3.Error) -> Failure:
    cause = cause_of(error)
    message = f"Cannot open {path}: {cause}."
    if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return Failure("disk_full", message, remedy(cause))
    hint = _UNLOCK if cause == LOCKED else "Move it aside, or use another session with -s."
    return Failure("failed", message, hint)


def damaged(path: Path, table: str, row: int | str) -> Failure:
    hint = (
        "Correct that row with `sqlite3`, put a backup in the file's place, or use another session with -s."
    )
    return Failure("corrupt_journal", f"{path} has a damaged record: row {row} of the table {table}.", hint)


def not_text(value: str) -> Failure:
    return Failure("bad_input", f"{value[:80]!a} is not UTF-8 text.", "Use another name.")
