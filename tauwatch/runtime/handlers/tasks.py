"""Handlers of the commands that start and end tasks."""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length, printable, some_of
from tauwatch.protocol.commands import tasks as commands
from tauwatch.protocol.commands.agents import AgentDelete
from tauwatch.protocol.commands.worktrees import WorktreePullRequest
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.tasks import KEPT_DAYS, Discarded, Goal
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.agents import delete
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.tasks.endings import not_in_a_worktree
from tauwatch.runtime.worktrees.project import check_command_line

_LONGEST_MESSAGE = 20_000


@handles(commands.StartTask)
async def start(runtime: Runtime, caller: Caller, command: commands.StartTask) -> list[AgentView]:
    agents = await runtime.tasks.starter.queue(caller, command)
    await runtime.tasks.slots.fill()
    for agent in agents:
        await runtime.versions.warn(caller, agent)
    views = [runtime.roster.view(agent) for agent in agents]
    for agent in agents:
        if fault := runtime.tasks.slots.fault_of(agent):
            hint = "It keeps its prompt. Resume it to try again, or discard it."
            raise Failure("failed", f"@{agent.name} could not start. {fault}", hint, result=views)
    return views


@handles(commands.AgentFinish)
async def finish(runtime: Runtime, caller: Caller, command: commands.AgentFinish) -> object:
    agent = runtime.roster.find(command.agent)
    check_command_line(command.check)
    if command.message is not None:
        check_length(command.message, _LONGEST_MESSAGE, "The message")
    if agent.record.is_waiting:
        raise not_in_a_worktree(agent)
    await runtime.tasks.make_way(agent, Goal.FINISH)
    ending = Ending(goal=Goal.FINISH, by=command.by, message=command.message, check=command.check)
    return await runtime.tasks.endings.result_of(agent, ending, caller)


@handles(commands.AgentDiscard)
async def discard(runtime: Runtime, caller: Caller, command: commands.AgentDiscard) -> object:
    agent = runtime.roster.find(command.agent)
    tasks = runtime.tasks
    if agent.record.is_waiting:
        if not command.yes:
            raise Failure("unconfirmed", f"This removes @{agent.name}, whose task has not begun.")
        async with agent.changing:  # it may be starting
            pass
    if agent.record.is_waiting:
        await delete(runtime, caller, AgentDelete(agent.id))
        return Discarded(agent.name, None, None)
    if not command.yes:
        job = await tasks.endings.job_for(agent, caller.environment)
        await tasks.removing.check_can_go(agent, job)
        names = some_of([f"@{each.name}" for each in reversed(tasks.removing.leaving(agent, job))])
        message = (
            f"This ends {names} and removes {printable(job.worktree.path)}, with the files that Git ignores. "
            f"Git keeps the rest for {KEPT_DAYS} days."
        )
        raise Failure("unconfirmed", message)
    await tasks.make_way(agent, Goal.DISCARD)
    return await tasks.endings.result_of(agent, Ending(goal=Goal.DISCARD), caller)


@handles(WorktreePullRequest)
async def pull_request(runtime: Runtime, caller: Caller, command: WorktreePullRequest) -> object:
    agent = runtime.roster.find(command.agent)
    await runtime.tasks.make_way(agent, Goal.PULL_REQUEST)
    return await runtime.tasks.endings.result_of(agent, Ending(goal=Goal.PULL_REQUEST), caller)
