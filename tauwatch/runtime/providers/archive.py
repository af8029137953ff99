"""The base of the readers of the conversations that a CLI has stored. They block, and change nothing."""

import contextlib
import json
import os
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_TAIL = 64 * 1024


class Conversation(NamedTuple):
    id: str
    title: str  # or else its first prompt
    directory: str
    updated_at: float
    path: str  # of the file that holds it


class Archive(ABC):
    """One CLI's conversations, as a launch with this environment finds them."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment

    @abstractmethod
    def conversations(self) -> Iterator[Conversation]:
        """All that have had a prompt, but not those of subagents. One that cannot be read is left out."""

    @abstractmethod
    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        """Its prompts, and what the model said, in order."""


def rows_with(path: str, *signs: bytes) -> Iterator[Any]:
    """A transcript's rows that hold one of these. The others are not parsed, since some are very long."""
    with open(path, "rb") as file:
        for line in file:
            if any(sign in line for sign in signs):
                with contextlib.suppress(*UNKNOWN_FORM):
                    yield json.loads(line)


def last_row_with(path: str, sign: bytes) -> Any:
    """The last row that holds `sign`, if that is near the transcript's end. Otherwise an empty one."""
    with open(path, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
        tail = file.read()
    if (found := tail.rfind(sign)) >= 0:
        with contextlib.suppress(*UNKNOWN_FORM):
            return json.loads(tail[tail.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0])
    return {}


def read_only(path: Path, timeout: float = 2) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(
        sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=timeout)
    )
