"""Handlers of the `git` commands."""

import asyncio
import contextlib
import os

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.git import Done
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.git import history, reading, remotes, staging, stashes  # noqa: F401 (their operations)
from tauwatch.runtime.git.operations import OPERATIONS, exchange, perform
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.handlers.turns import diff_of_turn
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.worktrees.writing import write


def git_for(runtime: Runtime, caller: Caller, agent: str | None) -> Git:
    """A `Git` in the agent's directory or the caller's, with the caller's keys and config."""
    directory = caller.directory(".") if agent is None else runtime.roster.find(agent).record.cwd
    return Git.at(directory, caller.environment, runtime.services.settings.current)


def _is_a_path(git: Git, name: str) -> bool:
    """Whether it is on the disk, or is a file of HEAD that has been deleted."""
    with contextlib.suppress(Failure):
        return os.path.lexists(f"{git.directory}/{name}") or bool(
            git.entries("ls-tree", "-z", "HEAD", "--", name)
        )
    return False


async def _check_no_agent_is_meant(runtime: Runtime, git: Git, paths: tuple[str, ...]) -> None:
    names = {agent.name for agent in runtime.roster} | {each.view.name for each in runtime.hosts.agents}
    for path in paths:
        if (name := path.removeprefix("@")) in names and not await asyncio.to_thread(_is_a_path, git, path):
            raise Failure("bad_usage", f"{name} is an agent, and no path here.", f"Use `--agent {name}`.")


def _note_change(runtime: Runtime, git: Git, command: Command) -> None:
    facts = {"command": command.words(), "directory": printable(git.directory)}
    runtime.services.journal.record("", "git_changed", facts)


async def _in_checkout(runtime: Runtime, caller: Caller, command: commands.GitCommand) -> object:
    git = git_for(runtime, caller, command.agent)
    if "" in getattr(command, "paths", ()):
        raise Failure("bad_input", "A path is empty.", "Write . for everything.")
    if isinstance(command, commands.GitDiff) and command.agent is None:
        await _check_no_agent_is_meant(runtime, git, command.paths)
    if isinstance(command, commands.GitDiff) and command.turn is not None:
        return await diff_of_turn(runtime, caller, command)
    if command.agent is None and hasattr(command, "paths"):
        command = replace(command, paths=tuple(map(caller.path, command.paths)))
    elif command.agent is None and hasattr(command, "path"):
        command = replace(command, path=caller.path(command.path))
    workers = runtime.services.workers
    operation = OPERATIONS[type(command)]
    try:
        if command.only_looks:
            return await workers.run(perform, git, operation, command)
        if isinstance(command, commands.GitFetch | commands.GitPush):
            result = await workers.run_long(exchange, git, operation, command)
        else:
            result = await workers.run_long(write, git, perform, operation, command)
        _note_change(runtime, git, command)
        return result
    finally:
        if command.agent and not command.only_looks:
            runtime.launcher.refresh_workspace(runtime.roster.find(command.agent))


for _command in OPERATIONS:
    handles(_command)(_in_checkout)


@handles(commands.GitInit)
async def init(runtime: Runtime, caller: Caller, command: commands.GitInit) -> Done:
    git = git_for(runtime, caller, command.agent)
    done = await runtime.services.workers.run(
        remotes.init, git, caller.path(command.directory, git.directory)
    )
    _note_change(runtime, git, command)
    return done


@handles(commands.GitClone)
async def clone(runtime: Runtime, caller: Caller, command: commands.GitClone) -> Done:
    git = git_for(runtime, caller, command.agent)
    url = caller.path(command.url) if command.url.startswith("~/") else command.url
    directory = command.directory and caller.path(command.directory, git.directory)
    done = await runtime.services.workers.run_long(remotes.clone, git, url, directory)
    _note_change(runtime, git, command)
    return done
