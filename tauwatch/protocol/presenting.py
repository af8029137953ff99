"""Results as text, for people and for `cut` and `awk`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tauwatch.protocol.automation_results import (
    AutomationSummary,
    AutomationView,
    BlueprintView,
    ScheduleView,
)
from tauwatch.protocol.file_results import FileView, Recovered
from tauwatch.protocol.git_results import CommitView, Done, FileDiff, Status
from tauwatch.protocol.library_results import ClassView, EntryText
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
from tauwatch.protocol.run_results import Event, EventPage, RunView
from tauwatch.protocol.texts import inert, one_line, table_cell


def present(result: object) -> str:
    """A list becomes headerless tab-separated rows; a single record, one field a line."""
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
            return f"{present(head)}\n{present(steps)}"
        case ScreenText():
            return result.text + "\n"
        case WatchPage():
            return present(result.events)
        case WatchRows():
            return present(result.rows) + (f"+{result.hidden} hidden\n" if result.hidden else "")
        case FileView(text=str(text)) if result.revision is None:
            return inert(text)
        case FileView(text=str(text)) | Recovered(text=text):
            return f"{present(msgspec.structs.replace(result, text=None))}\n{inert(text)}"
        case Done():
            return inert(f"{result.output}\n{result.summary}").lstrip() + "\n"
        case Status():
            head = {key: value for key, value in msgspec.structs.asdict(result).items() if key != "files"}
            return f"{present(head)}\n{present(result.files)}"
        case list() if result and isinstance(result[0], FileDiff):
            return "".join(f"{inert(line)}\n" for diff in result for line in _diff_lines(diff))
        case list():
            return "".join("\t".join(map(_cell, _row(entry))) + "\n" for entry in result)
    pairs = list(_flatten(msgspec.to_builtins(result)))
    width = max(len(key) for key, _ in pairs) + 2
    return "".join(f"{key:<{width}}{_cell(value)}\n" for key, value in pairs)


def _diff_lines(diff: FileDiff) -> Iterator[str]:
    yield table_cell(f"{diff.change} {diff.old_path + ' -> ' if diff.old_path else ''}{diff.path}")
    yield from filter(None, [diff.note])
    for hunk in diff.hunks:
        yield from (f"{hunk.header} [{hunk.hunk}]", *hunk.lines)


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


def _row(entry: msgspec.Struct | tuple[object, ...]) -> tuple[object, ...]:
    match entry:
        case tuple():
            return entry
        case AutomationSummary():
            return (
                entry.run_id,
                entry.state,
                entry.name,
                entry.schedule,
                entry.created_at,
                one_line(entry.error or ""),
            )
        case BlueprintView():
            return entry.name, entry.origin, str(entry.faults[0]) if entry.faults else entry.description
        case ScheduleView():
            return (
                entry.name,
                entry.state,
                entry.next_at,
                entry.rule,
                entry.zone,
                entry.blueprint,
                entry.last_run,
            )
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
        case CommitView():
            return entry.commit, entry.at, entry.author, entry.message.partition("\n")[0]
        case Event():
            return (
                entry.seq,
                entry.at,
                entry.type,
                entry.run_id or entry.agent,
                msgspec.json.encode(entry.data).decode(),
            )
        case RunView():
            return (
                entry.run_id,
                entry.state,
                entry.profile,
                entry.scope,
                entry.created_at,
                one_line(entry.error or ""),
            )
        case ClassView():
            return entry.name, entry.provider, entry.model, entry.description
        case Hit():
            return entry.event, entry.at, entry.agent, entry.kind, entry.snippet
        case ItemView():
            return entry.id, entry.kind, entry.status, entry.agent, entry.title
        case RequestView():
            return entry.request_id, entry.agent, entry.status, entry.reason, entry.reply
    return msgspec.structs.astuple(entry)
