"""Reads hand-written TOML files into typed records, with errors that give the line and a fix."""

import datetime
import re
import tomllib
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.common.texts import MAX_TEXT_BYTES, decode_text, did_you_mean

T = TypeVar("T")
# Each try parses the file again.
_MAX_TRIED = 50
_MAX_TRIED_TEXT = 64 * 1024
_MAX_PARTS = 20_000  # the session parses most files on its loop, and tomllib takes up to 30 µs for each
_PART = re.compile(
    r"""
      "{3} (?: [^"\\]++ | \\. | "(?!"") )*+ "{0,5}  # the four kinds of string, closed or not
    | '{3} (?: [^']++ | '(?!'') )*+ '{0,5}
    | " (?: [^"\\\n]++ | \\. )*+ "?
    | ' [^'\n]*+ '?
    | \# [^\n]*+ \n?                                # a comment
    | [=,.[\n]                                      # what comes with each key, value, table and line
    """,
    re.DOTALL | re.VERBOSE,
)
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[{{,])[ \t[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{100}}", re.MULTILINE)
_LONG_NUMBER = re.compile(r"(?:^|[=,[])[ \t]*+[-+]?(?:0[xob])?[0-9A-Fa-f_]{17}", re.MULTILINE)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise Failure("bad_input", f"{path} is not a file.")
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise Failure("too_large", f"{path} is over 1 MiB.", "Shorten it.")
    return decode_text(data, str(path)).replace("\r\n", "\n")


def _count_parts(text: str, most: int) -> int:
    """A measure of the work of parsing the text. It stops counting beyond `most`."""
    return sum(1 for _ in islice(_PART.finditer(text), most + 1))


def _check_numbers(value: object) -> None:
    """TOML's integers have 64 bits. tomllib reads longer ones, which Python may then refuse to write."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check_numbers(each)
    elif isinstance(value, int) and value.bit_length() > 64:
        raise ValueError


def _decode(text: str, kind: type[T]) -> T:
    table = tomllib.loads(text)
    _check_numbers(table)
    dates = (datetime.datetime, datetime.date, datetime.time)
    try:
        return msgspec.convert(table, kind, builtin_types=dates, str_keys=True)
    except msgspec.ValidationError:
        from msgspec import inspect

        from tauwatch.config.spelling import respelt

        table = respelt(table, inspect.type_info(kind))
        return msgspec.convert(table, kind, builtin_types=dates, str_keys=True)


def _fault(text: str, kind: Any) -> str | None:
    try:
        _decode(text, kind)
    except (msgspec.MsgspecError, ValueError) as error:
        return str(error)
    return None


def _line_of(message: str, text: str, kind: object) -> str:
    """The line of the key that an error message names, as `, line N`. Several tables may have such a key."""
    for pattern in (r"unknown field `([^`]+)`", r"^(\w+):", r"at `\$.*?(\w+)(?:\[[^]]*])*`"):
        if key := re.search(pattern, message):
            starts = [each.start() for each in re.finditer(rf"(?m)^[ \t[]*{re.escape(key[1])}\b", text)]
            tries = min(_MAX_TRIED, _MAX_PARTS // (_count_parts(text, _MAX_PARTS) + 1))
            tried = pairwise(starts[:tries] if len(text) < _MAX_TRIED_TEXT else ())
            first = (start for start, end in tried if _fault(text[:end], kind) == message)
            if starts:
                return f", line {text.count(chr(10), 0, next(first, starts[-1])) + 1}"
    return ", line 1"


def _suggestion(message: str, kind: object) -> str:
    shapes = msgspec.json.schema(kind).get("$defs", {}).values()
    if found := re.search(r"^Invalid enum value .*\.(\w+)`$", message):
        fields = (shape.get("properties", {}).get(found[1], {}) for shape in shapes)
        options = (each for field in fields for each in field.get("anyOf", [field]))  # if it is optional
        choices = next(filter(None, (each.get("enum") for each in options)), None)
        return f"Use one of: {', '.join(choices)}." if choices else ""
    if not (found := re.search(r"unknown field `([^`]+)`", message)):
        return ""
    known = {name for shape in shapes for name in shape.get("properties", ())}
    return "That key belongs in another table." if found[1] in known else did_you_mean(found[1], known)


def _in_plain_words(message: str, kind: object) -> tuple[str, str]:
    """What is wrong, and what to do about it."""
    from tauwatch.config.spelling import wrong_type

    cause = re.sub(r"^Invalid enum value (.*) - at `\$\.(.*)`$", r"\2 cannot be \1", message)
    return wrong_type(message) or (cause, _suggestion(message, kind) or "Mend the file.")


def parse_toml(text: str, kind: type[T], source: object, most_parts: int = _MAX_PARTS) -> T:
    """Decode `text` as a `kind`, or raise a `Failure` that names `source`."""
    if _DEEP_KEY.search(text):  # tomllib's time and memory grow with the square of a key's depth
        raise Failure("too_large", f"{source} has a key that is nested over 100 deep.", "Mend the file.")
    if _count_parts(text, most_parts) > most_parts:
        message = f"{source} has over {most_parts:,} lines, keys and values."
        raise Failure("too_large", message, "Shorten it.")
    try:
        return _decode(text, kind)
    except msgspec.ValidationError as error:
        cause, hint = _in_plain_words(str(error), kind)
        raise Failure(
            "bad_input", f"{source}{_line_of(str(error), text, kind)}: {cause:.300}.", hint
        ) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = str(error).replace("(at end of document)", f"(at line {len(text.splitlines())})")
        raise Failure("bad_input", f"{source}: {cause}.", "Mend the file.") from None
    except ValueError:
        found = _LONG_NUMBER.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise Failure("bad_input", f"{source}, line {line}: a number is too large.", "Shorten it.") from None
