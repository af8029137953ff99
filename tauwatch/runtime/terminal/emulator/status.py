"""Parses OSC 7501, with which a program reports whether it is idle, working, blocked or done."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass

_STATES = frozenset({"idle", "working", "blocked", "done", "error"})
_KINDS = frozenset({"permission", "question", "auth"})
_NAME = r"[A-Za-z0-9_.+-]{1,32}"
_APP = re.compile(_NAME)
_RECORD_ID = re.compile(rf"(?=.{{,128}}\Z)(?:{_NAME}(?:/{_NAME}){{,7}})?")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_LONGEST_REPORT = 4088
_MOST_RECORDS = 256


@dataclass(frozen=True, slots=True)
class ProgramStatus:
    """What a program says it is doing."""

    state: str
    """idle, working, blocked, done or error."""
    kind: str | None = None
    """What a blocked program waits for: permission, question or auth."""
    app: str | None = None
    message: str = ""


def apply_report(records: dict[str, ProgramStatus], body: str) -> Iterator[tuple[str, ProgramStatus | None]]:
    """Update `records` from the body of one report, yielding each change once it is made."""
    if len(body) > _LONGEST_REPORT:
        return
    pairs = (pair.partition("=") for pair in body.split(":"))
    fields = {key.strip(): value.strip() for key, equals, value in pairs if equals}
    record_id = fields.get("id", "")
    state = fields.get("state", "")
    if not _RECORD_ID.fullmatch(record_id):
        return
    if state == "clear":
        beneath = f"{record_id}/" if record_id else ""
        for cleared in [*(key for key in records if key and key.startswith(beneath)), record_id]:
            records.pop(cleared, None)
            yield cleared, None
    elif state in _STATES:
        if records.pop(record_id, None) is None and len(records) >= _MOST_RECORDS:
            # The root record is the one that delivery depends on.
            stalest = next(key for key in records if key)
            del records[stalest]
            yield stalest, None
        kind = fields.get("kind")
        app = fields.get("app", "")
        records[record_id] = ProgramStatus(
            state,
            kind if state == "blocked" and kind in _KINDS else None,
            app if _APP.fullmatch(app) else None,
            _decode_message(fields.get("msg", "")),
        )
        yield record_id, records[record_id]


def _decode_message(encoded: str) -> str:
    # A bad message does not void the report: a missed change of state would stall delivery.
    try:
        message = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return ""
    return _CONTROL.sub(" ", message.decode(errors="replace"))
