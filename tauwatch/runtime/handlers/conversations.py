"""Handlers of the commands that list, fork and put by conversations."""

from tauwatch.protocol.commands import conversations as commands
from tauwatch.protocol.results.agents import AgentView, ConversationView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.providers import conversations
from tauwatch.runtime.runtime import Runtime


@handles(commands.ConversationList)
async def list_all(
    runtime: Runtime, caller: Caller, command: commands.ConversationList
) -> list[ConversationView]:
    directory = command.dir and caller.path(command.dir)
    return await runtime.services.workers.run(
        conversations.listed, caller.environment, directory, command.provider
    )


@handles(commands.AgentFork)
async def fork(runtime: Runtime, caller: Caller, command: commands.AgentFork) -> AgentView:
    return runtime.roster.view(await runtime.forks.fork(caller, command))


@handles(commands.AgentSleep)
async def sleep(runtime: Runtime, caller: Caller, command: commands.AgentSleep) -> AgentView:
    agent = runtime.roster.find(command.agent)
    await runtime.sleep.put_to_sleep(agent)
    return runtime.roster.view(agent)
