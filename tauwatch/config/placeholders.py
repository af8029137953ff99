"""The `{{name}}` marks in a provider's file, and how a value is quoted where it takes the place of one."""

import json
import re
import shlex
from collections.abc import Callable, Collection

_MARK = re.compile(r"\{\{(\w[\w.-]*)(?::(\w+))?\}\}")
_QUOTINGS: dict[str, Callable[[str], str]] = {
    # For the inside of a string in double quotes. TOML and YAML take no bare DEL.
    "json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f"),
    "shell": shlex.quote,
}


def check_marks(field: str, text: str, known: Collection[str]) -> None:
    """Raise ValueError if the text has a mark that cannot be filled."""
    for mark in _MARK.finditer(text):
        if mark[1] not in known:
            raise ValueError(f"{field}: {mark[0]:.40} is not one of {', '.join(known)}")
        if mark[2] and mark[2] not in _QUOTINGS:
            raise ValueError(f"{field}: {mark[0]:.40} must be quoted as one of {', '.join(_QUOTINGS)}")


def names_in(text: str) -> set[str]:
    return {mark[1] for mark in _MARK.finditer(text)}


def filled(text: str, value_of: Callable[[str], str]) -> str:
    """The text with each mark replaced. A mark inside a value stays as it is."""
    return _MARK.sub(lambda mark: _QUOTINGS.get(mark[2], str)(value_of(mark[1])), text)
