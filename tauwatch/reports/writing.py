"""Encodes reports as JSON lines or TOON, in pieces, and safe to print in a terminal."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from tauwatch.runtime.journal.tallies import PICO

SCHEMA_VERSION = 1
LITE_BYTES = 4096
# Both encoders pass these through, and a terminal may act on them. They occur only inside strings.
_UNESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")
_MARKED = re.compile(rf"\\u0001{_UNESCAPED.pattern}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """`text` with lone surrogates replaced, so that it can be encoded as UTF-8."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0][-1]):04x}"


def json_text(value: object) -> str:
    text = well_formed(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    return _UNESCAPED.sub(_escaped, text)


def json_line(value: object) -> str:
    return json_text(value) + "\n"


def _marked(value: Any) -> Any:
    """With a control before each of `_UNESCAPED`, which has the encoder put its string in quotes."""
    if isinstance(value, str):
        return _UNESCAPED.sub("\x01\\g<0>", well_formed(value))
    if isinstance(value, dict):
        return {key: _marked(each) for key, each in value.items()}
    return [_marked(each) for each in value] if isinstance(value, list) else value


def toon(value: object) -> str:
    import toon_format

    return _MARKED.sub(_escaped, toon_format.encode(_marked(value))) + "\n"


def toon_table(name: str, count: int, rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A TOON table of `count` rows, in pieces.

    `rows` all have the same keys, and no value that is a list or a dict.
    """
    rows = iter(rows)
    is_first = True
    if not count:
        yield toon({name: []})
    while batch := list(itertools.islice(rows, 200)):
        header, _, body = toon({name: batch}).partition("\n")
        if is_first:
            header = header.replace(f"[{len(batch)}]", f"[{count}]", 1)
            body = f"{header}\n{body}"
        yield body
        is_first = False


def text_fields(text: str, is_full: bool) -> dict[str, Any]:
    """A trace's fields for a text: the text, cut short unless `is_full`, and its whole size."""
    data = (text := well_formed(text)).encode()
    is_whole = is_full or len(data) <= LITE_BYTES
    return {
        "text": text if is_whole else data[:LITE_BYTES].decode(errors="ignore"),
        "text_bytes": len(data),
        "text_lines": text.count("\n") + (text[-1:] not in ("", "\n")),
        "text_complete": is_whole,
    }


def milliseconds(at: str) -> int:
    return round(datetime.fromisoformat(at).timestamp() * 1000)


def dollars(picodollars: int | None) -> float | None:
    if picodollars is None:
        return None
    return float((Decimal(picodollars) / PICO).quantize(Decimal("0.000001"), ROUND_HALF_UP))
