"""Handlers of the commands on an agent's turns."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.conversations import AgentRewind
from tauwatch.protocol.commands.git import GitDiff, GitTurns
from tauwatch.protocol.results.git import FileDiff, Rewound, TurnView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


def _whose(runtime: Runtime, reference: str | None) -> Agent:
    if reference is None:
        raise Failure("bad_usage", "Turns are an agent's.", "Name it with --agent.")
    return runtime.roster.find(reference)


@handles(GitTurns)
async def list_turns(runtime: Runtime, caller: Caller, command: GitTurns) -> list[TurnView]:
    async with runtime.recorder.history(_whose(runtime, command.agent)) as history:
        return [each.view() for each in history.turns]


async def diff_of_turn(runtime: Runtime, caller: Caller, command: GitDiff) -> list[FileDiff]:
    if command.staged or command.base or command.against or command.commit:
        raise Failure("bad_usage", "--turn goes with none of --staged, --base, --against and --commit.")
    return await runtime.rewinder.diff(_whose(runtime, command.agent), caller, command)


@handles(AgentRewind)
async def rewind(runtime: Runtime, caller: Caller, command: AgentRewind) -> Rewound:
    agent = runtime.roster.find(command.agent)
    if command.undo and command.to:
        raise Failure("bad_usage", "--undo brings back all of the last rewind, so it takes no --to.")
    if command.undo:
        return await runtime.rewinder.undo(agent, caller)
    return await runtime.rewinder.rewind(agent, caller, command.to, command.yes)
