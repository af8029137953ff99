"""Handlers of the `skill` commands and `library orphans`. One agent's skills are stored with it."""

import asyncio
import contextlib

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import library as commands
from tauwatch.protocol.results.library import Deployment, Orphan
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.index import Notes
from tauwatch.runtime.library.launch_files import checked_skill
from tauwatch.runtime.library.store import LibraryEntry
from tauwatch.runtime.runtime import Runtime


def _is_shared(target: str) -> bool:
    return target == "all" or target.startswith("class:")


def _reaching(agent: Agent) -> tuple[str, ...]:
    return "all", f"class:{agent.record.agent_class or ''}", f"@{agent.name}"


def _view(runtime: Runtime, skill: str, target: str) -> Deployment:
    reached = (agent for agent in runtime.roster if target in _reaching(agent) and agent.provider.takes_tasks)
    return Deployment(
        skill, target, tuple(agent.name for agent in reached if not agent.provider.takes_skills)
    )


def _all(runtime: Runtime) -> list[Deployment]:
    notes = runtime.library.index.read()
    shared = ((key.removeprefix("skills/"), target) for key, each in notes.items() for target in each.deploy)
    single = ((skill, f"@{agent.name}") for agent in runtime.roster for skill in agent.record.skills)
    return [_view(runtime, *each) for each in (*shared, *single)]


def _set(runtime: Runtime, skill: str, target: str, is_deployed: bool) -> None:
    def changed(names: tuple[str, ...], name: str) -> tuple[str, ...]:
        return (*(each for each in names if each != name), *[name] * is_deployed)

    if _is_shared(target):
        with runtime.library.index.changing() as notes:
            own = notes.get(key := f"skills/{skill}", Notes())
            notes[key] = replace(own, deploy=changed(own.deploy, target))
    else:
        agent = runtime.roster.find(target)
        runtime.roster.update(agent, "agent_set", skills=changed(agent.record.skills, skill))


def _named(runtime: Runtime, command: commands.SkillDeploy | commands.SkillWithdraw) -> tuple[str, str]:
    target = command.target if _is_shared(command.target) else f"@{runtime.roster.find(command.target).name}"
    return command.skill.removeprefix("skills/"), target


@handles(commands.SkillDeploy)
async def deploy(runtime: Runtime, caller: Caller, command: commands.SkillDeploy) -> Deployment:
    store = runtime.library.store
    (skill, target) = _named(runtime, command)
    await asyncio.to_thread(checked_skill, store, skill)
    if target.startswith("class:"):
        store.role(target.removeprefix("class:"))
    elif target != "all" and not (provider := runtime.roster.find(target).provider).takes_skills:
        hint = "Install it where that program looks for skills."
        raise Failure("conflict", f"{provider.name} cannot take a skill for one launch.", hint)
    _set(runtime, skill, target, is_deployed=True)
    return _view(runtime, skill, target)


@handles(commands.SkillWithdraw)
async def withdraw(runtime: Runtime, caller: Caller, command: commands.SkillWithdraw) -> Deployment:
    if (view := _view(runtime, *_named(runtime, command))) not in _all(runtime):
        raise Failure(
            "not_found",
            f"{view.skill[:80]} is not deployed to {view.target[:80]}.",
            "See `skill deployments`.",
        )
    _set(runtime, view.skill, view.target, is_deployed=False)
    return view


@handles(commands.SkillDeployments)
async def list_deployments(
    runtime: Runtime, caller: Caller, command: commands.SkillDeployments
) -> list[Deployment]:
    skill = command.skill and command.skill.removeprefix("skills/")
    target = command.target
    targets = target and (("all", target) if _is_shared(target) else _reaching(runtime.roster.find(target)))
    return [
        each
        for each in _all(runtime)
        if skill in (None, each.skill) and (not targets or each.target in targets)
    ]


@handles(commands.LibraryOrphans)
async def orphans(runtime: Runtime, caller: Caller, command: commands.LibraryOrphans) -> list[Orphan]:
    library = runtime.library
    found = []

    def exists(words: str) -> bool:
        with contextlib.suppress(Failure):
            return library.store.has(LibraryEntry.parse(words))
        return False

    for each in _all(runtime):
        has_class = not each.target.startswith("class:") or exists(each.target.replace("class:", "classes/"))
        if not (exists(entry := f"skills/{each.skill}") and has_class):
            found.append(Orphan(entry, each.target, f"the {'skill' if has_class else 'class'} is gone"))
            if command.remove:
                _set(runtime, each.skill, each.target, is_deployed=False)
    with library.index.changing() as notes:
        for key in [key for key, own in notes.items() if (own.tags or own.star) and not exists(key)]:
            found.append(Orphan(key, None, "the entry is gone"))
            if command.remove:
                del notes[key]
    return found
