"""Loads tauwatch's plugin into version 2, beside whatever the user sets through the same variables."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.commented_json import read_commented
from tauwatch.runtime.providers.opencode.additions import CONTENT, additions

_PLUGIN = Path(__file__).with_name("plugin")  # its server loads server.js, and its interface then tui.js
_INTERFACE = "OPENCODE_CLI_CONFIG_CONTENT"


@contextlib.contextmanager
def _settings_in(plan: LaunchPlan, variable: str) -> Iterator[dict[str, Any]]:
    """The user's settings in a variable, to be added to. Any of a wrong form are refused."""
    try:
        yield dict(read_commented(plan.environment.get(variable, "")))
    except (ValueError, TypeError, AttributeError) as error:
        raise Failure("bad_input", f"Cannot read {variable}: {error}.", "Correct it, or unset it.") from None


def _server_settings(plan: LaunchPlan, model: str | None, agent: str | None) -> dict[str, Any]:
    with _settings_in(plan, CONTENT) as settings:
        settings.setdefault("plugins", []).append(str(_PLUGIN))
        if plan.skills:
            skills = settings.setdefault("skills", [])
            paths = skills.setdefault("paths", []) if isinstance(skills, dict) else skills  # version 1's form
            paths.append(str(plan.skills))
    chosen = {"model": model, "default_agent": agent}
    return settings | {name: value for name, value in chosen.items() if value}


def _interface_settings(plan: LaunchPlan) -> dict[str, Any]:
    with _settings_in(plan, _INTERFACE) as settings:
        # All in one directory share their tabs, so closing one would open another agent's conversation.
        settings.setdefault("tabs", {}).update(mode="off")
        settings["highlights"] = False  # the news of a release, which would open over the prompt box
    return settings


def variables(plan: LaunchPlan, model: str | None, agent: str | None, for_run: bool) -> dict[str, str]:
    """Write the files that the plugin needs, and return the variables that load it."""
    theirs = {name: plan.environment.get(name, "") for name in (CONTENT, _INTERFACE)}
    return additions(plan, theirs, for_run) | {
        CONTENT: json.dumps(_server_settings(plan, model, agent), ensure_ascii=False),
        _INTERFACE: json.dumps(_interface_settings(plan), ensure_ascii=False),
    }
