"""Sets up the session's log, which says where a fault happened and nothing of the values there."""

import logging
import os
import sys
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

LARGEST = 1024 * 1024
KEPT = 2  # older files


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """The traceback without the exception's message, which may quote a prompt, a token or a variable."""
        parts = []
        error = ei[1]
        seen = set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            cause = f": {os.strerror(error.errno)}" if isinstance(error, OSError) and error.errno else ""
            frames = "".join(traceback.format_tb(error.__traceback__))
            parts.append(f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}{cause}")
            error = error.__cause__ or error.__context__
        return "\nThat led to:\n".join(reversed(parts))

    def format(self, record: logging.LogRecord) -> str:
        if not record.name.startswith("tauwatch"):  # asyncio quotes a failed call's arguments
            record.msg = f"A fault at {record.pathname}:{record.lineno}"
            record.args = None
        return super().format(record)


class _Handler(RotatingFileHandler):
    def doRollover(self) -> None:
        super().doRollover()
        assert self.stream
        os.chmod(self.stream.fileno(), 0o600)
        os.dup2(self.stream.fileno(), 2)


def keep_log(path: str) -> None:
    """Send this process's warnings and uncaught exceptions to a rotating file at `path`."""
    handler = _Handler(path, maxBytes=LARGEST, backupCount=KEPT, errors="backslashreplace")
    handler.setFormatter(_Formatter("%(asctime)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.raiseExceptions = False  # on a full disk
    sys.excepthook = lambda *info: logging.getLogger("tauwatch").critical("The session failed", exc_info=info)
