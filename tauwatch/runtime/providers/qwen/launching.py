"""Builds Qwen Code's command line: the user's arguments, and what tauwatch adds without displacing any."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.approval_mode import CHOOSE_MODE, with_one_mode
from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.qwen import mentions, settings
from tauwatch.runtime.providers.qwen.forking import fork_arguments

# A word on its own is a prompt to answer without the interface, so each switch is followed by an option.
_GRAMMAR = Grammar(switches=())
_CHOOSE_CONVERSATION = ("--resume", "-r", "--continue", "-c", "--session-id")
_FIRST_ONLY = (*_CHOOSE_CONVERSATION, "--fork-session", "--worktree")
_CHOOSE_MODEL = ("--model", "-m")
_INSTRUCTIONS = "--append-system-prompt"
_WITHOUT_SETTINGS = ("--bare", "--safe-mode")
_UNLESS_SET = {
    "QWEN_CODE_LEGACY_MCP_BLOCKING": "1",  # or a first prompt could come before tauwatch's tools
    "QWEN_CODE_FORCE_SYNCHRONIZED_OUTPUT": "1",  # so that its screen is never read half drawn
}


def _users_arguments(plan: LaunchPlan) -> list[str]:
    words = _GRAMMAR.without(plan.args, _INSTRUCTIONS, *(() if plan.is_first else _FIRST_ONLY))
    if not (plan.is_first or plan.has_new_args):
        words = _GRAMMAR.without(words, "-i", "--prompt-interactive")
    if plan.model and (plan.has_switched_model or not _GRAMMAR.values(words, *_CHOOSE_MODEL)):
        words = [f"--model={plan.model}", *_GRAMMAR.without(words, *_CHOOSE_MODEL)]
    return with_one_mode(_GRAMMAR, words, plan.mode)


def _additions(plan: LaunchPlan, for_run: bool) -> list[str]:
    """Write the settings that a launch needs, and return the arguments that go with them."""
    directories = (*plan.add_dirs, str(plan.long_messages))
    if split := next((each for each in directories if "," in each), None):
        raise Failure("bad_input", f"Qwen Code would split {split} at its comma.", "Rename it.")
    settings.write(plan, for_run)
    for option in set(_WITHOUT_SETTINGS).intersection(plan.args):
        plan.missing.append(f"With {option}, Qwen Code has none of tauwatch's hooks, tools and skills.")
    instructions = (plan.instructions, mentions.NOTE, *_GRAMMAR.values(plan.args, _INSTRUCTIONS))
    return [
        *(f"--include-directories={directory}" for directory in directories),
        f"{_INSTRUCTIONS}=" + "\n\n".join(filter(None, instructions)),
    ]


def variables(plan: LaunchPlan) -> dict[str, str]:
    added = {name: value for name, value in _UNLESS_SET.items() if name not in plan.environment}
    if settings.IN_ITS_SHELL in plan.environment:  # another Qwen Code has spawned it
        added[settings.IN_ITS_SHELL] = ""
    return added | settings.variables(plan)


async def _conversation(plan: LaunchPlan, others: list[str]) -> list[str]:
    if _GRAMMAR.values(others, *_CHOOSE_CONVERSATION):
        return []
    if plan.forks:
        return await asyncio.to_thread(fork_arguments, plan)
    return [f"--resume={plan.conversation_id}"] if plan.conversation_id else []


async def interactive(plan: LaunchPlan) -> list[str]:
    others = _users_arguments(plan)
    return [*_additions(plan, for_run=False), *await _conversation(plan, others), *others]


def headless(plan: LaunchPlan) -> list[str]:
    others = _users_arguments(plan)
    mode = [] if _GRAMMAR.values(others, *CHOOSE_MODE) else ["--approval-mode=auto-edit"]
    return ["--acp", *mode, *_additions(plan, for_run=True), *others]
