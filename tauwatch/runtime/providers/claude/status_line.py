"""Gets Claude Code's gauges through a status line, the only place where it gives its context and plan."""

import shlex
from pathlib import Path
from typing import Any

import msgspec

from tauwatch.runtime.providers.assistant import HOOK_COMMAND
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.claude.files import Files, read_json
from tauwatch.runtime.providers.evidence import Count, GaugeReading, Moment, Window

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


class _Model(msgspec.Struct):
    id: str | None = None


class _Context(msgspec.Struct):
    total_input_tokens: Count | None = None
    context_window_size: Count | None = None


class _Share(msgspec.Struct):
    used_percentage: float | None = None
    resets_at: Moment | None = None


class _Status(msgspec.Struct):
    model: _Model = msgspec.field(default_factory=_Model)
    context_window: _Context = msgspec.field(default_factory=_Context)
    rate_limits: dict[str, _Share | None] | None = None


class _Kind(msgspec.Struct):
    hook_event_name: str = "Status"


def gauges_in(payload: bytes) -> GaugeReading | None:
    """The gauges in what the status line has sent. None if the payload is a hook's."""
    if msgspec.json.decode(payload, type=_Kind).hook_event_name != "Status":
        return None
    status = msgspec.json.decode(payload, type=_Status)
    plan = tuple(
        Window(_WINDOWS.get(name, name), share.used_percentage, share.resets_at)
        for name, share in (status.rate_limits or {}).items()
        if share and share.used_percentage is not None
    )
    context = status.context_window
    return GaugeReading(status.model.id, context.total_input_tokens, context.context_window_size, plan)


def _users_own(given: dict[str, Any], plan: LaunchPlan) -> dict[str, Any]:
    """The user's status line: from --settings, or else from the first settings file that has one."""
    files = {
        "local": Path(plan.cwd, ".claude", "settings.local.json"),
        "project": Path(plan.cwd, ".claude", "settings.json"),
        "user": Files(plan.environment, plan.cwd).config / "settings.json",
    }
    _, is_narrowed, sources = " ".join(plan.args).replace("=", " ").partition("--setting-sources ")
    used = sources.partition(" ")[0].split(",") if is_narrowed else files
    found = (
        each.get("statusLine")
        for each in (given, *(read_json(files[name]) for name in files if name in used))
    )
    return next((each for each in found if isinstance(each, dict) and each.get("command")), {})


def status_line(given: dict[str, Any], plan: LaunchPlan) -> dict[str, Any]:
    """The setting for our status line. It takes the place of the user's, so it runs theirs too."""
    theirs = _users_own(given, plan)
    if not theirs:
        return {"type": "command", "command": HOOK_COMMAND}
    # In a subshell of the shell that Claude Code would have given it.
    command = (
        f'tauwatch_status=$(cat); printf %s "$tauwatch_status" | {HOOK_COMMAND}; '
        f"printf '%s\\n' \"$tauwatch_status\" | eval {shlex.quote(str(theirs['command']))}"
    )
    return theirs | {"type": "command", "command": command}
