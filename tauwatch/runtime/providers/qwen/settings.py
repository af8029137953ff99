"""Writes the settings by which a launch of Qwen Code gets tauwatch's hooks, tools and skills.

They take the place of the machine's default settings, and so include those. Qwen Code adds the user's to
them, and an organisation's policy overrules both.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    MCP_TIMEOUT,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
)
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.commented_json import read_commented
from tauwatch.runtime.providers.hook_payload import EVENTS

IN_ITS_SHELL = "QWEN_CODE"  # a variable that it sets for the commands that it runs
_DEFAULTS = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
_REPLACED = "QWEN_DEFAULTS_BEFORE_TAUWATCH"  # an agent that this one spawns inherits both variables
_FILE = "tauwatch-defaults.json"
_SYSTEM = Path("/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code")
_EVENTS = (*EVENTS, "PostToolUseFailure", "StopFailure")
# A Qwen Code that the agent runs as a command reads these settings too, and must not speak for the agent.
_HOOK = {"type": "command", "command": f'[ -n "${IN_ITS_SHELL}" ] || {HOOK_COMMAND}', "timeout": HOOK_TIMEOUT}


def _machines_defaults(environment: Mapping[str, str]) -> Path:
    named = environment.get(_DEFAULTS, "")
    if Path(named).name == _FILE:
        named = environment.get(_REPLACED, "")
    policy = Path(environment.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json")
    return Path(named) if named else policy.with_name("system-defaults.json")


def variables(plan: LaunchPlan) -> dict[str, str]:
    return {_DEFAULTS: str(plan.folder / _FILE), _REPLACED: str(_machines_defaults(plan.environment))}


def _add(settings: dict[str, Any], section: str, key: str, values: list[Any]) -> None:
    settings.setdefault(section, {}).setdefault(key, []).extend(values)


def _add_ours(settings: dict[str, Any], plan: LaunchPlan, for_run: bool) -> None:
    command = RUN_MCP_COMMAND if for_run else MCP_COMMAND
    settings.setdefault("mcpServers", {})["tauwatch"] = {
        "command": command[0],
        "args": command[1:],
        "timeout": MCP_TIMEOUT * 1000,
        "alwaysLoadTools": True,  # or the model would have to search for them
    }
    tools = RUN_TOOLS if for_run else UNASKED_TOOLS
    _add(settings, "permissions", "allow", [f"mcp__tauwatch__{tool}" for tool in tools])
    if plan.skills:
        _add(settings, "skills", "directories", [str(plan.skills)])
        _add(settings, "permissions", "allow", [f"Read(/{plan.skills}/**)"])
    for event in () if for_run else _EVENTS:
        _add(settings, "hooks", event, [{"hooks": [_HOOK]}])


def write(plan: LaunchPlan, for_run: bool) -> None:
    path = Path(plan.cwd, _machines_defaults(plan.environment))
    try:
        settings = read_commented(path.read_text("utf-8-sig")) if path.exists() else {}
        _add_ours(settings, plan, for_run)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise Failure("bad_input", f"Cannot use Qwen Code's settings in {path}: {error}.") from None
    (plan.folder / _FILE).write_text(json.dumps(settings))
