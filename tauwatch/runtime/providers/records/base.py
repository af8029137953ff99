"""What a reader of one provider's transcripts must supply."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from tauwatch.runtime.providers.evidence import Entry

# What earlier rows of the same file have established, such as its `thread`. Stored with its offset.
Context = dict[str, Any]


class Records(NamedTuple):
    entries: Callable[[Any, Context], Iterator[Entry]]  # raises for a row that it does not know
    branches: Callable[[Path, Context], list[Path]]  # its subagents' transcripts


def time_of(row: Any) -> float:
    return datetime.fromisoformat(row["timestamp"]).timestamp()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def joined(content: Any) -> str:
    """A part that is not text, such as a picture, leaves only its type."""
    if not isinstance(content, list):
        return as_text(content or "")
    return "\n".join(part["text"] if "text" in part else f"[{part['type']}]" for part in content)
