"""Handlers of the `agent` commands."""

from __future__ import annotations

import contextlib
import os
import secrets
import shlex
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tauwatch.protocol.commands import agents as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import AgentView, Lifecycle, ScreenText
from tauwatch.protocol.texts import check_size
from tauwatch.runtime.agents import environment
from tauwatch.runtime.agents.agent import Agent, AgentRecord, AgentSecrets
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.dispatch import Caller, handles
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.stamps import new_id

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


@contextlib.asynccontextmanager
async def _changing(runtime: Runtime, reference: str) -> AsyncIterator[Agent]:
    agent = runtime.roster.find(reference)
    async with agent.changing:
        yield runtime.roster.find(agent.id)  # it may have been deleted meanwhile


def _check_options(record: AgentRecord) -> None:
    if (record.model or record.add_dirs) and not find_provider(record.provider).is_assistant:
        raise Failure("bad_usage", f"The {record.provider} provider takes no model or further directory.")


@handles(commands.AgentSpawn)
async def spawn(runtime: Runtime, caller: Caller, command: commands.AgentSpawn) -> AgentView:
    record = AgentRecord(
        id=new_id("a"),
        name=runtime.roster.check_free(command.name),
        provider=command.provider,
        cwd=caller.directory(command.cwd or "."),
        args=command.args,
        add_dirs=tuple(map(caller.directory, command.add_dir)),
        model=command.model,
        transient=command.transient,
        parent_id=runtime.roster.find(command.parent).id if command.parent else caller.agent_id,
    )
    _check_options(record)
    if command.prompt is not None:
        check_message(command.prompt)
    private = AgentSecrets(record.id, secrets.token_hex(16), environment.inherited(caller, command.env))
    agent = Agent(record, private, runtime.services)
    async with agent.changing:
        await runtime.launcher.start(agent, await runtime.launcher.prepare(agent))
    if command.prompt is not None:
        await runtime.deliveries.send(agent, command.prompt, sender_id=caller.agent_id)
    return runtime.roster.view(agent)


@handles(commands.AgentList)
async def list_agents(runtime: Runtime, caller: Caller, command: commands.AgentList) -> list[AgentView]:
    return [runtime.roster.view(agent) for agent in runtime.roster]


@handles(commands.AgentShow)
async def show(runtime: Runtime, caller: Caller, command: commands.AgentShow) -> AgentView:
    return runtime.roster.view(runtime.roster.find(command.agent))


@handles(commands.AgentWait)
async def wait(runtime: Runtime, caller: Caller, command: commands.AgentWait) -> AgentView:
    agent = runtime.roster.find(command.agent)
    must_leave, reached = command.next, None

    def is_over() -> bool:
        nonlocal must_leave, reached
        in_state = command.until in (agent.readiness.state, agent.record.lifecycle)
        must_leave = must_leave and in_state
        if in_state and not must_leave:
            reached = runtime.roster.view(agent)
        hopeless = agent.record.lifecycle is Lifecycle.EXITED and command.until not in list(Lifecycle)
        return reached is not None or agent.record.deleted or (hopeless and not command.next)

    await runtime.services.bus.until(is_over, command.timeout, f"@{agent.name} to be {command.until}")
    if reached is None:
        runtime.roster.find(agent.id)
        hint = f"See why with `tauwatch agent read {agent.name}`."
        raise Failure("failed", f"@{agent.name} exited before it was {command.until}.", hint)
    return reached


@handles(commands.AgentRead)
async def read(runtime: Runtime, caller: Caller, command: commands.AgentRead) -> ScreenText:
    agent = runtime.roster.find(command.agent)
    if agent.pane is None:
        return ScreenText(agent.name, "")
    await agent.pane.settled()
    return ScreenText(agent.name, agent.pane.text(command.scrollback))


@handles(commands.AgentInput)
async def type_keys(runtime: Runtime, caller: Caller, command: commands.AgentInput) -> None:
    agent = runtime.roster.find(command.agent)
    if agent.launch is None:
        raise Failure("conflict", f"@{agent.name} is {agent.record.lifecycle}.", "Resume it first.")
    agent.launch.pane.type(check_size(command.keys))


@handles(commands.AgentPause)
async def pause(runtime: Runtime, caller: Caller, command: commands.AgentPause) -> AgentView:
    async with _changing(runtime, command.agent) as agent:
        await runtime.launcher.stop(agent)
        return runtime.roster.view(agent)


@handles(commands.AgentResume)
async def resume(runtime: Runtime, caller: Caller, command: commands.AgentResume) -> AgentView:
    async with _changing(runtime, command.agent) as agent:
        if agent.launch is None:
            await runtime.launcher.start(agent, await runtime.launcher.prepare(agent))
        return runtime.roster.view(agent)


@handles(commands.AgentClear)
async def clear(runtime: Runtime, caller: Caller, command: commands.AgentClear) -> AgentView:
    async with _changing(runtime, command.agent) as agent:
        start = await runtime.launcher.prepare(agent, fresh=True)
        await runtime.launcher.stop(agent)
        await runtime.launcher.start(agent, start, fresh=True)
        return runtime.roster.view(agent)


@handles(commands.AgentRename)
async def rename(runtime: Runtime, caller: Caller, command: commands.AgentRename) -> AgentView:
    agent = runtime.roster.find(command.agent)
    if command.new != agent.name:
        await runtime.roster.update(agent, "agent_renamed", name=runtime.roster.check_free(command.new))
    return runtime.roster.view(agent)


@handles(commands.AgentMove)
async def move(runtime: Runtime, caller: Caller, command: commands.AgentMove) -> AgentView:
    agent = runtime.roster.find(command.agent)
    await runtime.roster.move(agent, runtime.roster.find(command.before))
    return runtime.roster.view(agent)


def _words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise Failure("bad_input", f"Cannot split args: {error}.", "Quote them as in a shell.") from None


@handles(commands.AgentSet)
async def configure(runtime: Runtime, caller: Caller, command: commands.AgentSet) -> AgentView:
    async with _changing(runtime, command.agent) as agent:
        changes: dict[str, object] = {}
        variables = dict(agent.secrets.environment)
        for key, value in map(environment.split_assignment, command.settings):
            if key == "model":
                changes["model"] = value or None
            elif key == "cwd":
                changes["cwd"] = caller.directory(value or ".")
            elif key == "args":
                changes["args"] = _words(value)
            elif key in ("add_dir", "add-dir"):
                changes["add_dirs"] = tuple(
                    caller.directory(each) for each in value.split(os.pathsep) if each
                )
            elif key.startswith("env.") and (name := key.removeprefix("env.")):
                variables.pop(name, None)
                variables |= {name: value} if value else {}
            else:
                hint = "Set model, cwd, args, add_dir or env.NAME."
                raise Failure("bad_input", f"An agent has no setting {key[:80]!r}.", hint)
        _check_options(replace(agent.record, **changes))
        agent.secrets = replace(agent.secrets, environment=variables)
        await runtime.roster.update(agent, "agent_set", with_secrets=True, **changes)
        return runtime.roster.view(agent)


@handles(commands.AgentDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.AgentDelete) -> AgentView:
    async with _changing(runtime, command.agent) as agent:
        if agent.launch and not command.force:
            raise Failure("conflict", f"@{agent.name} is live.", "Pause it first, or end it with --force.")
        await runtime.launcher.erase(agent)
        await runtime.roster.remove(agent)
        return runtime.roster.view(agent)
