"""The extension that gives Gemini CLI our hooks, tools and instructions."""

import json
import shlex
from pathlib import Path
from typing import Any

from tauwatch import __version__
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
)
from tauwatch.runtime.providers.base import Plan
from tauwatch.runtime.providers.gemini.home import EXTENSION, Home

_EVENTS = ("BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent")
_ESCAPE_NOTE = r"In a message, `\@` stands for a plain `@`: drop that backslash when you use the text."


def start_mark(home: Home) -> Path:
    """A file that is not empty between Gemini's start and its exit, for a session that adopts it."""
    return home.root / "started"


def _hooks(home: Home, variables: dict[str, str]) -> dict[str, Any]:
    def hook(first: str = "", **selection: str) -> list[dict[str, Any]]:
        # A Gemini that the agent runs as a shell command loads this extension too.
        command = f'[ "$GEMINI_CLI_IN_SHELL" = 1 ] && exit; {first}{HOOK_COMMAND}'
        handler = {"name": EXTENSION, "type": "command", "command": command, "env": variables}
        return [{**selection, "hooks": [{**handler, "timeout": HOOK_TIMEOUT * 1000}]}]

    started = shlex.quote(str(start_mark(home)))
    return {
        **{event: hook() for event in _EVENTS},
        "SessionStart": hook(f"echo yes >{started}; "),
        "SessionEnd": hook(f": >{started}; ", matcher="exit"),
        "PreCompress": hook(matcher="manual"),
    }


def write_extension(home: Home, plan: Plan) -> None:
    # Spelled out, because Gemini withholds variables with TOKEN in their name.
    variables = {name: plan.environment[name] for name in (*MCP_VARIABLES, "TAUWATCH_LAUNCH")}
    server = {"command": MCP_COMMAND[0], "args": MCP_COMMAND[1:], "env": variables}
    servers = {"tauwatch": {**server, "timeout": MCP_TIMEOUT * 1000}}
    files = {
        "gemini-extension.json": json.dumps(
            {"name": EXTENSION, "version": __version__, "mcpServers": servers}
        ),
        "hooks/hooks.json": json.dumps({"hooks": _hooks(home, variables)}),
        "GEMINI.md": f"{plan.instructions}\n{_ESCAPE_NOTE}\n",
    }
    (home.extension / "hooks").mkdir(exist_ok=True)
    for name, text in files.items():
        (home.extension / name).write_text(text, "utf-8")
