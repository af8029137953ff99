"""What tauwatch notes about a worktree that it made. It lies in Git's own folder for that worktree."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from tauwatch.common.files import replace_file

if TYPE_CHECKING:
    from pygit2 import Commit, Repository

_FILE = "tauwatch.json"


class Marker(msgspec.Struct, frozen=True):
    """Marks a worktree as tauwatch's own, and says where it came from.

    Stored: a new field needs a default.
    """

    source: str
    branch: str
    base: str | None
    made_for: str  # an agent's id
    brought: dict[str, str] = {}  # the fingerprint of each file that was copied or linked in
    landed: tuple[str, str] | None = None  # the branch's tip at its last landing, and what the base became
    set_up: tuple[str, ...] | None = None  # the ignored paths after its set-up; none if that was never noted
    generated: dict[str, str] = {}  # the fingerprint of each other file that its set-up wrote
    ahead: str | None = None  # the commit that it started from, if the base lacked that

    def landed_in(self, repository: "Repository", base: "Commit") -> str | None:
        """The branch's tip at its last landing, if the base still has that landing."""
        if self.landed and all(each in repository for each in self.landed):
            tip, result = self.landed
            return tip if str(repository.merge_base(result, base.id)) == result else None
        return None

    @classmethod
    def read(cls, private: Path) -> Self | None:
        try:
            return msgspec.json.decode((private / _FILE).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def write(self, private: Path) -> None:
        replace_file(str(private / _FILE), msgspec.json.encode(self))


def marked_root(directory: str) -> str | None:
    """The root of the worktree of tauwatch's that holds the directory, if one does. It runs no `git`."""
    for folder in (Path(directory), *Path(directory).parents):
        if os.path.isfile(folder / ".git"):
            private = os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")
            if os.path.exists(folder / private / _FILE):
                return str(folder)
    return None
