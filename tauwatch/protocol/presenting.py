"""Results as text, for people and for `cut` and `awk`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tauwatch.protocol.results import (
    AgentView,
    DeliveryState,
    DeliveryView,
    Hit,
    ItemView,
    RequestView,
    ScreenText,
    TimelineEntry,
    WatchPage,
    WatchRows,
)
from tauwatch.protocol.texts import one_line, table_cell


def present(result: object) -> str:
    """A list becomes headerless tab-separated rows; a single record, one field a line."""
    match result:
        case None:
            return ""
        case str():
            return result
        case ScreenText():
            return result.text + "\n"
        case WatchPage():
            return present(result.events)
        case WatchRows():
            return present(result.rows) + (f"+{result.hidden} hidden\n" if result.hidden else "")
        case list():
            return "".join("\t".join(map(_cell, _row(entry))) + "\n" for entry in result)
    pairs = list(_flatten(msgspec.to_builtins(result)))
    width = max(len(key) for key, _ in pairs) + 2
    return "".join(f"{key:<{width}}{_cell(value)}\n" for key, value in pairs)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple | list):
        value = ",".join(value)
    return "-" if value in (None, "") else table_cell(str(value))


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{key}.")
        else:
            yield prefix + key, value


def _row(entry: msgspec.Struct) -> tuple[object, ...]:
    match entry:
        case AgentView(work=work):
            state = (entry.lifecycle, entry.input.state, work.status, entry.navigation)
            return entry.id, entry.name, *state, entry.provider, entry.agent_class, entry.parent, work.title
        case DeliveryView():
            shown = entry.answer if entry.delivery_state is DeliveryState.ACCEPTED else None
            summary = one_line(entry.text, 60)
            return entry.message_id, entry.agent, entry.delivery_state, entry.reason, summary, shown
        case TimelineEntry():
            facts = entry.name, entry.status, entry.duration_ms, entry.peer, one_line(entry.text, 80)
            return entry.event, entry.at, entry.kind, *facts
        case Hit():
            return entry.event, entry.at, entry.agent, entry.kind, entry.snippet
        case ItemView():
            return entry.id, entry.kind, entry.status, entry.agent, entry.title
        case RequestView():
            return entry.request_id, entry.agent, entry.status, entry.reason, entry.reply
    return msgspec.structs.astuple(entry)
