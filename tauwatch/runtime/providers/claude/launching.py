"""Builds Claude Code's command line: the user's arguments, and what tauwatch adds without displacing any."""

import json
import os
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers import wrappers
from tauwatch.runtime.providers.arguments import Grammar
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
from tauwatch.runtime.providers.claude.files import Files
from tauwatch.runtime.providers.claude.headless import FLAGS
from tauwatch.runtime.providers.claude.status_line import status_line
from tauwatch.runtime.providers.hook_payload import EVENTS

_BYPASS = "--dangerously-skip-permissions"
_MAY_BYPASS = "--allow-dangerously-skip-permissions"
_GRAMMAR = Grammar(
    switches={
        *(
            _BYPASS,
            _MAY_BYPASS,
            "--allow-account-switch",
            "--ax-screen-reader",
            "--bare",
            "--brief",
            "--chrome",
        ),
        *("--no-chrome", "-c", "--continue", "--disable-slash-commands", "--fork-session", "--ide", "--tmux"),
        *("--exclude-dynamic-system-prompt-sections", "--restricted", "--safe-mode", "--strict-mcp-config"),
        *("--verbose", "--no-session-persistence"),
    },
    lists={
        *("--add-dir", "--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools"),
        *("--betas", "--file", "--mcp-config", "--tools"),
    },
)
# These chose the first conversation and its place. tauwatch chooses the later ones.
_FIRST_ONLY = (
    *("--resume", "-r", "--session-id", "--continue", "-c", "--fork-session", "--from-pr", "--teleport"),
    *("--worktree", "-w", "--tmux", "--name", "-n"),
)
_MERGED = ("--settings", "--append-system-prompt", "--append-system-prompt-file")
_EVENTS = (*EVENTS, "PostModelSwitch")
_HOOKS = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": HOOK_TIMEOUT}]}
_POLICY = "Your organisation's policy for Claude Code"


def _users_arguments(plan: LaunchPlan) -> list[str]:
    words = _GRAMMAR.without(plan.args, *_MERGED, *(() if plan.is_first else _FIRST_ONLY))
    if not (plan.is_first or plan.has_new_args):
        words = _GRAMMAR.without(words, None, "--file")
    if plan.has_switched_model:
        words = _GRAMMAR.without(words, "--model")
    if plan.mode:
        may_bypass = _BYPASS in words or "bypassPermissions" in _GRAMMAR.values(words, "--permission-mode")
        if plan.mode != "bypassPermissions" or may_bypass or _MAY_BYPASS in words:
            rest = _GRAMMAR.without(words, _BYPASS, "--permission-mode")
            return [f"--permission-mode={plan.mode}", *[_MAY_BYPASS] * may_bypass, *rest]
    return words


def _last(words: list[str], option: str) -> str:
    """An option's value. Of several, only the last counts."""
    values = _GRAMMAR.values(words, option)
    if values and not values[-1] and option != "--append-system-prompt":
        raise Failure("bad_usage", f"Claude Code's {option} needs a value.")
    return values[-1] if values else ""


def _read_settings(given: str, cwd: str) -> dict[str, Any]:
    try:
        if not given.lstrip().startswith("{"):
            with open(os.path.join(cwd, given), encoding="utf-8-sig") as file:
                return dict(json.load(file))
        return dict(json.loads(given))
    except (OSError, ValueError, TypeError) as error:
        raise Failure("bad_input", f"Cannot read Claude Code's --settings: {error}.") from None


def _servers(command: tuple[str, ...]) -> str:
    server = {"command": command[0], "args": command[1:], "timeout": MCP_TIMEOUT * 1000}
    return "--mcp-config=" + json.dumps({"mcpServers": {"tauwatch": server}})


def _instructions(plan: LaunchPlan, added: list[str]) -> str:
    given = [*added, *plan.args]
    file = _last(given, "--append-system-prompt-file")
    theirs = Path(plan.cwd, file).read_text("utf-8-sig") if file else _last(given, "--append-system-prompt")
    text = f"{plan.instructions}\n\n{theirs}".strip()
    if _GRAMMAR.values(added, "--append-system-prompt"):  # it refuses both forms together
        return f"--append-system-prompt={text}"
    (path := plan.folder / "instructions.md").write_text(text, "utf-8")
    return f"--append-system-prompt-file={path}"


def _plugin(folder: Path, name: str, **parts: object) -> str:
    (manifest := folder / ".claude-plugin").mkdir(parents=True, exist_ok=True)
    (manifest / "plugin.json").write_text(json.dumps({"name": name, **parts}))
    return f"--plugin-dir={folder}"


def _allowed(plan: LaunchPlan) -> list[str]:
    folders = filter(None, (plan.long_messages, plan.skills))
    return [*(f"Read(/{each}/**)" for each in folders), *(f"mcp__tauwatch__{tool}" for tool in UNASKED_TOOLS)]


def _settings(plan: LaunchPlan, given: str, added: list[str]) -> list[str]:
    """The arguments for one file that holds the user's settings and ours."""
    settings = _read_settings(given, plan.cwd) if given else {}
    # Its agent view moves conversations into one shared daemon, where all would pass for the first agent.
    settings["disableAgentView"] = True
    for event in _EVENTS:
        settings.setdefault("hooks", {}).setdefault(event, []).append(_HOOKS)
    settings.setdefault("permissions", {}).setdefault("allow", []).extend(_allowed(plan))
    if _BYPASS in added and plan.mode not in (None, "bypassPermissions"):
        # That flag outranks --permission-mode, and a wrapper's cannot be left out.
        settings["permissions"]["disableBypassPermissionsMode"] = "disable"
        plan.missing.append(
            "It stays in the permission mode that you switched it to, so it cannot bypass permissions as "
            "the `claude` on your PATH asks. Setting its `args` again undoes that."
        )
    settings["statusLine"] = status_line(settings, plan)
    (path := plan.folder / "settings.json").write_text(json.dumps(settings))
    return ["--settings", str(path)]


def _without_settings(plan: LaunchPlan, given: str, may_sideload: bool) -> list[str]:
    """The arguments that serve in place of our settings, when a wrapper's cannot be told.

    Ours could take the place of settings that it passes, with their permission rules.
    """
    plan.missing.append("What the `claude` on your PATH passes on cannot be told, so there are no gauges.")
    hooks = {event: [_HOOKS] for event in _EVENTS}
    return [
        *([_plugin(plan.folder / "hooks", "tauwatch", hooks=hooks)] if may_sideload else ()),
        *(f"--allowedTools={each}" for each in _allowed(plan)),
        *([f"--settings={given}"] if given else ()),
    ]


async def interactive(program: str, plan: LaunchPlan) -> list[str]:
    files = Files(plan.environment, plan.cwd)
    added = await wrappers.added_arguments(program, plan, "mcp", "serve")
    settings = _last([*(added or ()), *plan.args], "--settings")
    may_sideload = not files.forbids_sideloading
    has_tools = may_sideload and not files.has_managed_servers
    if not has_tools:
        plan.missing.append(f"{_POLICY} keeps out tauwatch's MCP tools. It can still run `tauwatch`.")
    if plan.skills and not may_sideload:
        plan.missing.append(f"{_POLICY} keeps out plugins, and so the library's skills.")
    return [
        *(f"--add-dir={directory}" for directory in plan.add_dirs),
        *([_servers(MCP_COMMAND)] if has_tools else ()),
        _instructions(plan, added or []),
        *([_plugin(plan.skills.parent, "library")] if plan.skills and may_sideload else ()),
        *(
            _without_settings(plan, settings, may_sideload)
            if added is None
            else _settings(plan, settings, added)
        ),
        *(("--model", plan.model) if plan.model else ()),
        *(("--resume", plan.conversation_id) if plan.conversation_id else ()),
        *(("--resume", plan.forks, "--fork-session") if plan.forks else ()),
        *_users_arguments(plan),
    ]


async def headless(program: str, plan: LaunchPlan) -> list[str]:
    files = Files(plan.environment, plan.cwd)
    if files.forbids_sideloading or files.has_managed_servers:
        raise Failure(
            "failed", f"{_POLICY} keeps out the MCP tools that a run needs.", "Use another provider."
        )
    added = await wrappers.added_arguments(program, plan, "mcp", "serve")
    settings = _last(list(plan.args), "--settings")
    return [
        *FLAGS,
        _servers(RUN_MCP_COMMAND),
        _instructions(plan, added or []),
        *(f"--allowedTools=mcp__tauwatch__{tool}" for tool in RUN_TOOLS),
        *([f"--settings={settings}"] if settings else ()),
        *([f"--model={plan.model}"] if plan.model else ()),
        *_users_arguments(plan),
    ]
