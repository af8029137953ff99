"""Carries out the steps that an agent or a profile does: tasks and decisions.

Their ids follow from the attempt, so a later session finds what was asked.
"""

import asyncio
import contextlib
import json
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.runs import RunStart
from tauwatch.protocol.results.messages import DeliveryState
from tauwatch.protocol.results.requests import RequestStatus
from tauwatch.protocol.results.runs import RunState
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.automations.context import StepContext
from tauwatch.runtime.automations.run import AutomationRun, StepOutcome
from tauwatch.runtime.automations.scope import Scope
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.delivery.service import check_message, still_queued
from tauwatch.runtime.library.blueprints.blueprint import Step
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.requests.asking import deliver

T = TypeVar("T")
_DECORATION = " \t\"'`*."


def _chosen(outcome: StepOutcome, choices: tuple[str, ...]) -> StepOutcome:
    word = outcome.output.strip().partition("\n")[0].strip(_DECORATION).casefold()
    for choice in choices:
        if choice.strip(_DECORATION).casefold() == word:
            return StepOutcome(choice)
    return StepOutcome(outcome.output, f"The reply is none of the choices: {one_line(outcome.output)}")


class AgentSteps:
    """Asks for, awaits and withdraws the agent steps of one run."""

    def __init__(self, run: AutomationRun, caller: Caller, context: StepContext) -> None:
        self._run = run
        self._caller = caller
        self._context = context
        self._starting: dict[str, asyncio.Task[Any]] = {}

    async def _uninterrupted(self, path: str, work: Coroutine[Any, Any, T]) -> T:
        """Await work that must not be cut short. `stop` waits for it too."""
        self._starting[path] = task = self._context.services.tasks.start_for_caller(work)
        return await asyncio.shield(task)

    async def execute(self, path: str, step: Step, scope: Scope, is_new: bool) -> StepOutcome:
        prompt = scope.expand(step.prompt)
        if step.choices:
            choices = ", ".join(json.dumps(each, ensure_ascii=False) for each in step.choices)
            prompt = f"{prompt.rstrip()}\n\nYour answer must be exactly one of: {choices}."
        check_message(prompt)
        caller = replace(self._caller, key=digest(self._run.id, path, self._run.steps[path].view.attempts))
        if step.profile:
            outcome = await self._by_profile(path, step, scope, prompt, caller, is_new)
        else:
            request_id = await self._standing_request(path) or caller.id_for("r")
            if await self._context.requests.get(request_id) is None:
                await self._uninterrupted(path, self._ask(path, step, scope, prompt, request_id))
            outcome = await self._reply(path, request_id)
        return _chosen(outcome, step.choices) if step.choices and outcome.error is None else outcome

    async def _standing_request(self, path: str) -> str | None:
        """The request that an earlier attempt left queued, if it has gone out since. Else it is withdrawn."""
        context = self._context
        request = await context.requests.get(self._run.steps[path].standing_request or "")
        if request is None:
            return None
        if context.deliveries.is_held_after_failure(request.agent_id, request.message_id):
            context.requests.settle(request, RequestStatus.CANCELLED)
        elif request.is_pending or request.status is RequestStatus.DONE:
            self._run.change(path, agent=context.roster.name_of(request.agent_id), request_id=request.id)
            return request.id
        self._run.change(path, standing_request=None)
        return None

    async def _own_agent(self, path: str, step: Step, scope: Scope) -> Agent:
        """Spawn or resume the step's agent, which is the same one in every round and attempt."""
        context = self._context
        run = self._run
        own = path.rpartition("/")[2]
        name = f"{own[:56]}-{digest(run.id, scope.place + own)[:6]}"
        if all(agent.name != name for agent in context.roster):
            provider, cwd, model = (
                scope.expand(each) or None for each in (step.provider, step.cwd, step.model)
            )
            spawn = AgentSpawn(name, provider, cwd, model=model, class_=step.class_, worktree=step.worktree)
            await context.spawner.spawn(self._caller, spawn)
        else:
            await context.spawner.resume(self._caller, name)
        agent = context.roster.find(name)
        if not step.keep:
            run.store(agents=run.record.agents | {name: agent.id})
        return agent

    async def _ask(self, path: str, step: Step, scope: Scope, prompt: str, request_id: str) -> None:
        context = self._context
        agent = (
            await self._own_agent(path, step, scope)
            if step.class_
            else context.roster.find(scope.expand(step.agent))
        )
        if not agent.provider.takes_tasks:
            raise Failure("bad_usage", f"@{agent.name} would run the prompt.", "Use a shell step.")
        if agent.launch is None and agent.id in self._run.record.agents.values():
            await context.spawner.resume(self._caller, agent.id)
        self._run.change(path, agent=agent.name, directory=agent.record.cwd, request_id=request_id)
        label = f"automation {self._run.name}"
        message = context.deliveries.draft(agent, prompt, label=label, request_id=request_id)
        await deliver(context.requests, context.roster, context.deliveries, message, self._run.id)

    async def _reply(self, path: str, request_id: str) -> StepOutcome:
        context = self._context

        def is_held() -> bool:
            return context.deliveries.is_held_after_failure(request.agent_id, request.message_id)

        while (request := await context.requests.find(request_id)).is_pending:
            if is_held():
                self._run.change(path, standing_request=request_id)
                # A retry would double it.
                return StepOutcome(
                    error=still_queued(context.roster.name_of(request.agent_id)), cause="unknown"
                )
            await context.services.bus.until(
                lambda: request_id not in context.requests.pending or is_held(), None, ""
            )
        if request.status is RequestStatus.DONE:
            return StepOutcome(request.outcome)
        if request.reply is not None:
            return StepOutcome(
                request.reply, f"Its agent says {request.status}: {one_line(request.reply, 1000)}"
            )
        if request.status is RequestStatus.CANCELLED:
            return StepOutcome(error="Its request was cancelled.", cause="rejected")
        message = await context.deliveries.find(request.message_id) if request.undelivered else None
        may_have_arrived = message and message.state is DeliveryState.FAILED and not message.retry_safe
        return StepOutcome(error=request.outcome, cause="unknown" if may_have_arrived else None)

    async def _by_profile(
        self, path: str, step: Step, scope: Scope, prompt: str, caller: Caller, is_new: bool
    ) -> StepOutcome:
        context = self._context
        services = self._context.services
        caller = replace(caller, cwd=caller.directory(scope.expand(step.cwd) or "."))
        self._run.change(path, run_id=caller.id_for("run"))
        start = RunStart(step.profile or "", prompt, provider=scope.expand(step.provider) or None)
        await context.runs.wait_for_budget(start, caller)
        run = await self._uninterrupted(path, context.runs.start(start, caller, None))
        was_cut_off = not is_new and not run.is_running
        await services.bus.until(lambda: not run.is_running, None, "")
        if run.view.state is not RunState.COMPLETED:
            context.inbox.close("", f"{run.id} failed")  # this run's own item says it
            error = f"{run.id} has {run.view.state}. {run.view.error or ''}".strip()
            is_cancelled = run.view.state is RunState.CANCELLED
            return StepOutcome(
                error=error, cause="unknown" if was_cut_off else "rejected" if is_cancelled else None
            )
        commits = [
            each for each in await services.journal.events(run.id, 0, -1) if each.kind == "output_committed"
        ]
        if commits:
            return StepOutcome((await context.inbox.find(commits[-1].payload["item_id"])).body.rstrip("\n"))
        has_output = any(
            each.path.startswith("output/") for each in await services.workers.run(run.folder.files)
        )
        return StepOutcome(
            (await services.workers.run(run.folder.output, "output")).rstrip("\n") if has_output else ""
        )

    def withdraw(self, path: str) -> None:
        ledger = self._context.requests
        if request := ledger.pending.get(self._run.steps[path].view.request_id or ""):
            ledger.settle(request, RequestStatus.CANCELLED)

    async def stop(self, path: str) -> None:
        if starting := self._starting.pop(path, None):
            await asyncio.wait([starting])
        self.withdraw(path)
        if run_id := self._run.steps[path].view.run_id:
            with contextlib.suppress(Failure):  # it may never have started
                await (await self._context.runs.find(run_id)).stop(RunState.CANCELLED)

    async def _pause(self, agent: Agent, at_once: bool, is_resumed: Callable[[], bool]) -> None:
        context = self._context

        def is_done() -> bool:
            is_busy = agent.readiness.activity in (Activity.WORKING, Activity.BLOCKED)
            return at_once or agent.launch is None or not (is_busy or context.deliveries.mailbox(agent).open)

        await context.services.bus.until(is_done, None, "")
        if is_resumed():
            return
        with contextlib.suppress(Failure):  # it has been deleted
            await context.spawner.pause(self._caller, agent.id)

    async def dismiss(self, at_once: bool, is_resumed: Callable[[], bool]) -> None:
        """Pause the agents that this run started, or each night would leave more of them.

        They stay if the run has been resumed by the time that they are idle.
        """
        own = filter(None, map(self._context.roster.get, self._run.record.agents.values()))
        await asyncio.gather(*(self._pause(agent, at_once, is_resumed) for agent in own))
