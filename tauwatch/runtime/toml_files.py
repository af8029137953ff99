"""Reads the TOML files that people write."""

from pathlib import Path
from typing import TypeVar

import msgspec

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.texts import MAX_TEXT_BYTES, decode_text

T = TypeVar("T")


def read_text(path: Path) -> str:
    if not path.is_file():
        raise Failure("bad_input", f"{path} is not a file.")
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise Failure("too_large", f"{path} is over 1 MiB.", "Shorten it.")
    return decode_text(data, str(path)).replace("\r\n", "\n")


def parse_toml(text: str, kind: type[T], source: object) -> T:
    try:
        return msgspec.toml.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Failure("bad_input", f"{source}: {error}.", "Mend the file.") from None
