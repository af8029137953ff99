"""Finds in Copilot CLI's transcript the model, the modes and the directory that a person has switched to."""

import contextlib
from typing import Any, NamedTuple

from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, latest_rows, time_of

_BY_A_PERSON = ("model_command", "model_picker", "changeboarding_shortcut")
_PERMISSIONS = {"off": "manual", "auto": "assisted", "on": "allow-all"}


class Switches(NamedTuple):
    """The latest switch of each kind. One that there has not been is empty."""

    model: str = ""
    execution: str = ""
    permissions: str = ""
    directory: str = ""


def permissions_in(change: Any) -> str:
    return str(change.get("mode") or _PERMISSIONS[change["allowAllPermissionMode"]])


def switches_since(path: str, since: float) -> Switches:
    found: dict[str, str] = {}
    for row in latest_rows(path):
        with contextlib.suppress(*UNKNOWN_FORM):
            if time_of(row) < since:
                break
            match row.get("agentId"), row["type"], row["data"]:
                case None, "session.model_change", {"newModel": str(model), "source": source}:
                    if source in _BY_A_PERSON:
                        found.setdefault("model", model)
                case None, "session.mode_changed", {"newMode": str(mode)}:
                    found.setdefault("execution", mode)
                case None, "session.permissions_changed", data:
                    found.setdefault("permissions", permissions_in(data))
                case None, "session.context_changed", {"cwd": str(directory)}:
                    found.setdefault("directory", directory)
    return Switches(**found)
