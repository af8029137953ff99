"""Finds which of a definition's events a JSON object is, and reads its fields."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from tauwatch.config.definition import Event
from tauwatch.runtime.providers.invisibles import visible


def field(data: Any, path: str) -> Any:
    """The value at a dotted path, in which a number picks from a list. None if there is none."""
    for name in path.split("."):
        if isinstance(data, list) and name.isdecimal() and len(name) < 10 and int(name) < len(data):
            data = data[int(name)]
        elif isinstance(data, dict):
            data = data.get(name)
        else:
            return None
    return data


def text_at(data: Any, path: str | None) -> str | None:
    """The text at a path. Of a list of parts, as models' APIs have them, it is their `text` joined."""
    value = field(data, path) if path else None
    if isinstance(value, list):
        texts = (each.get("text") if isinstance(each, dict) else each for each in value)
        return "".join(each for each in texts if isinstance(each, str))
    return value if isinstance(value, str) else None


def _fits(data: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return all(_fits(field(data, path), each) for path, each in wanted.items())
    return data in wanted if isinstance(wanted, list) else bool(data == wanted)


def event_of(data: Any, events: Iterable[Event]) -> Event | None:
    """The first event whose `when` fits."""
    return next((event for event in events if _fits(data, event.when)), None)


def comparable(prompt: str) -> list[str]:
    """A prompt's words. A prompt box may change its tabs and line ends, or drop what is invisible."""
    return unicodedata.normalize("NFC", visible(" ".join(prompt.split()))).split()
