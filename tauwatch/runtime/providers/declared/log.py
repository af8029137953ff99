"""Follows the file of JSON lines that a program appends to for each conversation."""

import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from tauwatch.common.texts import well_formed_json
from tauwatch.config.placeholders import filled, names_in

_MOST_BYTES = 1 << 20  # for one look, beside the end of its last line


class Log:
    """One launch's log. How far it has been read is in the observer's memory, which outlasts a crash."""

    def __init__(self, pattern: str, folder: Path, home: str, memory: dict[str, Any]) -> None:
        self.is_per_conversation = "conversation" in names_in(pattern)
        self._pattern = pattern
        self._folder = folder
        self._home = home
        self._memory = memory
        self._path: str | None = None
        self._conversation = ""

    def follow(self, conversation: str) -> None:
        """Turn to a conversation's file, and go on from where the memory says."""
        self._conversation = conversation
        self._path = None

    @property
    def path(self) -> str | None:
        self._path = self._path or self._newest()
        return self._path

    def _newest(self) -> str | None:
        if self.is_per_conversation and not self._conversation:
            return None
        values = {"folder": str(self._folder), "conversation": self._conversation}
        pattern = filled(self._pattern, lambda name: glob.escape(values[name]))
        if pattern.startswith("~/"):
            pattern = glob.escape(self._home) + pattern[1:]
        try:
            return max(filter(os.path.isfile, glob.iglob(pattern)), key=os.path.getmtime, default=None)
        except OSError:  # one has just gone
            return self._path

    def _turn_to_newest(self) -> None:
        """Turn to a newer file until this launch has logged a line, since it may begin a file of its own."""
        may_differ = "*" in os.path.basename(self._pattern) or not self.is_per_conversation
        if may_differ and "has_logged" not in self._memory and (newest := self._newest()) != self.path:
            self._path = newest
            self.rewind()

    @property
    def is_long(self) -> bool:
        """Whether one look would not get from its start to its end."""
        found = self._stat()
        return found is not None and found.st_size > _MOST_BYTES

    def _stat(self) -> os.stat_result | None:
        try:
            return os.stat(self.path) if self.path else None
        except OSError:
            return None

    def rewind(self) -> None:
        self._memory["log_offset"] = 0
        self._memory.pop("log_inode", None)

    def skip_to_end(self) -> None:
        self.rewind()
        if found := self._stat():
            self._memory["log_offset"] = found.st_size
            self._memory["log_inode"] = found.st_ino

    def lines(self) -> Iterator[Any]:
        """The whole lines that are new. Each counts as read once it is yielded."""
        self._turn_to_newest()
        if (found := self._stat()) is None or self.path is None:
            return
        offset = self._memory["log_offset"]
        if self._memory.setdefault("log_inode", found.st_ino) != found.st_ino or found.st_size < offset:
            self.skip_to_end()  # it has been written anew, as in a new format, so what it holds is no news
            return
        if found.st_size == offset:
            return
        try:
            with open(self.path, "rb") as file:
                file.seek(offset)
                lines = file.readlines(_MOST_BYTES)
        except OSError:
            return
        for line in lines:
            if line.endswith(b"\n"):
                self._memory["log_offset"] += len(line)
                self._memory["has_logged"] = True
                with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                    yield msgspec.json.decode(well_formed_json(line))
