"""Steps that an agent does. Their ids follow from the attempt, so a later session finds what was asked."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.agents import AgentPause, AgentResume, AgentSpawn
from tauwatch.protocol.commands.runs import RunStart
from tauwatch.protocol.results.messages import DeliveryState
from tauwatch.protocol.results.requests import RequestStatus
from tauwatch.protocol.results.runs import RunState
from tauwatch.runtime.agents import commands as agents
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.automations.blueprint import Step
from tauwatch.runtime.automations.run import Outcome, Run
from tauwatch.runtime.automations.scope import Scope
from tauwatch.runtime.delivery.service import check_message, still_queued
from tauwatch.runtime.dispatch import Caller
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.requests.commands import deliver
from tauwatch.runtime.stamps import digest

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime

T = TypeVar("T")
_DECORATION = " \t\"'`*."


def _chosen(outcome: Outcome, choices: tuple[str, ...]) -> Outcome:
    word = outcome.output.strip().partition("\n")[0].strip(_DECORATION).casefold()
    for choice in choices:
        if choice.strip(_DECORATION).casefold() == word:
            return Outcome(choice)
    return Outcome(outcome.output, f"The reply is none of the choices: {one_line(outcome.output)}")


class Workers:
    def __init__(self, run: Run, caller: Caller, runtime: Runtime) -> None:
        self._run, self._caller, self._runtime = run, caller, runtime
        self._starting: dict[str, asyncio.Task[Any]] = {}

    async def _whole(self, path: str, work: Coroutine[Any, Any, T]) -> T:
        """It is not cut short, and `stop` waits for it."""
        self._starting[path] = task = self._runtime.services.tasks.start_for_caller(work)
        return await asyncio.shield(task)

    async def execute(self, path: str, step: Step, scope: Scope, is_new: bool) -> Outcome:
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
            if await self._runtime.requests.get(request_id) is None:
                await self._whole(path, self._ask(path, step, scope, prompt, request_id))
            outcome = await self._reply(path, request_id)
        return _chosen(outcome, step.choices) if step.choices and outcome.error is None else outcome

    async def _standing_request(self, path: str) -> str | None:
        """The request that an earlier attempt left queued, if it has gone out since. Else it is withdrawn."""
        runtime = self._runtime
        request = await runtime.requests.get(self._run.steps[path].standing_request or "")
        if request is None:
            return None
        if runtime.deliveries.is_held_after_failure(request.agent_id, request.message_id):
            runtime.requests.settle(request, RequestStatus.CANCELLED)
        elif request.is_pending or request.status is RequestStatus.DONE:
            self._run.change(path, agent=runtime.roster.name_of(request.agent_id), request_id=request.id)
            return request.id
        self._run.change(path, standing_request=None)
        return None

    async def _own_agent(self, path: str, step: Step, scope: Scope) -> Agent:
        """The same one in every round and attempt."""
        runtime, run, own = self._runtime, self._run, path.rpartition("/")[2]
        name = f"{own[:56]}-{digest(run.id, scope.place + own)[:6]}"
        if all(agent.name != name for agent in runtime.roster):
            provider, cwd, model = (
                scope.expand(each) or None for each in (step.provider, step.cwd, step.model)
            )
            spawn = AgentSpawn(name, provider, cwd, model=model, class_=step.class_, worktree=step.worktree)
            await agents.spawn(runtime, self._caller, spawn)
        else:
            await agents.resume(runtime, self._caller, AgentResume(name))
        agent = runtime.roster.find(name)
        if not step.keep:
            run.store(agents=run.record.agents | {name: agent.id})
        return agent

    async def _ask(self, path: str, step: Step, scope: Scope, prompt: str, request_id: str) -> None:
        runtime = self._runtime
        agent = (
            await self._own_agent(path, step, scope)
            if step.class_
            else runtime.roster.find(scope.expand(step.agent))
        )
        if not agent.provider.takes_tasks:
            raise Failure("bad_usage", f"@{agent.name} would run the prompt.", "Use a shell step.")
        if agent.launch is None and agent.id in self._run.record.agents.values():
            await agents.resume(runtime, self._caller, AgentResume(agent.id))
        self._run.change(path, agent=agent.name, directory=agent.record.cwd, request_id=request_id)
        label = f"automation {self._run.name}"
        await deliver(
            runtime, runtime.deliveries.draft(agent, prompt, label=label, request_id=request_id), self._run.id
        )

    async def _reply(self, path: str, request_id: str) -> Outcome:
        runtime = self._runtime

        def is_held() -> bool:
            return runtime.deliveries.is_held_after_failure(request.agent_id, request.message_id)

        while (request := await runtime.requests.find(request_id)).is_pending:
            if is_held():
                self._run.change(path, standing_request=request_id)
                # A retry would double it.
                return Outcome(error=still_queued(runtime.roster.name_of(request.agent_id)), cause="unknown")
            await runtime.services.bus.until(
                lambda: request_id not in runtime.requests.pending or is_held(), None, ""
            )
        if request.status is RequestStatus.DONE:
            return Outcome(request.outcome)
        if request.reply is not None:
            return Outcome(request.reply, f"Its agent says {request.status}: {one_line(request.reply, 1000)}")
        if request.status is RequestStatus.CANCELLED:
            return Outcome(error="Its request was cancelled.", cause="rejected")
        message = await runtime.deliveries.find(request.message_id) if request.undelivered else None
        may_have_arrived = message and message.state is DeliveryState.FAILED and not message.retry_safe
        return Outcome(error=request.outcome, cause="unknown" if may_have_arrived else None)

    async def _by_profile(
        self, path: str, step: Step, scope: Scope, prompt: str, caller: Caller, is_new: bool
    ) -> Outcome:
        runtime, services = self._runtime, self._runtime.services
        caller = replace(caller, cwd=caller.directory(scope.expand(step.cwd) or "."))
        self._run.change(path, run_id=caller.id_for("run"))
        start = RunStart(step.profile or "", prompt, provider=scope.expand(step.provider) or None)
        run = await self._whole(path, runtime.runs.start(start, caller, None))
        was_cut_off = not is_new and not run.is_running
        await services.bus.until(lambda: not run.is_running, None, "")
        if run.view.state is not RunState.COMPLETED:
            runtime.inbox.close("", f"{run.id} failed")  # this run's own item says it
            error = f"{run.id} has {run.view.state}. {run.view.error or ''}".strip()
            is_cancelled = run.view.state is RunState.CANCELLED
            return Outcome(
                error=error, cause="unknown" if was_cut_off else "rejected" if is_cancelled else None
            )
        commits = [
            each for each in await services.journal.events(run.id, 0, -1) if each.kind == "output_committed"
        ]
        if commits:
            return Outcome((await runtime.inbox.find(commits[-1].payload["item_id"])).body.rstrip("\n"))
        has_output = any(
            each.path.startswith("output/") for each in await services.workers.run(run.folder.files)
        )
        return Outcome(
            (await services.workers.run(run.folder.output, "output")).rstrip("\n") if has_output else ""
        )

    def withdraw(self, path: str) -> None:
        ledger = self._runtime.requests
        if request := ledger.pending.get(self._run.steps[path].view.request_id or ""):
            ledger.settle(request, RequestStatus.CANCELLED)

    async def stop(self, path: str) -> None:
        if starting := self._starting.pop(path, None):
            await asyncio.wait([starting])
        self.withdraw(path)
        if run_id := self._run.steps[path].view.run_id:
            with contextlib.suppress(Failure):  # it may never have started
                await (await self._runtime.runs.find(run_id)).stop(RunState.CANCELLED)

    async def _pause(self, agent: Agent, at_once: bool) -> None:
        runtime = self._runtime

        def is_done() -> bool:
            is_busy = agent.readiness.activity in (Activity.WORKING, Activity.BLOCKED)
            return at_once or agent.launch is None or not (is_busy or runtime.deliveries.mailbox(agent).open)

        await runtime.services.bus.until(is_done, None, "")
        if any(run.id == self._run.id for run in runtime.automations.going):
            return  # it has been resumed meanwhile
        with contextlib.suppress(Failure):  # it has been deleted
            await agents.pause(runtime, self._caller, AgentPause(agent.id))

    async def dismiss(self, at_once: bool) -> None:
        """Pause the agents that this run started, or each night would leave more of them."""
        own = filter(None, map(self._runtime.roster.get, self._run.record.agents.values()))
        await asyncio.gather(*(self._pause(agent, at_once) for agent in own))
