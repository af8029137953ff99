"""Handlers of the commands that change agents."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import shlex
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tauwatch.protocol.commands import agents as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import AgentView, Lifecycle, Navigation, WorkStatus, WorkView
from tauwatch.protocol.texts import check_length, check_size, check_title
from tauwatch.runtime.agents import environment, navigation, rights
from tauwatch.runtime.agents.agent import Agent, AgentRecord, AgentSecrets
from tauwatch.runtime.agents.events import AgentCleared
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.dispatch import Caller, handles
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.library.formats import LONGEST_INSTRUCTIONS, AgentClass
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.stamps import new_id

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


def _own(runtime: Runtime, caller: Caller, reference: str) -> Agent:
    agent = runtime.roster.find(reference)
    rights.check_own(caller, agent.record.spawned_by, f"change @{agent.name}, which it did not spawn")
    return agent


@contextlib.asynccontextmanager
async def _changing(runtime: Runtime, caller: Caller, reference: str) -> AsyncIterator[Agent]:
    agent = _own(runtime, caller, reference)
    async with agent.changing:
        yield runtime.roster.find(agent.id)  # it may have been deleted meanwhile


def _check_options(agent: Agent, record: AgentRecord) -> None:
    if (record.model or record.add_dirs) and not agent.provider.is_assistant:
        raise Failure("bad_usage", f"The {record.provider} provider takes no model or further directory.")
    if record.instructions:
        check_length(record.instructions, LONGEST_INSTRUCTIONS, "The instructions")


@handles(commands.AgentSpawn)
async def spawn(runtime: Runtime, caller: Caller, command: commands.AgentSpawn) -> AgentView:
    role = AgentClass() if command.class_ is None else runtime.library.shelf.role(command.class_)
    usual = role.provider or runtime.services.settings.current.agents.default_provider or None
    if (provider := usual if command.provider is None else command.provider) is None:
        hint = "Or choose one for good, with `config set agents.default_provider claude`."
        raise Failure("bad_usage", "Give --provider, or a --class that names one.", hint)
    record = AgentRecord(
        id=new_id("a"),
        name=runtime.roster.check_free(rights.check_new_name(caller, command.name)),
        provider=provider,
        definition=find_provider(provider, runtime.services.settings.directory).definition,
        cwd=caller.directory(command.cwd or "."),
        args=command.args,
        has_new_args=bool(command.args),
        add_dirs=tuple(map(caller.directory, command.add_dir)),
        model=command.model or (role.model if provider == role.provider else None),
        transient=command.transient,
        parent_id=runtime.roster.find(command.parent).id if command.parent else caller.agent_id,
        agent_class=command.class_,
        instructions=command.instructions or "",
        spawned_by=caller.agent_id or "" if caller.is_agent else None,
    )
    if command.prompt is not None:
        check_message(command.prompt)
    # An agent can set its own variables, and so PATH, for one command. Its child gets those it was given.
    spawner = runtime.roster.get(caller.agent_id or "")
    variables = (
        spawner.secrets.environment
        if spawner
        else environment.inherited(runtime.ssh_agent.linked(caller.environment), command.env)
    )
    agent = Agent(record, AgentSecrets(record.id, secrets.token_hex(16), variables), runtime.services)
    rights.check_spawn(caller, agent, runtime.roster)
    _check_options(agent, record)
    one_at_a_time = runtime.roster.spawning if caller.is_agent else contextlib.nullcontext()
    async with one_at_a_time, agent.changing:
        rights.check_room(caller, runtime.roster, runtime.services.settings.current.agents.max_spawned)
        start = await runtime.launcher.prepare(agent)
        if command.worktree:
            git = Git.at(record.cwd, variables, runtime.services.settings.current)
            own = rights.own_directories(caller, runtime.roster) if caller.is_agent else None
            async with runtime.worktrees.made_for(agent, git, record.name, own) as (cwd, setup):
                agent.record = replace(record, cwd=cwd, setup=setup)
                await runtime.launcher.start(agent, await runtime.launcher.prepare(agent))
        else:
            await runtime.launcher.start(agent, start)
    if command.prompt is not None:
        await runtime.deliveries.send(runtime.deliveries.draft(agent, command.prompt, caller))
    await runtime.versions.tell(caller, agent)
    return runtime.roster.view(agent)


@handles(commands.AgentInput)
async def type_keys(runtime: Runtime, caller: Caller, command: commands.AgentInput) -> None:
    agent = runtime.roster.find(command.agent)
    if agent.launch is None:
        raise Failure("conflict", f"@{agent.name} is {agent.record.lifecycle}.", "Resume it first.")
    agent.launch.pane.type(check_size(command.keys))


@handles(commands.AgentInterrupt)
async def interrupt(runtime: Runtime, caller: Caller, command: commands.AgentInterrupt) -> AgentView:
    agent = runtime.roster.find(command.agent)
    launch, running = agent.launch, (Activity.WORKING, Activity.BLOCKED)
    if agent.record.cut and agent.readiness.activity not in running:
        runtime.continuations.cancel(agent)
        if launch:
            observer = launch.witness.observer
            await observer.interrupt(agent.provider.interrupt_keys, lambda: observer.will_continue)
        return runtime.roster.view(agent)
    if launch is None or agent.readiness.activity not in running:
        raise Failure("conflict", f"@{agent.name} is not in a turn.", "There is nothing to interrupt.")
    if not await launch.interrupt():
        raise Failure("failed", f"@{agent.name} works on.", "Interrupt it in its terminal, or pause it.")
    return runtime.roster.view(agent)


@handles(commands.AgentPause)
async def pause(runtime: Runtime, caller: Caller, command: commands.AgentPause) -> AgentView:
    async with _changing(runtime, caller, command.agent) as agent:
        await runtime.launcher.stop(agent)
        return runtime.roster.view(agent)


def _search_path(caller: Caller) -> str | None:
    """An agent could set its PATH for one command, and so choose the program."""
    return None if caller.is_agent else caller.environment.get("PATH")


async def _resume(runtime: Runtime, caller: Caller, reference: str) -> AgentView:
    async with _changing(runtime, caller, reference) as agent:
        if agent.launch is None:
            fresh = agent.record.was_cut_off and runtime.services.settings.current.agents.restore == "fresh"
            start = await runtime.launcher.prepare(agent, fresh=fresh, path=_search_path(caller))
            if fresh:
                runtime.services.bus.publish(AgentCleared(agent))
            await runtime.launcher.start(agent, start, fresh=fresh)
        return runtime.roster.view(agent)


@handles(commands.AgentResume)
async def resume(
    runtime: Runtime, caller: Caller, command: commands.AgentResume
) -> AgentView | list[AgentView]:
    if (command.agent is None) != command.all:
        raise Failure("bad_usage", "Give an agent or --all.", "See `agent resume --help`.")
    if command.agent is not None:
        return await _resume(runtime, caller, command.agent)
    resumed, faults = [], []
    for agent in runtime.roster:
        if agent.record.lifecycle is Lifecycle.PAUSED:
            try:
                resumed.append(await _resume(runtime, caller, agent.id))
            except Failure as failure:
                faults.append(f"@{agent.name}: {failure}")
    if faults:
        raise Failure("failed", f"{len(faults)} could not be resumed.", " ".join(faults), result=resumed)
    return resumed


@handles(commands.AgentClear)
async def clear(runtime: Runtime, caller: Caller, command: commands.AgentClear) -> AgentView:
    async with _changing(runtime, caller, command.agent) as agent:
        start = await runtime.launcher.prepare(agent, fresh=True, path=_search_path(caller))
        await runtime.launcher.stop(agent)
        runtime.services.bus.publish(AgentCleared(agent))
        await runtime.launcher.start(agent, start, fresh=True)
        return runtime.roster.view(agent)


@handles(commands.AgentMode)
async def choose_mode(runtime: Runtime, caller: Caller, command: commands.AgentMode) -> AgentView:
    agent = _own(runtime, caller, command.agent)
    mode = Navigation.ACTIVE_AUTO if command.mode == "auto" else Navigation(command.mode)
    navigation.set_mode(runtime.services.bus, agent, mode)
    return runtime.roster.view(agent)


@handles(commands.AgentRename)
async def rename(runtime: Runtime, caller: Caller, command: commands.AgentRename) -> AgentView:
    agent = _own(runtime, caller, command.agent)
    if rights.check_new_name(caller, command.new) != agent.name:
        await runtime.roster.update(agent, "agent_renamed", name=runtime.roster.check_free(command.new))
    return runtime.roster.view(agent)


@handles(commands.AgentMove)
async def move(runtime: Runtime, caller: Caller, command: commands.AgentMove) -> AgentView:
    agent = _own(runtime, caller, command.agent)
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
    async with _changing(runtime, caller, command.agent) as agent:
        changes: dict[str, object] = {}
        variables = dict(agent.secrets.environment)
        for key, value in map(environment.split_assignment, command.settings):
            if key == "model":
                changes |= {"model": value or None, "switched_model": None}
            elif key == "class":
                changes["agent_class"] = value if value and runtime.library.shelf.role(value) else None
            elif key == "instructions":
                changes["instructions"] = value
            elif key == "cwd":
                changes["cwd"] = caller.directory(value or ".")
            elif key == "args":
                changes |= {"args": _words(value), "has_new_args": True, "mode": None, "switched_model": None}
            elif key == "budget":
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
        _check_options(agent, replace(agent.record, **changes))
        agent.secrets = replace(agent.secrets, environment=variables)
        await runtime.roster.update(agent, "agent_set", with_secrets=True, **changes)
        return runtime.roster.view(agent)


@handles(commands.AgentDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.AgentDelete) -> AgentView:
    async with _changing(runtime, caller, command.agent) as agent:
        if agent.launch and not command.force:
            raise Failure("conflict", f"@{agent.name} is live.", "Pause it first, or end it with --force.")
        await runtime.launcher.stop(agent)
        await runtime.capture.finish([agent])
        await runtime.launcher.erase(agent)
        await runtime.roster.remove(agent)
        return runtime.roster.view(agent)


@handles(commands.Status)
async def report_status(runtime: Runtime, caller: Caller, command: commands.Status) -> AgentView:
    if (reference := command.agent or caller.agent_id) is None:
        raise Failure("bad_usage", "You are not one of this session's agents.", "Name one with --agent.")
    agent = runtime.roster.find(reference)
    rights.check_own(caller, agent.id, "report another agent's status")
    title = agent.record.work.title if command.title is None else check_title(command.title)
    runtime.work.report(agent, WorkView(WorkStatus(command.status), title))
    return runtime.roster.view(agent)
