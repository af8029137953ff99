"""Loads tauwatch's two plugins for one launch, beside whatever the user loads through the same variables."""

import json
import os
import re
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.providers.assistant import (
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
)
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.commented_json import read_commented

DECISION_FILE = "decision.json"
_PLUGINS = Path(__file__).with_name("plugins")
_CONTENT = "OPENCODE_CONFIG_CONTENT"
_TUI_FILE = "OPENCODE_TUI_CONFIG"
_ADDITIONS = "TAUWATCH_OPENCODE"
_FORKS = "TAUWATCH_OPENCODE_FORKS"
# With any plugin, it waits for an npm install of its own. Offline, the retries take 70 s at each launch.
_RETRIES = "npm_config_fetch_retries"
_RELATIVE_PATH = re.compile(r'(?:(?<=")(?=\.\.?/)|(?<=\{file:)(?![/~]))')


def _with_plugin(text: str, plugin: str, source: str) -> str:
    """The configuration with a plugin added. `text` is JSON that may have comments and trailing commas."""
    try:
        config: dict[str, Any] = dict(read_commented(text))
        config.setdefault("plugin", []).append((_PLUGINS / plugin).as_uri())
    except (ValueError, TypeError, AttributeError) as error:
        raise Failure("bad_input", f"Cannot read {source}: {error}.", "Correct it, or unset it.") from None
    return json.dumps(config, ensure_ascii=False)


def _users_tui_config(plan: LaunchPlan) -> str:
    """The text of the file that the user names, fit to be copied to another folder."""
    path = Path(plan.cwd, plan.environment.get(_TUI_FILE, ""))
    if not os.path.isfile(path):
        return ""
    folder = json.dumps(f"{path.parent}/")[1:-1]
    try:
        return _RELATIVE_PATH.sub(lambda _: folder, path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Failure("bad_input", f"Cannot read {_TUI_FILE}: {error}.", "Correct it, or unset it.") from None


def variables(plan: LaunchPlan, for_run: bool = False) -> dict[str, str]:
    """Write the files that the plugins need, and return the variables that load them."""
    INSTALLATION.check(afresh=True)  # the plugins are files of this release
    theirs = {name: plan.environment.get(name, "") for name in (_CONTENT, _TUI_FILE, _RETRIES)}
    tui = plan.folder / "tui.json"
    instructions = plan.folder / "instructions.md"
    tui.write_text(_with_plugin(_users_tui_config(plan), "tui.js", _TUI_FILE), "utf-8")
    instructions.write_text(plan.instructions, "utf-8")
    (plan.folder / DECISION_FILE).unlink(missing_ok=True)
    additions = {
        "instructions": str(instructions),
        "mcp": {
            "type": "local",
            "command": RUN_MCP_COMMAND if for_run else MCP_COMMAND,
            "environment": {name: plan.environment[name] for name in MCP_VARIABLES},
            "timeout": MCP_TIMEOUT * 1000,
        },
        "decision": str(plan.folder / DECISION_FILE),
        "unaskedTools": RUN_TOOLS if for_run else UNASKED_TOOLS,
        "model": plan.model if for_run else None,
        "skills": [str(plan.skills)] if plan.skills else [],
        "directories": [*plan.add_dirs, str(plan.long_messages)],
        "longMessages": str(plan.long_messages),
        "shellVariables": theirs | {_ADDITIONS: "", _FORKS: ""},
    }
    return {
        _CONTENT: _with_plugin(theirs[_CONTENT], "server.js", _CONTENT),
        _TUI_FILE: str(tui),
        _RETRIES: theirs[_RETRIES] or "0",
        _ADDITIONS: json.dumps(additions),
        _FORKS: plan.forks or "",
    }
