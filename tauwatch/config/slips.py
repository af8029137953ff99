"""Finds what is valid in a provider's file, but would silently do nothing.

These are no checks of `Definition` itself, since an agent's stored copy must always load.
"""

import json
import re
from collections.abc import Iterator

from tauwatch.config.definition import Definition

_SPACED_MARK = re.compile(r"\{\{ +(folder|hook|mcp|instructions|conversation)(:\w+)? *\}\}")
_OTHER_NOTATION = re.compile(r"^\$?\.|\[\d+\]")  # JSONPath's and jq's
_FIELDS = ("conversation", "prompt", "answer", "tool", "input", "directory")
_OF_THE_SCREEN = ("ready", "busy", "dialog", "draft", "allow_key", "deny_key")


def slips_in(definition: Definition) -> Iterator[tuple[str, str]]:
    """What is wrong, beginning with its key, and what to do about it."""
    for key in ("args", "resume_args", "variables", "files", "log") if definition.has_marks else ():
        if mark := _SPACED_MARK.search(json.dumps(getattr(definition, key))):
            yield f"{key}: {mark[0]} would not be filled in", f"Write {mark[0].replace(' ', '')}."
    for number, event in enumerate(definition.events):
        paths = [*((key, getattr(event, key)) for key in _FIELDS), *(("when", each) for each in event.when)]
        for key, path in paths:
            if path and _OTHER_NOTATION.search(path):
                cause = f"events[{number}].{key}: {path[:80]!r} is no field's name"
                yield cause, "Use dots alone, as in choices.0.text."
    tables = {f'files."{name:.80}"': each for name, each in definition.files.items()}
    for heading, table in {"variables": definition.variables, **tables}.items():
        for key in _OF_THE_SCREEN:
            if isinstance(table, dict) and isinstance(table.get(key), str) and not getattr(definition, key):
                yield f"{key}: it has become a part of [{heading}]", "Move it above the first [heading]."
