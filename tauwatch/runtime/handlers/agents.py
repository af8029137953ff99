"""Handlers of the commands that change agents."""

import os
import re
import shlex

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_size, check_title
from tauwatch.protocol.commands import agents as commands
from tauwatch.protocol.results.agents import AgentView, Lifecycle, Navigation, WorkStatus, WorkView
from tauwatch.runtime.agents import environment, rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.spawning.spawner import check_options
from tauwatch.runtime.supervision import navigation


@handles(commands.AgentSpawn)
async def spawn(runtime: Runtime, caller: Caller, command: commands.AgentSpawn) -> AgentView:
    if command.conversation is not None:
        return runtime.roster.view(await runtime.imports.spawn(caller, command))
    return runtime.roster.view(await runtime.spawner.spawn(caller, command))


@handles(commands.AgentInput)
async def type_keys(runtime: Runtime, caller: Caller, command: commands.AgentInput) -> None:
    agent = runtime.roster.find(command.agent)
    if not (agent.screen and agent.screen.is_open):
        raise Failure("conflict", f"@{agent.name} is {agent.record.lifecycle}.", "Resume it first.")
    agent.screen.type(check_size(command.keys))


@handles(commands.AgentInterrupt)
async def interrupt(runtime: Runtime, caller: Caller, command: commands.AgentInterrupt) -> AgentView:
    agent = runtime.roster.find(command.agent)
    launch = agent.launch
    running = (Activity.WORKING, Activity.BLOCKED)
    if agent.readiness.activity not in running and await runtime.tasks.endings.stop(agent):
        return runtime.roster.view(agent)
    if agent.record.cut and agent.readiness.activity not in running:
        runtime.continuations.cancel(agent)
        if launch:
            observer = launch.driver.observer
            await observer.interrupt(agent.provider.interrupt_keys, lambda: observer.will_continue)
        return runtime.roster.view(agent)
    if launch is None or agent.readiness.activity not in running:
        raise Failure("conflict", f"@{agent.name} is not in a turn.", "There is nothing to interrupt.")
    if not await launch.interrupt():
        raise Failure("failed", f"@{agent.name} works on.", "Interrupt it in its terminal, or pause it.")
    return runtime.roster.view(agent)


@handles(commands.AgentPause)
async def pause(runtime: Runtime, caller: Caller, command: commands.AgentPause) -> AgentView:
    return runtime.roster.view(await runtime.spawner.pause(caller, command.agent))


@handles(commands.AgentResume)
async def resume(
    runtime: Runtime, caller: Caller, command: commands.AgentResume
) -> AgentView | list[AgentView]:
    if (command.agent is None) != command.all:
        raise Failure("bad_usage", "Give an agent or --all.", "See `agent resume --help`.")
    if command.agent is not None:
        return runtime.roster.view(await runtime.spawner.resume(caller, command.agent))
    resumed = []
    faults = []
    for agent in runtime.roster:
        if agent.record.lifecycle is Lifecycle.PAUSED and not agent.record.is_waiting:
            try:
                resumed.append(runtime.roster.view(await runtime.spawner.resume(caller, agent.id)))
            except Failure as failure:
                faults.append(f"@{agent.name}: {failure}")
    if faults:
        raise Failure("failed", f"{len(faults)} could not be resumed.", " ".join(faults), result=resumed)
    return resumed


@handles(commands.AgentClear)
async def clear(runtime: Runtime, caller: Caller, command: commands.AgentClear) -> AgentView:
    return runtime.roster.view(await runtime.spawner.clear(caller, command.agent))


@handles(commands.AgentMode)
async def choose_mode(runtime: Runtime, caller: Caller, command: commands.AgentMode) -> AgentView:
    agent = rights.own_agent(caller, runtime.roster, command.agent)
    mode = Navigation.ACTIVE_AUTO if command.mode == "auto" else Navigation(command.mode)
    navigation.set_mode(runtime.services.bus, agent, mode)
    return runtime.roster.view(agent)


@handles(commands.AgentRename)
async def rename(runtime: Runtime, caller: Caller, command: commands.AgentRename) -> AgentView:
    agent = rights.own_agent(caller, runtime.roster, command.agent)
    if rights.check_new_name(caller, command.new) != agent.name:
        await runtime.roster.update(agent, "agent_renamed", name=runtime.roster.check_free(command.new))
    return runtime.roster.view(agent)


@handles(commands.AgentMove)
async def move(runtime: Runtime, caller: Caller, command: commands.AgentMove) -> AgentView:
    agent = rights.own_agent(caller, runtime.roster, command.agent)
    await runtime.roster.move(agent, runtime.roster.find(command.before))
    return runtime.roster.view(agent)


def _words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise Failure("bad_input", f"Cannot split args: {error}.", "Quote them as in a shell.") from None


def _dollars(text: str) -> float:
    if not re.fullmatch(r"\$?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)", text):
        raise Failure("bad_input", f"{text[:80]!r} is not a budget.", "Give dollars, such as 5 or 0.50.")
    return float(text.removeprefix("$"))


@handles(commands.AgentSet)
async def configure(runtime: Runtime, caller: Caller, command: commands.AgentSet) -> AgentView:
    async with runtime.spawner.changing(caller, command.agent) as agent:
        changes: dict[str, object] = {}
        variables = dict(agent.secrets.environment)
        for key, value in map(environment.split_assignment, command.settings):
            if key == "model":
                changes |= {"model": value or None, "switched_model": None}
            elif key == "class":
                changes["agent_class"] = value if value and runtime.library.store.role(value) else None
            elif key == "instructions":
                changes["instructions"] = value
            elif key == "cwd":
                changes["cwd"] = caller.directory(value or ".")
            elif key == "args":
                changes |= {"args": _words(value), "has_new_args": True, "mode": None, "switched_model": None}
            elif key == "budget":
                if value and agent.provider.is_assistant and agent.provider.definition:
                    message = f"The {agent.provider.name} provider reports no usage, so no budget would hold."
                    raise Failure("bad_usage", message)
                changes["budget"] = _dollars(value) if value else None
            elif key in ("add_dir", "add-dir"):
                changes["add_dirs"] = tuple(
                    caller.directory(each) for each in value.split(os.pathsep) if each
                )
            elif key.startswith("env.") and (name := key.removeprefix("env.")):
                variables.pop(name, None)
                variables |= {name: value} if value else {}
            else:
                hint = "Set model, class, instructions, cwd, args, add_dir, budget or env.NAME."
                raise Failure("bad_input", f"An agent has no setting {key[:80]!r}.", hint)
        check_options(agent, replace(agent.record, **changes))
        agent.secrets = replace(agent.secrets, environment=variables)
        await runtime.roster.update(agent, "agent_set", with_secrets=True, **changes)
        return runtime.roster.view(agent)


@handles(commands.AgentDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.AgentDelete) -> AgentView:
    async with runtime.spawner.changing(caller, command.agent) as agent:
        if (agent.launch or agent.record.sleeps) and not command.force:
            raise Failure(
                "conflict",
                f"@{agent.name} is {agent.record.lifecycle}.",
                "Pause it first, or end it with --force.",
            )
        await runtime.launcher.stop(agent)
        await runtime.capture.finish([agent])
        await runtime.launcher.erase(agent)
        await runtime.roster.remove(agent)
        return runtime.roster.view(agent)


@handles(commands.ReportStatus)
async def report_status(runtime: Runtime, caller: Caller, command: commands.ReportStatus) -> AgentView:
    if (reference := command.agent or caller.agent_id) is None:
        raise Failure("bad_usage", "You are not one of this session's agents.", "Name one with --agent.")
    agent = runtime.roster.find(reference)
    rights.check_own(caller, agent.id, "report another agent's status")
    title = agent.record.work.title if command.title is None else check_title(command.title)
    runtime.work.report(agent, WorkView(WorkStatus(command.status), title))
    return runtime.roster.view(agent)
