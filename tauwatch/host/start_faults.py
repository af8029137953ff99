"""Turns whatever keeps a session from starting into a `Failure` that a person can act on."""

import errno
import logging
import sqlite3
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.runtime.journal import faults

log = logging.getLogger(__name__)


def explain(error: Exception, directory: Path) -> Failure:
    unharmed = "Agents that run are unharmed."
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        code = "disk_full" if error.errno == errno.ENOSPC else "failed"
        return Failure(code, f"The session cannot start: {error}.", unharmed)
    if isinstance(error, sqlite3.DatabaseError) and hasattr(error, "sqlite_errorname"):
        return faults.cannot_open(directory / "journal.sqlite3", error)
    log.error("The session did not start", exc_info=error)
    hint = f"See {directory / 'session.log'}. {unharmed}"
    return Failure("internal_error", "The session hit a bug while it started.", hint)
