"""Checks, decodes and shortens text from people and agents, and makes it safe to show in a terminal."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import IO

from tauwatch.common.errors import Failure

MAX_TEXT_BYTES = 1024 * 1024

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]*m")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufdd0]")
_UNSEEN = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SEPARATOR = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029]")
# An escaped backslash, a surrogate pair, or, in the group, a lone surrogate.
_JSON_ESCAPE = re.compile(rb"\\(?:\\|u(?i:d[89ab]..\\ud[c-f]..|(d[89a-f]..)))")
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def check_size(data: bytes) -> bytes:
    if len(data) > MAX_TEXT_BYTES:
        raise Failure("too_large", "The text is over 1 MiB.", "Put it in a file and send the file's path.")
    return data


def read_limited(source: IO[bytes]) -> bytes:
    return check_size(source.read(MAX_TEXT_BYTES + 1))


def decode_text(data: bytes, source: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"{source} is not UTF-8 text (byte {error.start + 1})."
        raise Failure("bad_input", message, "Save it as UTF-8.") from None


def well_formed_json(data: bytes) -> bytes:
    """A program's JSON with U+FFFD for each half of an emoji, as JavaScript leaves where it cuts text."""
    if rb"\ud" not in data and rb"\uD" not in data:  # as in nearly every line of a transcript
        return data
    return _JSON_ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)


def _picture(found: re.Match[str]) -> str:
    return chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd"  # U+2400 on picture the C0 controls


def safe_text(text: str) -> str:
    """`text` with LF line ends and no other control but tab, so that no terminal acts on it."""
    text = _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub(_picture, text)


def one_line(text: str, limit: int = 160) -> str:
    """`text` as one safe line of at most `limit` characters."""
    line = " ".join(safe_text(text.lstrip()[: limit * 8]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def table_cell(text: str) -> str:
    """`text` escaped so that it cannot end a cell or a row of tab-separated values."""
    return _SEPARATOR.sub(lambda found: _ESCAPES.get(found[0], f"\\u{{{ord(found[0]):x}}}"), text)


def check_title(title: str) -> str:
    if len(title) > 160 or len(title.strip().splitlines()) != 1:
        raise Failure("bad_input", "A title is one line of 1 to 160 characters.", "Rewrite it.")
    return one_line(title)


def check_length(text: str, longest: int, what: str) -> str:
    if len(text) > longest:
        raise Failure("too_large", f"{what} has over {longest:,} characters.", "Shorten it.")
    if not safe_text(text).strip():
        raise Failure("bad_input", f"{what} is empty.", "Give it some text.")
    return text


def counted(count: int, noun: str) -> str:
    """A count with its noun: `1 file`, `2,000 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of, if any."""
    import difflib

    return next(iter(difflib.get_close_matches(word[:80], list(known), n=1)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return f"Did you mean `{close}`?" if (close := closest(word, known)) else ""


def with_visible_controls(line: str) -> str:
    """A line of code with a visible stand-in, one for one, for all that could act or reorder it."""
    return _UNSEEN.sub(_picture, line)


def heading_of(markdown: str) -> str:
    """The first line of `markdown` that has words, without the marks of a heading. Empty if there is none."""
    return next(filter(None, (line.strip("# ") for line in markdown.splitlines())), "")


def printable(path: str) -> str:
    """Spell a path that may not be UTF-8 so that it can be printed and given back."""
    return os.fsencode(path).decode(errors="backslashreplace")
