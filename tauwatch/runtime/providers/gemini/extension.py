"""Writes the extension that gives Gemini CLI our hooks, tools, instructions and one command."""

import json
import shlex
import shutil
from typing import Any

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
from tauwatch.runtime.providers.gemini import mentions
from tauwatch.runtime.providers.gemini.home import EXTENSION, Home

_EVENTS = ("BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent")


def _hooks(home: Home, variables: dict[str, str]) -> dict[str, Any]:
    def hook(first: str = "", **selection: str) -> list[dict[str, Any]]:
        # A Gemini that the agent runs as a shell command loads this extension too.
        command = f'[ "$GEMINI_CLI_IN_SHELL" = 1 ] && exit; {first}{HOOK_COMMAND}'
        handler = {"name": EXTENSION, "type": "command", "command": command, "env": variables}
        return [{**selection, "hooks": [{**handler, "timeout": HOOK_TIMEOUT * 1000}]}]

    started = shlex.quote(str(home.start_mark))
    return {
        **{event: hook() for event in _EVENTS},
        "SessionStart": hook(f"echo yes >{started}; "),
        "SessionEnd": hook(f": >{started}; ", matcher="exit"),
    }


def _server(home: Home, variables: dict[str, str], command: tuple[str, ...]) -> dict[str, Any]:
    script = f": >{shlex.quote(str(home.server_mark))}; exec {shlex.join(command)}"
    return {"command": "/bin/sh", "args": ["-c", script], "env": variables, "timeout": MCP_TIMEOUT * 1000}


def write_extension(home: Home, plan: LaunchPlan, for_run: bool) -> None:
    # Spelled out, because Gemini withholds variables with TOKEN in their name.
    variables = {
        name: plan.environment.get(name, "") for name in (*MCP_VARIABLES, "TAUWATCH_AGENT", "TAUWATCH_LAUNCH")
    }
    servers = {"tauwatch": _server(home, variables, RUN_MCP_COMMAND if for_run else MCP_COMMAND)}
    manifest = {"name": EXTENSION, "version": __version__, "mcpServers": servers}
    files = {
        "gemini-extension.json": json.dumps(manifest),
        "hooks/hooks.json": json.dumps({"hooks": {} if for_run else _hooks(home, variables)}),
        f"commands/{EXTENSION}.toml": 'description = "Send the text as it is"\nprompt = ""\n',
        "GEMINI.md": f"{plan.instructions}\n{'' if for_run else mentions.NOTE}\n",
    }
    for name, text in files.items():
        (home.extension / name).parent.mkdir(exist_ok=True)
        (home.extension / name).write_text(text, "utf-8")
    shutil.rmtree(home.extension / "skills", ignore_errors=True)
    if plan.skills:
        shutil.copytree(plan.skills, home.extension / "skills", symlinks=True)
