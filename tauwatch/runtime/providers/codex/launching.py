"""Builds Codex's command line: the user's arguments, and what tauwatch adds without displacing any."""

import asyncio
import contextlib
import json
import tomllib
from typing import Any

import tomlkit

from tauwatch import __version__
from tauwatch.common.errors import Failure
from tauwatch.runtime.providers import wrappers
from tauwatch.runtime.providers.arguments import Argument, Grammar
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
)
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.codex.files import find_transcript, given_since, save_keymap
from tauwatch.runtime.providers.codex.modes import flags_for, mode_of
from tauwatch.runtime.providers.codex.transcript import last_settings
from tauwatch.runtime.providers.hook_payload import EVENTS
from tauwatch.runtime.providers.launch_choices import LaunchChoices

# What a SessionStart hook prints is added to the user's own instructions. A setting would replace them.
_INSTRUCT = 'printf %s "$TAUWATCH_INSTRUCTIONS"'
_ANSWER_WITHIN = 30
_CONFIG = ("-c", "--config")
_BYPASS = ("--dangerously-bypass-approvals-and-sandbox", "--yolo")
_WIDE = ("--approve-for-me", *_BYPASS, "--full-auto")
_PERMISSIONS = ("-s", "--sandbox", "-a", "--ask-for-approval", *_WIDE)
_PROFILE = ("-p", "--profile")
_PERMISSION_KEYS = ("sandbox_mode", "approval_policy", "approvals_reviewer")
GRAMMAR = Grammar(
    switches={
        *_WIDE,
        *("--strict-config", "--oss", "--dangerously-bypass-hook-trust", "--worktree", "--search"),
        *("--no-alt-screen", "--no-daemon", "--last", "--all"),
    },
    lists={"-i", "--image"},
)


def _server(command: tuple[str, ...], unasked: tuple[str, ...]) -> tuple[str, str]:
    approvals = ",".join(f'{tool}={{approval_mode="approve"}}' for tool in unasked)
    return "-c", (
        f"mcp_servers.tauwatch={{command={json.dumps(command[0], ensure_ascii=False)},"
        f"args={json.dumps(command[1:])},"
        f"env_vars={json.dumps(MCP_VARIABLES)},tool_timeout_sec={MCP_TIMEOUT},tools={{{approvals}}}}}"
    )


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}={_inline(each)}" for key, each in value.items()) + "}"
    return (
        f"[{','.join(map(_inline, value))}]" if isinstance(value, list) else tomlkit.item(value).as_string()
    )


def _sets_hooks(override: str) -> bool:
    return override.partition("=")[0].strip().partition(".")[0] == "hooks"


def _hooks(overrides: list[str]) -> dict[str, Any]:
    """The user's hooks, in their places, and then ours.

    A later -c replaces an earlier one, so ours must carry theirs too.
    """
    hooks: dict[str, Any] = {}
    for override in filter(_sets_hooks, overrides):
        try:
            for name, value in tomllib.loads(override)["hooks"].items():
                hooks[name] = hooks.get(name, {}) | value if name == "state" else value
        except (tomllib.TOMLDecodeError, AttributeError, TypeError) as error:
            raise Failure("bad_input", f"Cannot read Codex's -c {override[:60]}: {error}.") from None
    for event in EVENTS:
        ours = [{"type": "command", "command": HOOK_COMMAND, "timeout": HOOK_TIMEOUT}]
        if event == "SessionStart":  # its usual limit would cut the middle out of long instructions
            ours.append(ours[0] | {"command": _INSTRUCT, "additionalContextLimit": 0})
        hooks[event] = [*hooks.get(event, ()), {"hooks": ours}]
    return hooks


def _flags(hooks: dict[str, Any]) -> list[str]:
    return [word for name, value in hooks.items() for word in ("-c", f"hooks.{name}={_inline(value)}")]


async def _ask(
    program: str, plan: LaunchPlan, flags: list[str], questions: dict[str, object]
) -> dict[str, Any]:
    """The result of each method of its app server; none of one that it does not have."""
    greeting = {"clientInfo": {"name": "tauwatch", "version": __version__}}
    requests = [{"id": "initialize", "method": "initialize", "params": greeting}, {"method": "initialized"}]
    requests += [{"id": method, "method": method, "params": given} for method, given in questions.items()]
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        *(program, *flags, "app-server"),
        stdin=pipe, stdout=pipe, stderr=pipe, cwd=plan.cwd, env=plan.environment, limit=2**24,
    )  # fmt: skip
    assert server.stdin and server.stdout and server.stderr
    complaints = asyncio.create_task(server.stderr.read())
    results: dict[str, Any] = {}
    try:
        async with asyncio.timeout(_ANSWER_WITHIN):
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            async for line in server.stdout:
                with contextlib.suppress(ValueError, AttributeError):  # a wrapper may print things too
                    if (answer := json.loads(line)).get("id") in questions:
                        results[answer["id"]] = answer.get("result") or {}
                if len(results) == len(questions):
                    return results
            cause = (await complaints).decode(errors="replace").strip()[-400:] or "it ended without an answer"
    except TimeoutError:
        cause = "it gave no answer"
    finally:
        server.stdin.close()
        complaints.cancel()
        with contextlib.suppress(ProcessLookupError):
            server.terminate()
    raise Failure(
        "failed", f"Codex could not list its hooks: {cause}.", "Check that `codex` starts, and is current."
    )


async def _trusted_hooks(
    program: str, plan: LaunchPlan, added: list[str]
) -> tuple[list[str], dict[str, Any]]:
    """The flags for the hooks, and Codex's settings.

    Codex is asked what it calls our hooks, so that this launch can trust these and no others.
    """
    own = GRAMMAR.values(plan.args, *_CONFIG)
    hooks = _hooks([*GRAMMAR.values(added, *_CONFIG), *own])
    others = [word for each in own if not _sets_hooks(each) for word in ("-c", each)]
    questions = {"hooks/list": {"cwds": [plan.cwd]}, "config/read": {"cwd": plan.cwd}}
    results = await _ask(program, plan, [*others, *_flags(hooks)], dict(questions))
    config = results["config/read"].get("config", {})
    save_keymap(plan.folder, (config.get("tui") or {}).get("keymap"))
    trust = {
        hook["key"]: {"trusted_hash": hook["currentHash"]}
        for folder in results["hooks/list"].get("data", ())
        for hook in folder["hooks"]
        if hook.get("command") in (HOOK_COMMAND, _INSTRUCT)
    }
    if not trust:
        plan.missing.append("Codex takes no hooks from tauwatch, so it has none of your instructions either.")
    return _flags(hooks | {"state": hooks.get("state", {}) | trust}), config


def _is_permission(argument: Argument) -> bool:
    key = argument.value.partition("=")[0].strip()
    return argument.option in _PERMISSIONS or (argument.option in _CONFIG and key in _PERMISSION_KEYS)


def _reset_permissions(settings: dict[str, Any], config: dict[str, Any], given: list[str]) -> list[str]:
    """The flags that set a conversation's permissions back to the usual ones.

    It would keep the rights of arguments that it no longer has.
    """
    if GRAMMAR.values(given, *_WIDE, *_PROFILE):
        return []
    usual = {"approvals_reviewer": "user"}
    if settings.get("approval_policy") == "never":
        usual["approval_policy"] = "on-request"
    if config.get("sandbox_mode") or settings.get("permission_profile") == {"type": "disabled"}:
        usual["sandbox_mode"] = "workspace-write"
    return [word for key in usual for word in ("-c", f"{key}={_inline(config.get(key) or usual[key])}")]


def _thread_settings(plan: LaunchPlan) -> tuple[dict[str, Any], float]:
    """The settings of the conversation that it resumes, and when they were applied."""
    path = find_transcript(plan.environment, plan.conversation_id) if plan.conversation_id else None
    return last_settings(path or "")


def _in_mode(mode: str | None, words: list[str]) -> list[str]:
    if mode is None:
        return words
    others = [word for each in GRAMMAR.read(words) if not _is_permission(each) for word in each.words]
    return [*flags_for(mode), *others]


def _permissions(plan: LaunchPlan, words: list[str], added: list[str], config: dict[str, Any]) -> list[str]:
    """The user's arguments, with the right permissions among them.

    It resumes with the permissions that a person last chose, unless its arguments name others.
    """
    given = [word for each in GRAMMAR.read([*added, *words]) if _is_permission(each) for word in each.words]
    since = given_since(plan.folder, given)
    settings, chosen_at = _thread_settings(plan)
    # A mode that flags have set, as at an earlier resume, has no profile in the conversation.
    if not plan.conversation_id or (plan.mode and not settings.get("active_permission_profile")):
        return _in_mode(plan.mode, words)
    if chosen_at < since:
        return [*_reset_permissions(settings, config, [*added, *words]), *words]
    if not given or plan.has_new_args:
        return words
    return _in_mode(mode_of(settings), words)


def _users_arguments(plan: LaunchPlan) -> tuple[list[str], list[str]]:
    """The subcommand that chooses a conversation, and the rest."""
    subcommand = []
    words = list(plan.args)
    if words[:1] in (["resume"], ["fork"]):
        # They chose the first conversation; tauwatch chooses the later ones.
        length = 2 if words[1:] and (words[1] == "--last" or words[1][:1] != "-") else 1
        subcommand = words[:length] if plan.is_first else []
        words = words[length:]
    if plan.conversation_id:
        subcommand = ["resume", plan.conversation_id]
    elif plan.forks:
        subcommand = [
            "fork",
            plan.forks,
            "-c",
            'tui.resume_cwd="current"',
        ]  # or it asks, in another directory
    if not plan.is_first:
        words = GRAMMAR.without(
            words, "--worktree", "--last", "--all", *(("-C", "--cd") if plan.has_moved or plan.forks else ())
        )
    if not (plan.is_first or plan.has_new_args):
        words = GRAMMAR.without(words, None, "-i", "--image")
    if plan.has_switched_model:
        words = GRAMMAR.without(words, "--model", "-m")
    kept = (each for each in GRAMMAR.read(words) if not (each.option in _CONFIG and _sets_hooks(each.value)))
    return subcommand, [word for each in kept for word in each.words]


def _model(plan: LaunchPlan, given: list[str]) -> list[str]:
    """The flag for the model, unless one is named already: it refuses to start if a model is named twice."""
    named = GRAMMAR.values(given, "--model", "-m")
    if plan.model and named and named[-1] != plan.model:
        plan.missing.append(
            f"Its arguments, or the `codex` on your PATH, name the model {named[-1]}, "
            f"so it does not run on {plan.model}."
        )
    return ["--model", plan.model] if plan.model and not named else []


def _effort(plan: LaunchPlan) -> list[str]:
    """The effort that was chosen with a switched model. --model alone would reset it."""
    effort = _thread_settings(plan)[0].get("reasoning_effort") if plan.has_switched_model else None
    return ["-c", f"model_reasoning_effort={json.dumps(effort)}"] if effort else []


def _choices(given: list[str], config: dict[str, Any]) -> LaunchChoices:
    """The model and the sandbox with which a new conversation begins."""
    configured = None if GRAMMAR.values(given, *_PROFILE, "--oss") else config.get("model")
    models = [configured, *GRAMMAR.values(given, "--model", "-m")]
    sandboxes = [config.get("sandbox_mode") or "workspace-write", *GRAMMAR.values(given, "-s", "--sandbox")]
    sandbox = "danger-full-access" if GRAMMAR.values(given, *_BYPASS) else sandboxes[-1]
    return LaunchChoices(models[-1], sandbox)


async def interactive(program: str, plan: LaunchPlan) -> list[str]:
    subcommand, others = _users_arguments(plan)
    added = await wrappers.added_arguments(program, plan, "app-server") or []
    hooks, config = await _trusted_hooks(program, plan, added)
    arguments = [
        *subcommand,
        *["--no-daemon"] * ("--no-daemon" not in (*added, *others)),  # a shared server outlives the agent
        *hooks,
        *_server(MCP_COMMAND, UNASKED_TOOLS),
        *("-c", 'tui.terminal_title=["thread-id","run-state"]'),
        *(f"--add-dir={directory}" for directory in plan.add_dirs),
        *_model(plan, [*added, *others]),
        *_effort(plan),
        *_permissions(plan, others, added, config),
    ]
    choices = LaunchChoices() if subcommand else _choices([*added, *arguments], config)
    choices.save(plan.folder)
    return arguments


def headless(plan: LaunchPlan) -> list[str]:
    required = "-c", "mcp_servers.tauwatch.required=true"  # or the turn may start without the tools
    return [*_server(RUN_MCP_COMMAND, RUN_TOOLS), *required, "app-server", *plan.args]
