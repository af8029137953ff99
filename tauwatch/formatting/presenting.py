"""Formats a command's result as plain text, for people and for `cut` and `awk`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from tauwatch.common.texts import one_line, safe_text, table_cell
from tauwatch.protocol.results.agents import AgentView, ConversationView, ScreenText, WatchPage
from tauwatch.protocol.results.automations import (
    AutomationSummary,
    AutomationView,
    BlueprintView,
    ScheduleView,
)
from tauwatch.protocol.results.files import FileView, Recovered
from tauwatch.protocol.results.git import CommitView, Done, FileDiff, Status, TurnView
from tauwatch.protocol.results.graph import WatchRows
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.protocol.results.library import ClassView, EntryText
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView
from tauwatch.protocol.results.overview import AgentRow, SessionStatus
from tauwatch.protocol.results.reports import Hit, TimelineEntry
from tauwatch.protocol.results.requests import RequestView
from tauwatch.protocol.results.runs import Event, EventPage, RunView
from tauwatch.protocol.results.setup import Finding, SettingView


def present(result: object) -> str:
    """Any result as text.

    A list becomes headerless tab-separated rows; a single record, one field a line.
    """
    match result:
        case None:
            return ""
        case str():
            return result
        case EntryText():
            return result.text
        case EventPage():
            return present(result.events)
        case BlueprintView() if result.faults:
            return ""  # the error lists them
        case AutomationView():
            head = {key: value for key, value in msgspec.structs.asdict(result).items() if key != "steps"}
            steps = [
                (path, each.state, one_line(each.error or each.output)) for path, each in result.steps.items()
            ]
            return f"{present(head)}\n{_lines(steps)}"
        case ScreenText():
            return result.text + "\n"
        case WatchPage():
            return present(result.events)
        case WatchRows():
            hidden = f"+{result.hidden} hidden\n" if result.hidden else ""
            return present(result.rows) + hidden + (present(result.subagents) if result.subagents else "")
        case FileView(text=str(text)) if result.revision is None:
            return safe_text(text)
        case FileView(text=str(text)) | Recovered(text=str(text)):
            return f"{present(msgspec.structs.replace(result, text=None))}\n{safe_text(text)}"
        case Done():
            return safe_text(f"{result.output}\n{result.summary}").lstrip() + "\n"
        case SessionStatus():
            head = {key: value for key, value in msgspec.to_builtins(result).items() if key != "waiting"}
            return f"{present(head)}\n{present(result.waiting)}"
        case Status():
            head = {key: value for key, value in msgspec.structs.asdict(result).items() if key != "files"}
            return f"{present(head)}\n{present(result.files)}"
        case list() if result and isinstance(result[0], FileDiff):
            return "".join(f"{safe_text(line)}\n" for diff in result for line in _diff_lines(diff))
        case list() if result and isinstance(result[0], Finding):
            return "".join(map(_finding, result))
        case list() if not result or is_table(result):
            return _lines(columns(entry).values() for entry in result)
        case SettingView():
            return f"{result.key} = {present_value(result.value)}"
        case int() | float() | list():
            return present_value(result)
    pairs = list(flatten(msgspec.to_builtins(result)))
    width = max(len(key) for key, _ in pairs) + 2
    return "".join(f"{key:<{width}}{cell(value)}\n" for key, value in pairs)


def _diff_lines(diff: FileDiff) -> Iterator[str]:
    yield table_cell(f"{diff.change} {diff.old_path + ' -> ' if diff.old_path else ''}{diff.path}")
    if diff.note:
        yield diff.note
    for hunk in diff.hunks:
        yield f"{hunk.header} [{hunk.hunk}]"
        yield from hunk.lines


def cell(value: object) -> str:
    """One value as the text of a table's cell; `-` if it is empty."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple | list):
        value = ",".join(
            " ".join(map(cell, each.values())) if isinstance(each, dict) else str(each) for each in value
        )
    return "-" if value in (None, "") else table_cell(str(value))


def flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{key}.")
        else:
            yield prefix + key, value


_COLUMNS: dict[type, str] = {
    AgentView: "id name lifecycle input work navigation provider class parent title",
    AgentRow: "name state provider project added removed checks task note",
    DeliveryView: "message_id agent delivery_state reason text answer",
    TimelineEntry: "event at kind name status duration_ms peer text",
    CommitView: "commit at author message",
    Event: "seq at type of data",
    RunView: "run_id state profile scope created_at error",
    AutomationSummary: "run_id state name schedule created_at error",
    BlueprintView: "name origin description",
    ScheduleView: "name state next_at rule zone blueprint last_run",
    ClassView: "name provider model description",
    Hit: "event at agent kind snippet",
    ConversationView: "id provider updated_at directory title",
    TurnView: "turn began_at changed rewound prompt note",
    ItemView: "id kind status agent title",
    RequestView: "request_id agent status reason reply",
    SettingView: "key value",
}


def _computed_columns(entry: object) -> dict[str, object]:
    match entry:
        case AgentView(work=work):
            return {
                "input": entry.input.state,
                "work": work.status,
                "class": entry.agent_class,
                "title": work.title,
            }
        case DeliveryView():
            answer = entry.answer if entry.delivery_state is DeliveryState.ACCEPTED else None
            return {"text": one_line(entry.text, 60), "answer": answer}
        case TimelineEntry():
            return {"text": one_line(entry.text, 80)}
        case CommitView():
            return {"message": entry.message.partition("\n")[0]}
        case Event():
            return {"of": entry.run_id or entry.agent, "data": msgspec.json.encode(entry.data).decode()}
        case RunView() | AutomationSummary():
            return {"error": one_line(entry.error or "")}
        case BlueprintView(faults=[first, *_]):
            return {"description": str(first)}
    return {}


def columns(entry: msgspec.Struct) -> dict[str, object]:
    """What a list shows of an entry; by default, every field."""
    names = _COLUMNS.get(type(entry), "").split() or entry.__struct_fields__
    special = _computed_columns(entry)
    return {name: special[name] if name in special else getattr(entry, name) for name in names}


def is_table(result: object) -> bool:
    return (
        isinstance(result, list)
        and bool(result)
        and isinstance(result[0], msgspec.Struct)
        and not isinstance(result[0], FileDiff | Finding)
    )


def present_value(value: object) -> str:
    """A setting's value or another bare value, on a line: text as it is, and the rest as JSON."""
    if value is None:
        return "\n"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"{safe_text(text)}\n"


def _lines(rows: Iterable[Iterable[object]]) -> str:
    return "".join("\t".join(map(cell, row)) + "\n" for row in rows)


def _finding(finding: Finding) -> str:
    fix = f"\n{'':<9}Fix: {finding.fix}" if finding.fix else ""
    return safe_text(f"{finding.status:<9}{finding.check}: {finding.detail}{fix}\n")
