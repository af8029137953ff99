"""Completes the last, unfinished word of a command, for shells and the `:` line alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import get_origin

from tauwatch.config.setting_keys import find_setting, known_keys
from tauwatch.protocol.commands.base import ArgForm, Command, Value
from tauwatch.protocol.commands.setup import ConfigSet
from tauwatch.protocol.parsing import CommandField, fields


def _next_field(command: type[Command], written: list[str]) -> CommandField | None:
    options = {each.flag: each for each in fields(command) if each.arg.form is ArgForm.OPTION}
    left = [each for each in fields(command) if each.arg.form is ArgForm.POSITIONAL]
    awaited = None
    for word in written:
        if awaited:
            awaited = None
        elif word.startswith("-"):
            if word in options and options[word].type is not bool:
                awaited = options[word]
        elif left and get_origin(left[0].type) is not tuple:
            del left[0]
    return awaited or next(iter(left), None)


def next_words(
    written: Sequence[str], names: Callable[[Value], Iterable[str]], table: Mapping[str, type[Command]]
) -> list[str]:
    """The completions of the last word in `written`. `names` lists the agents, teams and so on that exist."""
    *finished, start = written
    depth = len(finished)
    options = [words[depth] for words in map(str.split, table) if words[:depth] == finished and words[depth:]]
    if not options and (
        command := next(filter(None, (table.get(" ".join(finished[:n])) for n in (3, 2, 1))), None)
    ):
        if start.startswith("-"):
            options = [field.flag for field in fields(command) if field.arg.form is ArgForm.OPTION]
            if any(each.arg.value is Value.TEXT for each in fields(command)):
                options += ["--stdin", "--file"]
        elif field := _next_field(
            command, [word for word in finished[len(command.words().split()) :] if word]
        ):
            if field.arg.value is Value.SETTING:
                options = known_keys()
            elif command is ConfigSet and finished[-1] in known_keys():
                options = list(find_setting(finished[-1]).choices)
            else:
                options = list(field.choices or names(field.arg.value))
    return [word for word in dict.fromkeys(options) if word.startswith(start)]
