"""Builds Gemini CLI's command line: the user's arguments, and what tauwatch adds without displacing any."""

import contextlib
import json
import re
import sys
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.approval_mode import CHOOSE_MODE, with_one_mode
from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.assistant import RUN_TOOLS, UNASKED_TOOLS
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.gemini.archive import GeminiArchive
from tauwatch.runtime.providers.gemini.extension import write_extension
from tauwatch.runtime.providers.gemini.home import EXTENSION, Home

_SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")
_GRAMMAR = Grammar(
    switches={
        "-d",
        "--debug",
        "--skip-trust",
        "-s",
        "--sandbox",
        "-y",
        "--yolo",
        "--screen-reader",
        "--raw-output",
    }
)
_CHOOSE_CONVERSATION = ("--resume", "-r", "--session-id", "--session-file")
_FIRST_ONLY = (*_CHOOSE_CONVERSATION, "--worktree", "-w")  # tauwatch chooses the later ones, and their place
# The lowest priority, so that any rule of the user's comes first.
_POLICY = f"""\
[[rule]]
toolName = {json.dumps([f"mcp_tauwatch_{tool}" for tool in (*UNASKED_TOOLS, *RUN_TOOLS)])}
decision = "allow"
priority = 0
"""


def _users_arguments(plan: LaunchPlan) -> list[str]:
    words = _GRAMMAR.without(
        plan.args, "--policy", "--extensions", "-e", *(() if plan.is_first else _FIRST_ONLY)
    )
    if not (plan.is_first or plan.has_new_args):
        words = _GRAMMAR.without(words, None, "-i", "--prompt-interactive")
    if plan.has_switched_model:
        words = _GRAMMAR.without(words, "--model", "-m")
    return with_one_mode(_GRAMMAR, words, plan.mode)


def _conversation(plan: LaunchPlan, home: Home, others: list[str]) -> list[str]:
    """The arguments that resume a conversation.

    A new one gets no id: it restarts itself with the same arguments, and would refuse that as taken.
    """
    home.session_mark.unlink(missing_ok=True)
    if _GRAMMAR.values(others, *_CHOOSE_CONVERSATION):
        return []
    if plan.forks:
        stored = [each for each in GeminiArchive(plan.environment).conversations() if each.id == plan.forks]
        if not stored:
            raise Failure("not_found", f"Gemini CLI no longer has the conversation {plan.forks}.")
        home.session_mark.touch()
        return ["--session-file", max(stored, key=lambda each: each.updated_at).path]
    home.session_mark.write_text(plan.conversation_id or "")
    return ["--resume", plan.conversation_id] if plan.conversation_id else []


def _settings_name_policies(home: Home, plan: LaunchPlan) -> bool:
    system = Path(plan.environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json")
    defaults = (
        plan.environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.parent / "system-defaults.json"
    )
    for path in (system, defaults, home.config / "settings.json", ".gemini/settings.json"):
        with contextlib.suppress(OSError):
            if re.search(rb'"policyPaths"\s*:(?!\s*\[\s*\])', Path(plan.cwd, path).read_bytes()):
                return True
    return False


def _policies(given: list[str], home: Home, plan: LaunchPlan) -> list[str]:
    """The paths for --policy.

    --policy replaces the user's policies, so it must name them too, or be left out.
    """
    ours = home.root / "policy.toml"
    ours.write_text(_POLICY)
    if given:
        return [*given, str(ours)]
    return [] if _settings_name_policies(home, plan) else [str(home.config / "policies"), str(ours)]


def _arguments(plan: LaunchPlan, for_run: bool) -> list[str]:
    """Write the home and the extension that a launch needs, and return its arguments."""
    others = _users_arguments(plan)
    given = _GRAMMAR.values(plan.args, "--extensions", "-e")
    directories = (*plan.add_dirs, str(plan.long_messages))
    if split := next((each for each in directories if "," in each), None):
        raise Failure("bad_input", f"Gemini CLI would split {split} at its comma.", "Rename it.")
    home = Home(plan.folder)
    try:
        home.build(plan.environment, plan.cwd, trusted=plan.long_messages)
        write_extension(home, plan, for_run)
    except (OSError, ValueError) as error:
        raise Failure("failed", f"Cannot use Gemini CLI's own files: {error}.") from None
    extensions = [*(name for name in given if name != "none"), EXTENSION]
    return [
        *(f"--include-directories={directory}" for directory in directories),
        *(f"--policy={path}" for path in _policies(_GRAMMAR.values(plan.args, "--policy"), home, plan)),
        *(f"--extensions={name}" for name in extensions if given),
        *(("--model", plan.model) if plan.model else ()),
        *(() if for_run else _conversation(plan, home, others)),
        *others,
    ]


def interactive(plan: LaunchPlan) -> list[str]:
    return _arguments(plan, for_run=False)


def headless(plan: LaunchPlan) -> list[str]:
    chooses_mode = any(word.startswith(CHOOSE_MODE) for word in plan.args)
    mode = [] if chooses_mode else ["--approval-mode=auto_edit"]
    return ["--acp", *mode, *_arguments(plan, for_run=True)]
