"""Reads the TOML files that people write."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.texts import MAX_TEXT_BYTES, decode_text, did_you_mean

T = TypeVar("T")
_MOST_TRIED, _MOST_TRIED_TEXT = 50, 64 * 1024  # each try parses the file again
_DEEP_KEY = re.compile(r"""(?:^|[{,])[ \t[]*+(?:[\w"'-]++ ?\. ?){100}""", re.MULTILINE)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise Failure("bad_input", f"{path} is not a file.")
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise Failure("too_large", f"{path} is over 1 MiB.", "Shorten it.")
    return decode_text(data, str(path)).replace("\r\n", "\n")


def _fault(text: str, kind: Any) -> str | None:
    try:
        msgspec.toml.decode(text, type=kind)
    except msgspec.MsgspecError as error:
        return str(error)
    return None


def _line_of(message: str, text: str, kind: object) -> str:
    """Of the key that a message about a wrong value names. Several tables may have such a key."""
    for pattern in (r"unknown field `([^`]+)`", r"^(\w+):", r"at `\$.*?(\w+)(?:\[[^]]*])*`"):
        if key := re.search(pattern, message):
            starts = [each.start() for each in re.finditer(rf"(?m)^[ \t[]*{re.escape(key[1])}\b", text)]
            tried = pairwise(starts[:_MOST_TRIED] if len(text) < _MOST_TRIED_TEXT else ())
            first = (start for start, end in tried if _fault(text[:end], kind) == message)
            if starts:
                return f", line {text.count(chr(10), 0, next(first, starts[-1])) + 1}"
    return ", line 1"


def _suggestion(message: str, kind: object) -> str:
    shapes = msgspec.json.schema(kind).get("$defs", {}).values()
    if found := re.search(r"^Invalid enum value .*\.(\w+)`$", message):
        fields = (shape.get("properties", {}).get(found[1], {}) for shape in shapes)
        choices = next(filter(None, (field.get("enum") for field in fields)), None)
        return f"Use one of: {', '.join(choices)}." if choices else ""
    if not (found := re.search(r"unknown field `([^`]+)`", message)):
        return ""
    known = {name for shape in shapes for name in shape.get("properties", ())}
    return "That key belongs in another table." if found[1] in known else did_you_mean(found[1], known)


def parse_toml(text: str, kind: type[T], source: object) -> T:
    if _DEEP_KEY.search(text):  # tomllib's time and memory grow with the square of a key's depth
        raise Failure("too_large", f"{source} has a key that is nested over 100 deep.", "Mend the file.")
    try:
        return msgspec.toml.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise Failure(
            "bad_input",
            f"{source}{_line_of(str(error), text, kind)}: {error!s:.300}.",
            _suggestion(str(error), kind) or "Mend the file.",
        ) from None
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error).replace("(at end of document)", f"(at line {len(text.splitlines())})")
        raise Failure("bad_input", f"{source}: {cause}.", "Mend the file.") from None
