"""Notices that tauwatch's own files were replaced under a running session, before it loads any of them."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.abc import MetaPathFinder
from types import ModuleType

import tauwatch
from tauwatch.common.errors import Failure

_STAYS_TRUE_FOR = 0.2  # seconds; the first attach loads a hundred modules


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _files(entry.path)


def _fingerprint() -> frozenset[tuple[str, int, int]] | None:
    try:
        return frozenset(_files(tauwatch.__path__[0]))
    except OSError:
        return None


class Installation(MetaPathFinder):
    """An import hook that refuses tauwatch's own modules once their files have been replaced.

    What is already loaded works on. New code would meet old state, or be looked for where it no longer is.
    """

    def __init__(self) -> None:
        self._at_start: object = None
        self._on_replaced: Callable[[], object] | None = None
        self._looked_at = 0.0
        self.is_replaced = False

    def guard(self, on_replaced: Callable[[], object]) -> None:
        """Check every import in this process from now on, and call back on finding an upgrade."""
        self._at_start = _fingerprint()
        self._on_replaced = on_replaced
        sys.meta_path.insert(0, self)

    def check(self, afresh: bool = False) -> None:
        """If the files have been replaced, raise the failure that says to restart."""
        is_due = afresh or time.monotonic() - self._looked_at > _STAYS_TRUE_FOR
        if self._on_replaced and is_due and not self.is_replaced:
            self._looked_at = time.monotonic()
            self.is_replaced = _fingerprint() != self._at_start
            if self.is_replaced:
                self._on_replaced()
        if self.is_replaced:
            message = "This session was started before tauwatch was upgraded, and cannot load the new code."
            raise Failure("version_mismatch", message, "Run `tauwatch session restart`; agents keep running.")

    async def wait_out_upgrade(self) -> None:
        """Never return if the files have been replaced: for work that the next session takes up."""
        if self.is_replaced:
            await asyncio.Future()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        if name.startswith("tauwatch."):
            self.check()


INSTALLATION = Installation()
