"""Builds Copilot CLI's command line: the user's arguments, and what tauwatch adds without displacing any."""

import asyncio

from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.assistant import RUN_TOOLS, UNASKED_TOOLS
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.copilot import plugin
from tauwatch.runtime.providers.copilot.files import TRANSCRIPT, conversations_folder, save_resumed
from tauwatch.runtime.providers.copilot.forking import fork
from tauwatch.runtime.providers.copilot.modes import Mode
from tauwatch.runtime.providers.copilot.rights import EVERYTHING, rights_held, save_rights
from tauwatch.runtime.providers.launch_choices import LaunchChoices

# It takes no word on its own, so a switch that is not named here is followed by an option.
_GRAMMAR = Grammar(switches=())
_CHOOSE_CONVERSATION = ("--resume", "-r", "--continue", "--session-id", "--connect")
_FIRST_ONLY = (*_CHOOSE_CONVERSATION, "--name", "-n", "--worktree", "-w")
_CHOOSE_EXECUTION = ("--mode", "--plan", "--autopilot")
_ALLOW_EVERYTHING = ("--yolo", "--allow-all")
_ALLOW_ALL = (*_ALLOW_EVERYTHING, *EVERYTHING)
_INSTRUCTIONS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"


def _with_mode(words: list[str], mode: Mode) -> list[str]:
    if mode.execution:
        words = [f"--mode={mode.execution}", *_GRAMMAR.without(words, *_CHOOSE_EXECUTION)]
    if mode.permissions:
        words = [*mode.permission_arguments, *_GRAMMAR.without(words, *_ALLOW_ALL, "--assisted-approval")]
    return words


def _users_arguments(plan: LaunchPlan) -> list[str]:
    words = _GRAMMAR.without(plan.args, *(() if plan.is_first else _FIRST_ONLY))
    if not (plan.is_first or plan.has_new_args):
        words = _GRAMMAR.without(words, "-i", "--interactive", "--fleet")
    if plan.has_moved or plan.forks:
        words = _GRAMMAR.without(words, "-C")
    if plan.model and (plan.has_switched_model or not _GRAMMAR.values(words, "--model")):
        words = [f"--model={plan.model}", *_GRAMMAR.without(words, "--model")]
    return _with_mode(words, Mode.named(plan.mode))


def _additions(plan: LaunchPlan, for_run: bool) -> list[str]:
    """Write the files that a launch needs, and return the arguments that name them."""
    plugin.write_instructions(plan)
    if "--no-custom-instructions" in plan.args:
        plan.missing.append("With --no-custom-instructions, Copilot CLI has none of tauwatch's instructions.")
    elif "," in str(plan.folder):
        plan.missing.append(f"Copilot CLI has no instructions, since it splits {plan.folder} at its comma.")
    return [
        f"--plugin-dir={plugin.write_plugin(plan, for_run)}",
        f"--additional-mcp-config=@{plugin.write_server(plan, for_run)}",
        *(f"--allow-tool=tauwatch({tool})" for tool in (RUN_TOOLS if for_run else UNASKED_TOOLS)),
        *(f"--add-dir={directory}" for directory in (*plan.add_dirs, plan.long_messages)),
    ]


def variables(plan: LaunchPlan) -> dict[str, str]:
    folders = (plan.environment.get(_INSTRUCTIONS), str(plugin.instructions_folder(plan)))
    added = {
        _INSTRUCTIONS: ",".join(filter(None, folders)),
        "COPILOT_PROMPT_FRAME": "0",  # its other frame depends on the terminal, and has no prompt sign
    }
    if plan.conversation_id or plan.forks:
        added["COPILOT_DISABLE_RESUME_AUTO_CD"] = "1"  # a fork would go back to the first one's directory
    if Mode.named(plan.mode).permissions:
        added["COPILOT_ALLOW_ALL"] = "false"
    return added


def _reining_in(plan: LaunchPlan, words: list[str]) -> list[str]:
    """The arguments that take back the right to do anything, which a conversation or a wrapper would give.

    It has no option for that, so it is given a command as its first prompt.
    """
    permissions = Mode.named(plan.mode).permissions
    rights = frozenset(each for each in EVERYTHING if _GRAMMAR.values(words, each))
    if _GRAMMAR.values(words, *_ALLOW_EVERYTHING, "--assisted-approval"):
        rights = EVERYTHING
    has_lost_rights = False
    if conversation := plan.forks or plan.conversation_id:
        transcript = conversations_folder(plan.environment) / conversation / TRANSCRIPT
        has_lost_rights = not rights_held(plan.folder, transcript) <= rights
    if not plan.forks:  # which is made anew at each launch until it has had a prompt
        save_rights(plan.folder, rights)
    if not (has_lost_rights or permissions == "manual"):
        return []
    if _GRAMMAR.values(words, "-i", "--interactive"):
        plan.missing.append("Copilot CLI may still allow everything. Type /allow-all off to end that.")
        return []
    return ["--interactive=/allow-all off"]


async def interactive(program: str, plan: LaunchPlan) -> list[str]:
    others = _users_arguments(plan)
    others += await asyncio.to_thread(_reining_in, plan, others)
    LaunchChoices(mode=plan.mode).save(plan.folder)
    conversation = None
    if not _GRAMMAR.values(others, *_CHOOSE_CONVERSATION):
        conversation = await fork(program, plan) if plan.forks else plan.conversation_id
    save_resumed(plan.folder, conversation)
    return [
        *_additions(plan, for_run=False),
        *([f"--resume={conversation}"] if conversation else []),
        *others,
    ]


def headless(plan: LaunchPlan) -> list[str]:
    return ["--acp", "--allow-tool=write", *_additions(plan, for_run=True), *_users_arguments(plan)]
