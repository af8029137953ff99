"""Turns a `task` command into agents that wait for a slot, each with the prompt in its mailbox."""

import asyncio

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name, name_for
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.tasks import StartTask
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Task
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.delivery.service import DeliveryService, check_message
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.tasks import naming, planning
from tauwatch.runtime.worktrees.approvals import Approvals
from tauwatch.runtime.worktrees.project import check_command_line

_MOST_RIVALS = 8


def _check_rivals(command: StartTask, providers: list[str]) -> None:
    if len(providers) > _MOST_RIVALS:
        raise Failure("bad_usage", f"A task takes at most {_MOST_RIVALS} providers.")
    if len(providers) > 1 and command.then != "ask":
        raise Failure("bad_usage", "Rivals wait for you to keep one of them.", "Leave out --then.")
    if len(set(providers)) > 1 and (command.model or command.args):
        message = "A model or arguments are for one CLI, and these rivals have several."
        raise Failure("bad_usage", message, "Put them in config.toml, under [providers.NAME] args.")


def _name_endings(providers: list[str]) -> list[str]:
    """What tells rivals apart: the provider, with a number where that is not enough."""
    if len(providers) == 1:
        return [""]
    return [
        f"-{name}{providers[: index + 1].count(name) if providers.count(name) > 1 else ''}"
        for index, name in enumerate(providers)
    ]


def _arguments(command: StartTask, provider: Provider) -> tuple[str, ...]:
    if not provider.takes_tasks:
        raise Failure(
            "bad_usage", f"A {provider.name} would run the task as commands.", "Choose an agent CLI."
        )
    if command.mode is None:
        return command.args
    if command.mode not in provider.permission_modes:
        message = f"The {provider.name} provider has no mode `{command.mode}`."
        raise Failure("bad_usage", message, "Leave the mode out, and set it in the program's own config.")
    return (*provider.permission_modes[command.mode], *command.args)


class Starter:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        spawner: Spawner,
        deliveries: DeliveryService,
        approvals: Approvals,
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._spawner = spawner
        self._deliveries = deliveries
        self._approvals = approvals
        self._naming = asyncio.Lock()  # held from choosing a name to taking it

    async def queue(self, caller: Caller, command: StartTask) -> list[Agent]:
        """Add an agent for each provider. All that can be refused now is refused before any is added."""
        check_message(command.text)
        check_command_line(command.check)
        given = self._spawner.usual_provider(command.class_) if command.provider is None else command.provider
        providers = [each.strip() for each in given.split(",")]
        _check_rivals(command, providers)
        async with self._naming:
            plan = await self._plan(caller, command, providers)
            task = Task(
                message=naming.commit_message(command.text),
                start=plan.start,
                base=plan.base,
                then=command.then,
                check=command.check,
                rivals=new_id("t") if len(providers) > 1 else None,
            )
            agents = [
                await self._draft(caller, command, task, *each)
                for each in zip(plan.names, providers, strict=True)
            ]
            await asyncio.gather(*(self._add(agent, command.text) for agent in agents))
        if command.check is None and command.then != "pr":
            self._approvals.ask(plan.project, "check")  # now, while a person is there
        return agents

    async def _plan(self, caller: Caller, command: StartTask, providers: list[str]) -> planning.Plan:
        git = Git.at(
            caller.directory(command.cwd or "."), caller.environment, self._services.settings.current
        )
        is_named = command.name is not None
        stem = name_for(command.text) if command.name is None else check_name(command.name, "agent")
        taken = None if is_named else {agent.name for agent in self._roster}
        endings = _name_endings(providers)
        return await self._services.workers.run(planning.plan, git, command.base, stem, endings, taken)

    async def _draft(self, caller: Caller, command: StartTask, task: Task, name: str, provider: str) -> Agent:
        arguments = _arguments(command, find_provider(provider, self._services.settings.directory))
        spawn = AgentSpawn(
            name, provider, command.cwd, model=command.model, class_=command.class_, args=arguments
        )
        agent = self._spawner.draft(caller, spawn)
        await self._launcher.prepare(agent)  # which finds its program, or says that it cannot
        agent.record = replace(agent.record, task=task)
        return agent

    async def _add(self, agent: Agent, text: str) -> None:
        """The agent and its prompt are stored together."""
        self._roster.add(agent)
        self._launcher.refresh_workspace(agent)
        await self._deliveries.send(self._deliveries.draft(agent, text))
