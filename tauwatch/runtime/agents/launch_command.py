"""Builds the command line, environment and files with which an agent is launched."""

import asyncio
import os
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.runtime.agents import environment
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.ports import port_variables
from tauwatch.runtime.agents.record import AgentRecord
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.providers.base import LaunchPlan, Provider
from tauwatch.runtime.services import Services


class LaunchCommand(Struct, frozen=True):
    """A launch that is ready to start: its command line, environment and directory."""

    provider: Provider
    argv: list[str]
    environment: dict[str, str]
    skills_left_out: list[str]
    missing: list[str]
    cwd: str


class LaunchFiles(Protocol):
    """What the library gives an agent as it is launched."""

    def instructions_for(self, record: AgentRecord, memory: Path) -> str: ...

    def copy_memory(self, record: AgentRecord, folder: Path) -> list[str]: ...

    def describe_skills(self, folder: Path) -> dict[str, str]: ...

    def copy_skills(self, record: AgentRecord, folder: Path, can_take: bool) -> list[str]: ...


class CommandBuilder:
    """Joins an agent's record, the settings and the library into a `LaunchCommand`."""

    def __init__(self, services: Services, library: LaunchFiles) -> None:
        self._services = services
        self._library = library

    async def build(
        self, agent: Agent, record: AgentRecord | None = None, *, fresh: bool = False, path: str | None = None
    ) -> LaunchCommand:
        """The next launch's command line. Whatever can be refused is refused here, changing nothing.

        `path` is where else to look for a program that is no longer on the agent's own PATH.
        """
        record = record or agent.record
        if not os.path.isdir(record.cwd):
            hint = f"Restore it, or use `agent set {agent.name} cwd=DIR`."
            raise Failure("bad_input", f"The directory {record.cwd} is gone.", hint)
        resumes = not fresh and record.launched_in == record.cwd
        cwd = record.last_directory if resumes and os.path.isdir(record.last_directory or "") else None
        env = await asyncio.to_thread(port_variables, record.cwd)
        env |= environment.for_launch(agent, record.generation + 1, self._services)
        env["PWD"] = cwd or record.cwd
        provider = find_provider(record.provider, self._services.settings.directory, record.definition)
        settings = self._services.settings.current
        args = record.args
        if provider.is_personal and settings.terminal.shell:
            env["SHELL"] = os.path.expanduser(settings.terminal.shell)
        if record.provider in settings.providers and not provider.takes_program:
            args = (*settings.providers[record.provider].args, *args)
        model = record.switched_model or record.model
        if any("\0" in word for word in (*args, model or "", *env, *env.values())):
            raise Failure("bad_input", "An argument or variable holds a NUL character.")
        try:
            program = provider.locate(args, env, record.cwd)
        except Failure:
            if not record.generation:
                raise
            # It has moved since, as with a new version of Node. Its interpreter may have moved with it.
            env["PATH"] = os.pathsep.join(filter(None, (env["PATH"], path, os.environ.get("PATH"))))
            program = provider.locate(args, env, record.cwd)
        provider = await provider.release(program, env, record.cwd)
        agent.long_messages.mkdir(parents=True, exist_ok=True)
        skills = agent.folder / "library" / "skills"
        instructions = self._library.instructions_for(record, agent.memory)
        if "\0" in instructions:
            raise Failure("bad_input", "The instructions hold a NUL character.")
        left_out = await asyncio.to_thread(self._library.copy_skills, record, skills, provider.takes_skills)
        plan = LaunchPlan(
            cwd=record.cwd,
            args=args,
            add_dirs=record.add_dirs,
            model=model,
            has_switched_model=record.switched_model is not None,
            conversation_id=None if fresh else record.resumable_conversation,
            forks=None if fresh else record.conversation_to_fork,
            is_first=record.generation == 0 and not record.history_until,
            resumes=resumes,
            has_new_args=record.has_new_args,
            has_moved=cwd is not None,
            mode=record.mode,
            environment=env,
            folder=agent.folder,
            long_messages=agent.long_messages,
            instructions=instructions,
            skills=skills if skills.exists() else None,
            skill_descriptions=await asyncio.to_thread(self._library.describe_skills, skills),
            missing=await asyncio.to_thread(self._library.copy_memory, record, agent.memory),
        )
        arguments = await provider.arguments(program, plan)
        return LaunchCommand(
            provider,
            [program, *arguments],
            env | provider.variables(plan),
            left_out if provider.is_assistant else [],
            plan.missing,
            cwd or record.cwd,
        )
