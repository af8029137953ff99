"""Parses words into a command, for the CLI and the `:` line alike. Nothing here exits or prints."""

import argparse
import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, Literal, NoReturn, get_args, get_origin, get_type_hints

import msgspec

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import UNKNOWN_COMMAND, Failure
from tauwatch.common.paths import from_directory
from tauwatch.common.texts import closest, decode_text, did_you_mean, read_limited
from tauwatch.protocol.attachments import check_attachments, read_attachment
from tauwatch.protocol.commands import table as command_table
from tauwatch.protocol.commands.base import Arg, ArgForm, Command, Value

Table = Mapping[str, type[Command]]


class HelpWanted(Exception):
    """Carries the help that was asked for instead of a command."""


class CommandField(msgspec.Struct, frozen=True):
    """One argument of a command: its Struct field, with the `Arg` that annotates it."""

    name: str
    type: Any
    required: bool
    arg: Arg

    @property
    def key(self) -> str:
        """Its name outside Python, where `class` is no keyword."""
        return self.name.rstrip("_")

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    @property
    def choices(self) -> tuple[str, ...] | None:
        literals = [part for part in (self.type, *get_args(self.type)) if get_origin(part) is Literal]
        return get_args(literals[0]) if literals else None


@functools.cache
def fields(command: type[Command]) -> tuple[CommandField, ...]:
    hints = get_type_hints(command, include_extras=True)
    required = len(command.__struct_fields__) - len(command.__struct_defaults__)
    declared = []
    for index, name in enumerate(command.__struct_fields__):
        kind, arg = get_args(hints[name])
        declared.append(CommandField(name, kind, index < required, arg))
    return tuple(declared)


class _Parser(argparse.ArgumentParser):
    """An argparse parser that raises where argparse would print and exit."""

    command: type[Command]
    program: str

    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        choices = [each for action in self._actions for each in action.choices or ()]
        wrong = re.search(r"unrecognized arguments:.*? (--[^\s=]+)|invalid choice: '(.*?)'", message)
        hint = (
            did_you_mean(wrong[1] or wrong[2], [*flags, "--json"] if wrong[1] else choices) if wrong else ""
        )
        raise Failure(
            "bad_usage", f"{message[0].upper()}{message[1:300]}.", hint or f"See `{self.prog} --help`."
        )

    def print_help(self, file: object = None) -> NoReturn:
        raise HelpWanted(f"{self.format_help()}\nexample:\n  {self.program}{self.command.example_call()}\n")


def parser_for(command: type[Command], program: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"{program}{command.words()}",
        description=command.summary(),
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=80),
    )
    parser.command = command
    parser.program = program
    for field in fields(command):
        arg = field.arg
        repeats = get_origin(field.type) is tuple
        described = f"{arg.help} ({', '.join(field.choices)})" if field.choices else arg.help
        common: dict[str, Any] = {"help": described, "metavar": arg.metavar, "choices": field.choices}
        if arg.form is ArgForm.AFTER_DASHES:
            parser.epilog = f"-- {arg.metavar}: {arg.help}"
        elif arg.form is ArgForm.POSITIONAL:
            optional = not field.required or arg.value in (Value.TEXT, Value.BYTES)
            count = ("*" if optional else "+") if repeats else "?" if optional else None
            parser.add_argument(field.name, nargs=count, **common)
        elif field.type is bool:
            parser.add_argument(field.flag, action="store_true", help=arg.help)
        else:
            action = "append" if repeats else "store"
            parser.add_argument(field.flag, dest=field.name, action=action, required=field.required, **common)
        if arg.value is Value.TEXT:
            parser.add_argument("--stdin", action="store_true", help="read TEXT from standard input")
            parser.add_argument("--file", help="read TEXT from a UTF-8 file")
    return parser


def _full_commands_for(word: str, table: Table, program: str) -> str:
    """What was probably meant by a word that is spelt well, but is no command on its own."""
    if program and word in ("version", "attach"):
        return f"`{program}--version`" if word == "version" else f"`{program.strip()}` on its own"
    ending = sorted(
        (each for each in table if each.endswith(f" {word}")), key=lambda each: each != f"agent {word}"
    )
    return " or ".join(f"`{each}`" for each in ending[:2])


def _find(words: Sequence[str], table: Table, program: str) -> tuple[type[Command], list[str]]:
    if list(words) == ["status"]:  # with arguments, it is an agent's report
        words = ["session", "status"]
    for length in (3, 2, 1):
        if command := table.get(" ".join(words[:length])):
            return command, list(words[length:])
    from tauwatch.protocol.overview import overview

    if (group := overview(table, f"{words[0]} ")) and {"-h", "--help"} & set(words[1:2]):
        raise HelpWanted(group)
    written = " ".join(words[: 2 if group else 1])[:80]
    if group and len(words) == 1:
        raise Failure("bad_usage", f"`{written}` needs one of these after it.", f"\n{group.rstrip()}")
    first_words = {each.split()[0] for each in table}
    if not group and (meant := _full_commands_for(words[0], table, program)):
        hint = f"Did you mean {meant}?"
    elif not group and (first := closest(words[0], first_words)):
        both = " ".join([first, *words[1:2]])
        hint = f"Did you mean `{both if both in table else first}`?"
    else:
        hint = did_you_mean(written, table) if group else ""
    look = f"See `{program}{words[0]} --help`." if group else f"See `{program}--help`." if program else ""
    raise Failure("bad_usage", f"There is no command {written!r}.", hint or look or "See `help`.")


def parse(
    words: Sequence[str], table: Table, *, cwd: str, stdin: IO[bytes] | None = None, program: str = ""
) -> Command:
    """The command that `words` spell. Its TEXT is read here when it comes from a file or `stdin`."""
    command, rest = _find(words, table, program)
    declared = fields(command)
    dashes = rest.index("--") if "--" in rest else len(rest)
    literal = rest[dashes + 1 :]
    rest = rest[:dashes]
    values: dict[str, Any] = {f.name: literal for f in declared if f.arg.form is ArgForm.AFTER_DASHES}
    # argparse mislays `--` among mixed arguments, so the words after it are hidden behind a NUL.
    shielded = [] if values else ["\0" + word for word in literal]
    parser = parser_for(command, program)
    given = parser.parse_intermixed_args(rest + shielded)

    def read_stdin() -> bytes:
        if stdin is None:
            raise Failure(
                "bad_usage", "There is no standard input here.", "Write the text after the command."
            )
        return read_limited(stdin)

    for field in declared:
        value = _unshield(getattr(given, field.name, None))
        if field.arg.value is Value.TEXT:
            value = _text(value, given, cwd, read_stdin)
            if value is None and field.required:
                parser.error("give TEXT, --stdin or --file")
        elif field.arg.value is Value.BYTES:
            value = read_stdin() if value is None else os.fsencode(value)
        elif field.arg.value is Value.FILE and value is not None:
            value = [read_attachment(path, cwd) for path in value]
            check_attachments(value)
        elif field.arg.value is Value.DURATION and value is not None:
            value = parse_duration(value)
        if value is not None:
            values[field.name] = value
    try:
        return msgspec.convert(values, command, strict=False)  # which reads numbers
    except msgspec.ValidationError as error:
        parser.error(str(error).replace("`$.", "`--"))


def words_of(line: str, viewed: str | None) -> list[str]:
    """Split a `:` line or a key binding into words.

    A command that needs only an agent, and is given none, gets the `viewed` one.
    """
    import shlex

    try:
        words = [word for word in shlex.split(line) if word != "--json"] or ["help"]
    except ValueError as error:
        raise Failure("bad_usage", f"{error}.", "Quote text as in a shell.") from None
    command = command_table().get(" ".join(words))
    needed = [each.name for each in fields(command) if each.required] if command else []
    # Deleting asks no question, so it takes a name.
    lacks_agent = words == ["agent", "resume"] or (needed == ["agent"] and words != ["agent", "delete"])
    return [*words, viewed] if lacks_agent and viewed else words


def from_wire(value: Any) -> Command:
    """The command in a request's decoded JSON."""
    try:
        command = msgspec.convert(value, command_table()[value["command"]])
        msgspec.json.encode(command)  # refuses lone surrogates
    except (LookupError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise Failure("bad_usage", f"{UNKNOWN_COMMAND}: {error!s:.200}.") from None
    return command


def _unshield(value: Any) -> Any:
    if isinstance(value, list):
        return [_unshield(word) for word in value]
    return (
        decode_text(os.fsencode(value.removeprefix("\0")), "An argument") if isinstance(value, str) else value
    )


def _text(
    written: str | None, given: argparse.Namespace, cwd: str, read_stdin: Callable[[], bytes]
) -> str | None:
    if (written is not None) + given.stdin + (given.file is not None) > 1:
        raise Failure(
            "bad_usage", "The text is given more than once.", "Use one of TEXT, --stdin and --file."
        )
    if given.stdin:
        return decode_text(read_stdin(), "Standard input")
    if given.file is None:
        return written
    try:
        with open(from_directory(cwd, os.path.expanduser(given.file)), "rb") as file:
            return decode_text(read_limited(file), given.file)
    except OSError as error:
        code = "not_found" if isinstance(error, FileNotFoundError) else "bad_input"
        raise Failure(code, f"Cannot read {given.file}: {error.strerror}.", "Check the path.") from None
