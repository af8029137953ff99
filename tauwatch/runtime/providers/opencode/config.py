"""Loads tauwatch's two plugins into version 1, beside whatever the user loads through the same variables."""

import json
import os
import re
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.commented_json import read_commented
from tauwatch.runtime.providers.opencode.additions import CONTENT, additions

_PLUGINS = Path(__file__).with_name("plugins")
_TUI_FILE = "OPENCODE_TUI_CONFIG"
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
    theirs = {name: plan.environment.get(name, "") for name in (CONTENT, _TUI_FILE, _RETRIES)}
    added = additions(plan, theirs, for_run)
    tui = plan.folder / "tui.json"
    tui.write_text(_with_plugin(_users_tui_config(plan), "tui.js", _TUI_FILE), "utf-8")
    return added | {
        CONTENT: _with_plugin(theirs[CONTENT], "server.js", CONTENT),
        _TUI_FILE: str(tui),
        _RETRIES: theirs[_RETRIES] or "0",
    }
