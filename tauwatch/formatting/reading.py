"""Lays out a result for a person at a terminal: in words, in local time, and without what is empty."""

import json
from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import asdict
from rich.console import Group, RenderableType
from rich.text import Text

from tauwatch.common.dates import clock_time
from tauwatch.common.texts import counted, one_line, safe_text
from tauwatch.formatting import amounts, receipts
from tauwatch.formatting.presenting import cell, columns, flatten, is_table
from tauwatch.formatting.tables import Listing, Row, record
from tauwatch.formatting.tool_calls import readable, request_first
from tauwatch.protocol.results.agents import AgentMetrics, AgentView, Explanation, UsageView
from tauwatch.protocol.results.automations import ScheduleView
from tauwatch.protocol.results.git import Status
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.protocol.results.library import ClassView
from tauwatch.protocol.results.messages import DeliveryView, Reason
from tauwatch.protocol.results.overview import AgentRow, SessionStatus
from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.protocol.results.requests import RequestView
from tauwatch.protocol.results.runs import RunView

_RECORDS = (AgentView, Explanation, DeliveryView, RequestView, RunView, ClassView, ScheduleView)
_USUAL = {"lifecycle": "live", "work": "unreported", "navigation": "active", "status": "open"}
# The columns that give way on a narrow terminal, the last first.
_SPARE: dict[type, tuple[str, ...]] = {
    AgentRow: ("lines", "cli", "checks", "context", "cost", "queue", "project"),
    ItemView: ("choices", "kind"),
    TimelineEntry: ("name", "status", "peer", "duration_ms", "event"),
    DeliveryView: ("answer",),
}
_LONGEST_CELL = 400


def _words(name: str, value: object) -> str:
    if value in (None, "", (), []):
        return ""
    if isinstance(value, str) and (name in ("at", "since") or name.endswith("_at")):
        return f"{datetime.fromisoformat(value).astimezone():%Y-%m-%d %H:%M:%S}"
    return safe_text(value) if isinstance(value, str) else cell(value)


def _ls_columns(agent: AgentRow, has_projects: bool) -> dict[str, object]:
    changes = None if agent.added is None else (agent.added, agent.removed or 0)
    return {
        "agent": agent.name,
        "state": agent.state.words,
        "cli": agent.provider,
        "task": " · ".join(filter(None, (agent.note, agent.task))),
        "lines": amounts.lines(changes),
        "checks": (agent.checks or "").removeprefix("check "),
        "context": amounts.context_share(agent.context),
        "cost": amounts.cost(agent.usage),
        "queue": agent.queued or None,
        "project": agent.project if has_projects else None,
    }


def _columns(entry: Any) -> dict[str, object]:
    match entry:
        case AgentView():
            limit = entry.limited_until and f"limited until {clock_time(entry.limited_until)}"
            slot = Reason.NO_SLOT if entry.task and entry.task.waiting else None
            return columns(entry) | {"waits": limit or (entry.retrying and "retrying") or slot or entry.stage}
        case DeliveryView():
            said = {
                name: one_line(text or "", 60)
                for name, text in (("text", entry.text), ("answer", entry.answer))
            }
            return {"id": entry.message_id, "to": entry.agent, "state": receipts.progress(entry)[0], **said}
        case ItemView():
            return columns(entry) | {"title": request_first(entry.title), "choices": ", ".join(entry.choices)}
        case AgentMetrics():
            return {
                "agent": entry.agent,
                "cpu": None if entry.cpu_percent is None else f"{entry.cpu_percent:.0f}%",
                "memory": None if entry.memory_bytes is None else amounts.size(entry.memory_bytes),
                "uptime": None if entry.uptime_seconds is None else timedelta(seconds=entry.uptime_seconds),
                "turns": entry.turns,
            }
        case TimelineEntry():
            return columns(readable(entry))
    return columns(entry)


def _row(values: dict[str, object]) -> Row:
    return {name: one_line(_words(name, value), _LONGEST_CELL) for name, value in values.items()}


def _listing(entries: list[Any]) -> Listing:
    if isinstance(entries[0], AgentRow):
        has_projects = len({each.project for each in entries}) > 1
        return Listing(
            [_row(_ls_columns(each, has_projects)) for each in entries], _SPARE[AgentRow], one_line=True
        )
    rows = [_row(_columns(each)) for each in entries]
    usual = [name for name, value in _USUAL.items() if all(row.get(name) == value for row in rows)]
    unusual = [{name: value for name, value in row.items() if name not in usual} for row in rows]
    return Listing(unusual, _SPARE.get(type(entries[0]), ()))


def _status(status: SessionStatus) -> RenderableType:
    facts = (
        counted(status.agents, "agent"),
        *amounts.workload(status.working, status.need_you),
        f"Inbox {status.inbox}",
        *(f"{host} down" for host in status.hosts_down),
        *(f"{account} {amounts.plan_share(window)}" for account, window in status.plans.items()),
        amounts.cost(status.usage, bool(status.plans)),
    )
    line = Text.assemble((status.session_id, "bold"), ": ", safe_text(" · ".join(filter(None, facts))))
    return Group(line, "", _listing(status.waiting)) if status.waiting else line


def _stats_row(name: str, figures: dict[str, Any], is_complete: bool) -> Row:
    tokens = {key.removesuffix("_tokens"): count for key, count in figures.items() if key.endswith("_tokens")}
    cost = UsageView(sum(tokens.values()), figures["estimated_api_cost_dollars"], is_complete)
    return {
        "agent": name,
        "cli": figures.get("provider", ""),
        "turns": f"{figures['turns']:,}" if "turns" in figures else "",
        "tools": f"{figures['tool_calls']:,}" if "tool_calls" in figures else "",
        "tokens": amounts.tokens(cost.tokens),
        "cached": amounts.tokens(tokens["cached_input"]),
        "output": amounts.tokens(tokens["output"]),
        "cost": amounts.priced(cost) or "?",
        "models": one_line(", ".join(dict.fromkeys(each["model"] for each in figures["models"]))),
    }


def stats_table(text: str) -> RenderableType:
    """The JSON of `session stats`."""
    stats = json.loads(text)
    lacking = {each["agent"] for each in stats["missing_data"]}
    rows = [
        _stats_row(each["name"] + " (deleted)" * each["deleted"], each, each["name"] not in lacking)
        for each in stats["agents"]
    ]
    for run in stats.get("runs", ()):  # a host with an earlier release gives none
        rows.append(_stats_row(f"{run['id']} ({run['profile']})", run, run["id"] not in lacking))
    total = {**_stats_row("all", stats["totals"], stats["complete"]), "models": ""}
    note = [Text("+ and ? mark costs that lack a part; --json says why.", "dim")] if lacking else []
    return Group(
        Listing([*rows, total], ("cli", "tools", "output", "cached", "models"), one_line=True), *note
    )


def for_reading(result: Any) -> RenderableType | None:
    """None for a result that is text already, such as a diff."""
    if is_table(result):
        return _listing(result)
    if isinstance(result, AgentMetrics):
        return _listing([result])
    if isinstance(result, SessionStatus):
        return _status(result)
    if isinstance(result, Status):
        head = {
            name: _words(name, value or None) for name, value in asdict(result).items() if name != "files"
        }
        return Group(record(head), "", _listing(result.files) if result.files else "Nothing is uncommitted.")
    if isinstance(result, _RECORDS):
        return record({name: _words(name, value) for name, value in flatten(msgspec.to_builtins(result))})
    return None
