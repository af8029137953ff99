"""Hides the values that the command table marks as sensitive."""

import contextlib
import functools
import re
import shlex
from typing import Any

from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Arg, ArgForm, Command
from tauwatch.protocol.parsing import CommandField, fields

REDACTED = "<redacted>"


def _redact(value: str, arg: Arg) -> str:
    shown = None if arg.secret_after is None else re.match(arg.secret_after, value)
    return shown[0] + REDACTED if shown and value[shown.end() :] else value


def redacted_command(command: Command) -> dict[str, Any] | None:
    """A command's words and its sensitive fields, redacted. None if no such field is given."""
    given: dict[str, Any] = {}
    for field in fields(type(command)):
        if field.arg.secret_after is not None and (value := getattr(command, field.name)):
            is_many = isinstance(value, tuple)
            given[field.key] = [_redact(each, field.arg) for each in value] if is_many else REDACTED
    return {"command": command.words(), **given} if given else None


@functools.cache
def _sensitive_fields() -> list[tuple[list[str], int, CommandField]]:
    return [
        (words.split(), place, field)
        for words, command in TABLE.items()
        for place, field in enumerate(fields(command))
        if field.arg.secret_after is not None
    ]


def _split(line: str) -> list[str]:
    for closing in ("", " ", "'", '"', ' "'):  # a draft may stop inside quotes, or after a backslash
        with contextlib.suppress(ValueError):
            return shlex.split(line + closing)
    raise AssertionError("one of those ends any line")


def redacted_line(line: str) -> str:
    """A command line with its sensitive values hidden. The line may be unfinished or wrong."""
    typed = _split(line.strip().removeprefix(":"))
    words = [word for word in typed if word != "--json"]
    before = list(words)
    for name, place, field in _sensitive_fields():
        for index, word in enumerate(before):
            flag, equals, value = word.partition("=")
            if field.arg.form is ArgForm.POSITIONAL:
                # A value that is known by its start is hidden even in a misspelt command.
                if field.arg.secret_after or (before[: len(name)] == name and index >= len(name) + place):
                    words[index] = _redact(words[index], field.arg)
            elif equals and flag == field.flag:
                words[index] = f"{flag}={_redact(value, field.arg)}"
            elif before[index - 1] == field.flag:
                words[index] = _redact(words[index], field.arg)
    if words == before:
        return line
    return " ".join(word if REDACTED in word else shlex.quote(word) for word in words)
