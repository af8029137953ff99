"""The record of a change to a repository's worktrees that has begun and not ended.

It is written before the first step. A repository has at most one, since changes take turns.
"""

import json
from pathlib import Path

import msgspec
from msgspec import Struct

from tauwatch.common.files import replace_file
from tauwatch.runtime.git.marker import Marker


class Intent(Struct, frozen=True, tag=True):
    """A change that is about to be made, with what is needed to finish or undo it.

    Stored: a new field needs a default, and a class's name is its tag.
    """

    def record(self, common: Path) -> None:
        # Unlike msgspec, json keeps a name that is not UTF-8.
        replace_file(str(file_in(common)), json.dumps(msgspec.to_builtins(self)).encode())


class Make(Intent, frozen=True):
    path: str
    start: str
    marker: Marker


class Combine(Intent, frozen=True):
    """The first half of a landing, which changes only its scratch checkout."""


class Advance(Intent, frozen=True):
    """The second half of a landing, which moves the branch `into` from `base` to `result`."""

    private: str  # Git's folder for the worktree that lands
    tip: str
    into: str
    base: str
    result: str
    holder: str | None  # the checkout that is on `into`
    spared: list[str]  # its files that the user had changed


class Remove(Intent, frozen=True):
    path: str
    marker: Marker


def file_in(common: Path) -> Path:
    return common / "tauwatch-intent.json"


def read(common: Path) -> Make | Combine | Advance | Remove | None:
    try:
        stored = json.loads(file_in(common).read_bytes())
    except FileNotFoundError:
        return None
    intent: Make | Combine | Advance | Remove = msgspec.convert(stored, Make | Combine | Advance | Remove)
    return intent


def clear(common: Path) -> None:
    file_in(common).unlink(missing_ok=True)
