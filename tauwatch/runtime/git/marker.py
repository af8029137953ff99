"""What tauwatch notes about a worktree that it made. It lies in Git's own folder for that worktree."""

from pathlib import Path
from typing import Self

import msgspec

from tauwatch.protocol.files import replace_file

_FILE = "tauwatch.json"


class Marker(msgspec.Struct, frozen=True):
    """Stored: a new field needs a default."""

    source: str
    branch: str
    base: str | None
    made_for: str  # an agent's id
    brought: dict[str, str] = {}  # the fingerprint of each file that was copied or linked in

    @classmethod
    def read(cls, private: Path) -> Self | None:
        try:
            return msgspec.json.decode((private / _FILE).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def write(self, private: Path) -> None:
        replace_file(str(private / _FILE), msgspec.json.encode(self))
