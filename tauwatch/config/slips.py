"""Finds what is valid in a provider's file, but would silently do nothing.

These are no checks of `Definition` itself, since an agent's stored copy must always load.
"""

import json
import re
from collections.abc import Iterator

from msgspec.structs import fields

from tauwatch.config.definition import Definition

Slip = tuple[str, str]  # what is wrong, beginning with its key, and what to do about it

_NAME = r"((?:folder|hook|mcp|instructions|conversation)(?::\w+)?)"
# With a space in it, or a brace too few. Within a script or a sentence, one pair of braces is usual.
_BROKEN_MARK = re.compile(
    rf'\{{\{{ +{_NAME} *\}}\}}|\{{\{{{_NAME}(?: +\}}\}}|\}}(?!\}}))|(?<=[^\\]")\{{{_NAME}\}}+'
)
_OTHER_NOTATION = re.compile(r"^\$?\.|\[\d+\]")  # JSONPath's and jq's
_FIELDS = ("conversation", "prompt", "answer", "tool", "input", "directory")
_DEFAULTS = {field.name: field.default for field in fields(Definition)}
# The keys, with their types, that a program is unlikely to have in its own settings.
_OUR_KEYS = {
    **dict.fromkeys(("ready", "busy", "dialog", "draft", "allow_key", "deny_key", "look_at"), str),
    "assistant": bool,
    "osc7501": bool,
    "resume_args": list,
}


def _in_launch(definition: Definition) -> Iterator[Slip]:
    for key in ("args", "resume_args", "variables", "files", "log") if definition.has_marks else ():
        if mark := _BROKEN_MARK.search(json.dumps([getattr(definition, key)])):
            name = next(filter(None, mark.groups()))
            yield f"{key}: {mark[0]} would not be filled in", f"Write {{{{{name}}}}}."
    if definition.home and "$" in definition.home.default:
        yield "home.default: a variable in it would not be filled in", "Write ~/ for your home folder."


def _in_events(definition: Definition) -> Iterator[Slip]:
    for number, event in enumerate(definition.events):
        paths = [*((key, getattr(event, key)) for key in _FIELDS), *(("when", each) for each in event.when)]
        for key, path in paths:
            if path and _OTHER_NOTATION.search(path):
                cause = f"events[{number}].{key}: {path[:80]!r} is no field's name"
                yield cause, "Use dots alone, as in choices.0.text."
        for earlier, other in enumerate(definition.events[:number]):
            if all(key in event.when and event.when[key] == value for key, value in other.when.items()):
                cause = f"events[{number}].when: all that fits it is taken by events[{earlier}]"
                yield cause, "Join the two, or put the narrower one first."


def slips_in(definition: Definition) -> Iterator[Slip]:
    yield from _in_launch(definition)
    yield from _in_events(definition)
    for key in ("allow_key", "deny_key"):
        if re.search(r"\\\w", getattr(definition, key) or ""):
            yield f"{key}: its backslash would be typed", 'Use double quotes, as in "\\u001b" for Esc.'
    tables = {f'files."{name:.80}"': each for name, each in definition.files.items()}
    for heading, table in {"variables": definition.variables, **tables}.items():
        for key, kind in _OUR_KEYS.items():
            is_unset = getattr(definition, key) == _DEFAULTS[key]
            if isinstance(table, dict) and isinstance(table.get(key), kind) and is_unset:
                yield f"{key}: it has become a part of [{heading}]", "Move it above the first [heading]."
