"""Reads what has been added to an agent's transcripts since the last look."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tauwatch.runtime.providers.evidence import Used
from tauwatch.runtime.providers.usage_rows import Records


class Transcripts:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._offsets: dict[Path, int] = {}

    def new_calls(self, transcripts: list[Path]) -> list[Used]:
        """Reads the disk, so call it in a thread."""
        paths = [each for path in transcripts for each in (path, *self._records.others(path))]
        calls = []
        for line in (line for path in paths for line in self._new_lines(path)):
            with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
                if b"tokens" in line and (call := self._records.call_in(msgspec.json.decode(line))):
                    calls.append(msgspec.convert(msgspec.to_builtins(call), Used))  # which checks the types
        return calls

    def _new_lines(self, path: Path) -> Iterator[bytes]:
        with contextlib.suppress(OSError), path.open("rb") as file:
            file.seek(self._offsets.setdefault(path, 0))
            for line in file:
                if line.endswith(b"\n"):  # one that is half written waits
                    self._offsets[path] += len(line)
                    yield line
