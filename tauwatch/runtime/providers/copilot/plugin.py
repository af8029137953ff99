"""Writes the files that give Copilot CLI our hooks, skills, instructions and tools, for one launch."""

import json
import shutil
from pathlib import Path

from tauwatch import __version__
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
    RUN_MCP_COMMAND,
)
from tauwatch.runtime.providers.base import LaunchPlan

_EVENTS = ("userPromptSubmitted", "preToolUse", "postToolUse", "errorOccurred", "agentStop")


def _hook(event: str) -> list[dict[str, object]]:
    # What it sends does not name the event.
    named = f"""{{ printf '{{"event":"{event}","input":'; cat; printf '}}'; }}"""
    return [{"type": "command", "bash": f"{named} | {HOOK_COMMAND}", "timeoutSec": HOOK_TIMEOUT}]


def write_plugin(plan: LaunchPlan, for_run: bool) -> Path:
    """Write the plugin that has the hooks and the skills, and return its folder."""
    folder = plan.folder / "plugin"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    manifest = {"name": "tauwatch", "version": __version__, "hooks": "hooks.json"}
    hooks = {} if for_run else {event: _hook(event) for event in _EVENTS}
    (folder / "plugin.json").write_text(json.dumps(manifest))
    (folder / "hooks.json").write_text(json.dumps({"version": 1, "hooks": hooks}))
    if plan.skills:
        shutil.copytree(plan.skills, folder / "skills", symlinks=True)
    return folder


def instructions_folder(plan: LaunchPlan) -> Path:
    return plan.folder / "instructions"


def write_instructions(plan: LaunchPlan) -> None:
    instructions_folder(plan).mkdir(exist_ok=True)
    (instructions_folder(plan) / "tauwatch.instructions.md").write_text(plan.instructions, "utf-8")


def write_server(plan: LaunchPlan, for_run: bool) -> Path:
    """Write the file that describes our MCP server, and return its path."""
    program, *args = RUN_MCP_COMMAND if for_run else MCP_COMMAND
    server = {
        "command": program,
        "args": args,
        "env": {name: plan.environment.get(name, "") for name in MCP_VARIABLES},
        "tools": ["*"],
        "timeout": MCP_TIMEOUT * 1000,
    }
    path = plan.folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": {"tauwatch": server}}))
    return path
