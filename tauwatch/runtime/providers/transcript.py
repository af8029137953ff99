"""What the readers of the CLIs' transcripts share: their types, and ways to read a file's last rows.

Each reader is in its provider's package. The CLIs disagree on whether input counts cached tokens.
"""

import contextlib
import functools
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from tauwatch.common.texts import well_formed_json
from tauwatch.runtime.providers.evidence import Activity, Finding, SubagentSeen, TurnError

# What earlier rows of the same file have established, such as its `thread`. Stored with its offset.
Context = dict[str, Any]
# What reading a row of a form that is not known may raise.
UNKNOWN_FORM = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_TAIL = 256 * 1024


class Records(NamedTuple):
    """The functions with which usage and traces are read from one CLI's transcripts."""

    # Those in one row. It raises for a row that it does not know.
    entries: Callable[[Any, Context], Iterator[Finding]]
    branches: Callable[[Path, Context], list[Path]]  # its subagents' transcripts
    task_of: Callable[[Path], str] = lambda path: ""  # one of those, if it is told better than by its prompt


class RecordedPrompt(NamedTuple):
    """A prompt, as a transcript has it."""

    id: str
    at: float
    text: str


class Ending(NamedTuple):
    """When and how a turn ended, as a transcript has it."""

    at: float
    activity: Activity
    answer: str | None = None
    error: TurnError | None = None


class LastTurn(NamedTuple):
    """A conversation's latest turn, as the CLI itself has recorded it."""

    prompt: RecordedPrompt | None = None  # none if the CLI began it, or it lies too far back
    ending: Ending | None = None  # none while it goes on


def latest_rows(path: str) -> Iterator[Any]:
    """The rows at the end of a transcript, the last one first. There are none if it cannot be read."""
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
            lines = file.readlines()
    except (OSError, ValueError):
        return
    for line in reversed(lines):
        with contextlib.suppress(ValueError, RecursionError):  # the first and the last may be half a line
            yield json.loads(well_formed_json(line))


def time_of(row: Any) -> float:
    return datetime.fromisoformat(row["timestamp"]).timestamp()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def joined(content: Any) -> str:
    """A message's content as one text. A part that is not text, such as a picture, leaves only its type."""
    if not isinstance(content, list):
        return as_text(content or "")
    return "\n".join(part["text"] if "text" in part else f"[{part['type']}]" for part in content)


def described_beside(path: Path) -> str:
    """A subagent's task, from the file that Claude Code and Qwen Code keep beside its transcript."""
    try:
        return str(json.loads(path.with_suffix(".meta.json").read_bytes())["description"])
    except (OSError, *UNKNOWN_FORM):
        return ""


def notified_ends(text: str, at: float) -> Iterator[SubagentSeen]:
    """The ends that a notification of Claude Code's or Qwen Code's tells its model of."""
    for thread in re.findall(r"<task-notification>\s*<task-id>([^<]+)</task-id>", text):
        yield SubagentSeen(thread, at, False)


def read_last_turn(path: str | None, read: Callable[[Iterable[Any]], LastTurn]) -> LastTurn | None:
    """A transcript's latest turn, as `read` finds it in the rows, the last one first.

    None if there is no transcript, or it has a form that is not known.
    """
    try:
        return _read_last_turn(path, os.stat(path).st_size, read) if path else None
    except (OSError, *UNKNOWN_FORM):
        return None


@functools.lru_cache(maxsize=64)
def _read_last_turn(path: str, size: int, read: Callable[[Iterable[Any]], LastTurn]) -> LastTurn:
    return read(latest_rows(path))
