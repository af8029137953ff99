"""Builds pi's command line, and the file from which tauwatch's extension reads what to add."""

import json
import shutil
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    MCP_COMMAND,
    MCP_TIMEOUT,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
)
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.pi.dialog import ANSWERS, TOOL_PREFIX

MODE_OPTION = "--tauwatch-mode"  # the extension's
MODES = ("ask", "edit", "all")
GRAMMAR = Grammar(
    switches={
        *("-c", "--continue", "-r", "--resume", "--no-session", "-a", "--approve", "-na", "--no-approve"),
        *("-nt", "--no-tools", "-nbt", "--no-builtin-tools", "-ne", "--no-extensions", "--no-mcp"),
        *("-ns", "--no-skills", "-np", "--no-prompt-templates", "--no-themes", "-nc", "--no-context-files"),
        *("--verbose", "--offline"),
    }
)
# tauwatch chooses the later conversations.
_FIRST_ONLY = ("-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork")
_EXTENSION = Path(__file__).with_name("extension") / "tauwatch.js"  # pi lists it by this name


def _users_arguments(plan: LaunchPlan) -> list[str]:
    for mode in GRAMMAR.values(plan.args, MODE_OPTION):
        if mode not in MODES:
            raise Failure("bad_input", f"pi has no mode {mode[:80]!r}.", f"Use {', '.join(MODES)}.")
    words = GRAMMAR.without(plan.args, *(() if plan.is_first else _FIRST_ONLY))
    if not (plan.is_first or plan.has_new_args):
        words = GRAMMAR.without(words, None)
    return GRAMMAR.without(words, "--model", "--provider") if plan.has_switched_model else words


def _has_mcp(plan: LaunchPlan) -> bool:
    options = {each.option for each in GRAMMAR.read(plan.args)}
    is_named = "builtin:mcp" in GRAMMAR.values(plan.args, "-e", "--extension")
    return "--no-mcp" not in options and (is_named or options.isdisjoint(("-ne", "--no-extensions")))


def arguments(plan: LaunchPlan) -> list[str]:
    """The command line. pi takes no `--option=value`, and of two values for one option, the last."""
    if not _has_mcp(plan):
        plan.missing.append("pi's arguments turn MCP off, so it has none of tauwatch's tools.")
    return [
        *("--extension", str(_EXTENSION)),
        *(("--skill", str(plan.skills)) if plan.skills else ()),
        *(("--model", plan.model) if plan.model else ()),
        *(("--session", plan.conversation_id) if plan.conversation_id else ()),
        *(("--fork", plan.forks) if plan.forks else ()),
        *_users_arguments(plan),
    ]


def variables(plan: LaunchPlan, for_run: bool = False) -> dict[str, str]:
    """Write the extension's file, and return the variable that names it."""
    INSTALLATION.check(afresh=True)  # the extension is a file of this release
    answers = plan.folder / ANSWERS
    shutil.rmtree(answers, ignore_errors=True)
    answers.mkdir()
    command, *args = RUN_MCP_COMMAND if for_run else MCP_COMMAND
    server = {"command": command, "args": args, "exposure": "direct", "timeout": MCP_TIMEOUT}
    further = f"\n\nYou may also work in: {', '.join(plan.add_dirs)}" if plan.add_dirs else ""
    launch = {
        "isRun": for_run,
        "hook": HOOK_COMMAND,
        "answers": str(answers),
        "instructions": plan.instructions + further,
        "mcp": server if _has_mcp(plan) else None,
        "unaskedTools": [TOOL_PREFIX + name for name in (RUN_TOOLS if for_run else UNASKED_TOOLS)],
        "directories": plan.add_dirs,
    }
    path = plan.folder / "pi-launch.json"
    path.write_text(json.dumps(launch))
    return {"TAUWATCH_PI": str(path)}
