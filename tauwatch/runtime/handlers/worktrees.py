"""Handlers of the `worktree` commands."""

import os
from typing import cast

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable, some_of
from tauwatch.formatting import hand_back
from tauwatch.protocol.commands import worktrees as commands
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.git import Landing, WorktreeDeleted, WorktreeView
from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.handlers.git import git_for
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.handlers.review import check_reads_words
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.worktrees import catalog, making, removal
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.checks import Job
from tauwatch.runtime.worktrees.project import check_command_line


async def _named(runtime: Runtime, git: Git, path: str) -> Worktree:
    worktree = await runtime.worktrees.find(git, path)
    if worktree.path != os.path.realpath(path):
        raise Failure(
            "not_found", f"{printable(path)} is only a part of the worktree {printable(worktree.path)}."
        )
    return worktree


async def _send_home(runtime: Runtime, agent: Agent, worktree: Worktree) -> None:
    await runtime.worktrees.move(
        agent, making.same_folder(agent.record.cwd, worktree.path, worktree.source), None
    )


@handles(commands.WorktreeList)
async def list_worktrees(
    runtime: Runtime, caller: Caller, command: commands.WorktreeList
) -> list[WorktreeView]:
    git = git_for(runtime, caller, command.agent)
    views = []
    directories = [git.directory, *(() if command.agent else (agent.record.cwd for agent in runtime.roster))]
    for each in await runtime.services.workers.run(catalog.around, git, directories):
        names = [agent.name for agent in runtime.worktrees.agents_in(each)]
        marker = each.marker
        facts = (
            bool(marker),
            names,
            bool(marker) and not names,
            printable(each.source),
            marker.base if marker else None,
        )
        views.append(WorktreeView(printable(each.path), each.branch and printable(each.branch), *facts))
    return views


@handles(commands.WorktreeEnable)
async def enable(runtime: Runtime, caller: Caller, command: commands.WorktreeEnable) -> AgentView:
    agent = runtime.roster.find(command.agent)
    git = git_for(runtime, caller, command.agent)
    around = await runtime.services.workers.run(catalog.around, git, [git.directory])
    if any(each.marker and each.holds(git.directory) for each in around):
        raise Failure("conflict", f"@{agent.name} is in a worktree already.", "Use `worktree disable` first.")
    name = agent.name if command.name is None else command.name
    async with runtime.worktrees.made_for(agent, git, name) as (cwd, setup):
        await runtime.worktrees.move(agent, cwd, setup)
    return runtime.roster.view(agent)


@handles(commands.WorktreeJoin)
async def join(runtime: Runtime, caller: Caller, command: commands.WorktreeJoin) -> AgentView:
    agent = runtime.roster.find(command.agent)
    worktrees = runtime.worktrees
    async with worktrees.changing:
        worktree = await _named(runtime, git_for(runtime, caller, None), caller.path(command.path))
        if worktree.holds(agent.record.cwd):
            raise Failure("conflict", f"@{agent.name} is there already.")
        cwd = making.same_folder(agent.record.cwd, agent.workspace.root, caller.directory(worktree.path))
        await worktrees.move(agent, cwd, worktrees.setups.pending(worktree.path))
    return runtime.roster.view(agent)


@handles(commands.WorktreeDisable)
async def disable(runtime: Runtime, caller: Caller, command: commands.WorktreeDisable) -> AgentView:
    agent = runtime.roster.find(command.agent)
    async with runtime.worktrees.changing:
        await _send_home(
            runtime, agent, await runtime.worktrees.find(git_for(runtime, caller, None), agent.record.cwd)
        )
    return runtime.roster.view(agent)


async def _delete(runtime: Runtime, git: Git, worktree: Worktree) -> WorktreeDeleted:
    if names := [f"@{agent.name}" for agent in runtime.worktrees.agents_in(worktree)]:
        message = f"{printable(worktree.path)} is assigned to {some_of(names)}."
        raise Failure("conflict", message, "Use `worktree disable` first, or `worktree clean-up`.")
    return await runtime.worktrees.remove(git, worktree, git.environment)


@handles(commands.WorktreeDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.WorktreeDelete) -> WorktreeDeleted:
    git = git_for(runtime, caller, None)
    async with runtime.worktrees.changing:
        return await _delete(runtime, git, await _named(runtime, git, caller.path(command.path)))


async def _clean_up(runtime: Runtime, git: Git, worktree: Worktree) -> WorktreeDeleted:
    async with runtime.worktrees.changing:
        await runtime.services.workers.run_long(removal.check_removable, git, worktree)
        await runtime.worktrees.check_left_alone(worktree)
        await runtime.worktrees.teardown_command(git, worktree)
        agents = runtime.worktrees.agents_in(worktree)
        for agent in agents:
            if agent.readiness.state.is_running:
                raise Failure("conflict", f"@{agent.name} is at work there.", "Wait for it, or pause it.")
            if not worktree.holds(agent.record.cwd):
                raise Failure(
                    "conflict", f"@{agent.name} uses the worktree too.", "See `agent set add_dir=`."
                )
        for agent in agents:
            await _send_home(runtime, agent, worktree)
        return await _delete(runtime, git, worktree)


@handles(commands.WorktreeCleanUp)
async def clean_up(runtime: Runtime, caller: Caller, command: commands.WorktreeCleanUp) -> WorktreeDeleted:
    git = git_for(runtime, caller, command.agent)
    if command.path is not None:
        return await _clean_up(runtime, git, await _named(runtime, git, caller.path(command.path)))
    return await _clean_up(runtime, git, await runtime.worktrees.find(git, git.directory))


async def _land(runtime: Runtime, caller: Caller, command: commands.WorktreeLand, job: Job) -> Landing:
    landings = runtime.worktrees.landings
    agent = runtime.roster.get(job.agent_id)
    given = agent.record.own_check if agent and command.check is None else command.check
    if not (check := await landings.check_command(job, given, command.into)):
        return await landings.land(job, command, check)
    if agent:  # which stores it, so that it survives a crash
        ending = Ending(
            goal=Goal.LAND,
            by=command.by,
            into=command.into,
            message=command.message,
            check=command.check,
            no_verify=command.no_verify,
        )
        return cast(Landing, await runtime.tasks.endings.result_of(agent, ending, caller))
    async with landings.turn(job, command.into):
        return await landings.land(job, command, check)


@handles(commands.WorktreeLand)
async def land(runtime: Runtime, caller: Caller, command: commands.WorktreeLand) -> Landing:
    git = git_for(runtime, caller, command.agent)
    agent = runtime.roster.find(command.agent) if command.agent else None
    if command.hand_over:
        if agent is None:
            raise Failure("bad_usage", "--hand-over needs an agent.")
        check_reads_words(agent)
    check_command_line(command.check)
    if command.message is not None and command.by == "rebase":
        raise Failure("bad_usage", "A rebase makes no commit of its own, so it takes no message.")
    worktree = await runtime.worktrees.find(git, git.directory)
    owner = agent or next((each for each in runtime.roster if worktree.holds(each.record.cwd)), None)
    job = Job(git.within(worktree.source), worktree, owner.id if owner else "", caller.environment)
    try:
        landed = await _land(runtime, caller, command, job)
    except Failure as failure:
        if agent and command.hand_over and (failed := hand_back.failed_landing(failure)):
            text = hand_back.do_it_yourself(failure, failed, command.by)
            await runtime.deliveries.send(runtime.deliveries.draft(agent, text, caller))
            failure.hint = f"@{agent.name} has been asked to resolve it."
        elif failure.code == "merge_conflict":
            failure.hint = "--hand-over asks the agent to resolve it."
        raise
    if command.clean_up:
        try:
            await _clean_up(runtime, git, worktree)
        except Failure as failure:
            failure.message = f"It has landed, but the worktree stays. {failure.message}"
            failure.result = landed
            raise
    return replace(landed, cleaned_up=command.clean_up)
