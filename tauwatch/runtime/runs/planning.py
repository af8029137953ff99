"""Works out a run's scope, instructions and command line from its profile and its command."""

import json
from pathlib import Path

import msgspec

from tauwatch.common.names import check_name
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.detached import Program
from tauwatch.runtime.library import memory
from tauwatch.runtime.library.formats import Profile
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.providers.assistant import as_task
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.runs.confinement import confine
from tauwatch.runtime.runs.process import Briefing
from tauwatch.runtime.runs.run import Run


def scope_of(name: str | None, agent: Agent | None, project: str) -> tuple[str, str]:
    """Return the name of the run's scope, and where its persist/ is kept."""
    if name is not None:
        return check_name(name, "scope"), memory.scope_files(f"named/{name}")
    if agent:
        return f"@{agent.name}", memory.scope_files(f"agents/{agent.id}")
    return project, memory.project_files(project)


def instructions_for(profile: Profile, has_conversation: bool) -> str:
    roots = profile.workspace
    rules = (
        "This is a tauwatch run: one task in your working directory, with nobody to answer questions.",
        has_conversation and "input/conversation.md holds a snapshot of an agent's conversation.",
        "persist" in roots.visible_roots and "persist/ is the memory that earlier runs left.",
        f"Write only in: {', '.join(f'{name}/' for name in roots.writable) or 'no folder'}.",
        "persist" in roots.writable and "What you leave in persist/ is kept for later runs.",
        profile.presentation == "foreground"
        and "Write your result to a file, and publish it with tauwatch's `commit` tool. Only that is seen.",
        "Last, call tauwatch's `finish` tool. Without that the run fails, and nothing is kept.",
    )
    return "\n".join([*(rule for rule in rules if isinstance(rule, str)), "", profile.instructions]).strip()


async def command_for(
    run: Run, profile: Profile, program: str, prompt: str, environment: dict[str, str]
) -> tuple[Program, Briefing]:
    provider = await PROVIDERS[profile.provider].release(program, environment, run.view.workspace)
    workspace = Path(run.view.workspace)
    instructions = (
        instructions_for(profile, run.view.agent is not None) if provider.headless else profile.instructions
    )
    plan = LaunchPlan(
        cwd=str(workspace),
        args=profile.args,
        add_dirs=(),
        model=profile.model,
        conversation_id=None,
        is_first=True,
        resumes=False,
        environment=environment,
        folder=run.folder.private,
        long_messages=workspace,
        instructions=instructions,
        is_confined=profile.workspace.confined,
    )
    arguments, variables = await provider.headless_launch(program, plan)
    task = as_task(
        prompt if prompt.strip() else "Do the task in your instructions.", as_command=False
    ).rstrip()
    briefing = Briefing(task, instructions, profile.model, str(provider.run_records(plan)), plan.is_confined)
    run.folder.briefing.write_text(json.dumps(msgspec.to_builtins(briefing)))
    start = Program(
        argv=[program, *arguments],
        cwd=plan.cwd,
        environment=environment | variables,
        input=None if provider.headless else str(workspace / "input" / "prompt.md"),
        log=str(run.folder.log),
    )
    if plan.is_confined:
        state = [Path(plan.cwd, each) for each in provider.state_paths(plan)]
        start = confine(start, run.folder, profile.workspace.writable, state)
    return start, briefing
