"""Walks a run's steps. Each decision follows from the stored state, so any session can take the walk up."""

import asyncio
import contextlib
import logging
from dataclasses import replace

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.automations import State
from tauwatch.runtime.automations import loading, notices
from tauwatch.runtime.automations.agent_steps import AgentSteps
from tauwatch.runtime.automations.context import StepContext
from tauwatch.runtime.automations.run import AutomationRun, StepOutcome
from tauwatch.runtime.automations.scope import Scope
from tauwatch.runtime.automations.shell import UNKNOWN, Shells
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.library.blueprints.blueprint import BlueprintPlan, Step, seconds

log = logging.getLogger(__name__)
_SHELLS_AT_ONCE = 32
_TIME_TO_LOOK = 1.0  # seconds past its timeout, for a step that may have ended while no session ran


class KeptValue(Struct, frozen=True):
    """The value that a state step keeps between runs. It is stored in the journal."""

    value: str


class Engine:
    """Runs the steps of one run, with their needs, retries and timeouts."""

    def __init__(self, run: AutomationRun, plan: BlueprintPlan, caller: Caller, context: StepContext) -> None:
        self.run = run
        self._plan = plan
        self._context = context
        self._services = context.services
        self._shells = Shells(run, caller, self._services)
        self.agent_steps = AgentSteps(run, caller, context)
        self._shell_slots = asyncio.Semaphore(_SHELLS_AT_ONCE)

    async def walk(self) -> StepOutcome:
        first = self._plan.blueprint
        cut_off = list(filter(self._shells.is_lost, self._shells_running))
        await asyncio.gather(*map(self._shells.stop, cut_off))
        for path in cut_off:
            self.run.finish(path, UNKNOWN)
            notices.report_failure(self._context.inbox, self.run, f"{path}: {UNKNOWN.error}")
        return await self._all(Scope(self.run, first.name, self.run.record.inputs, first.steps), None)

    async def _all(self, scope: Scope, output: str | None) -> StepOutcome:
        run = self.run
        prefix = scope.prefix
        run.lay_out(scope.steps, prefix, scope.parent)
        settled = {name: asyncio.Event() for name in scope.steps}

        async def in_its_turn(name: str, step: Step) -> None:
            for need in step.needs:
                await settled[need].wait()
            if all(run.steps[prefix + need].lets_pass for need in step.needs):
                await self._step(prefix + name, step, scope)
            settled[name].set()

        async with asyncio.TaskGroup() as group:
            for name, step in scope.steps.items():
                group.create_task(in_its_turn(name, step))
        records = (run.steps[prefix + name] for name in scope.steps)
        if failed := [each for each in records if each.view.state is State.FAILED and not each.lets_pass]:
            worst = min(failed, key=lambda each: ("unknown", None, "rejected").index(each.cause))
            return StepOutcome(
                error=f"{worst.path.removeprefix(prefix)}: {worst.view.error}", cause=worst.cause
            )
        return StepOutcome(scope.output(output))

    def _is_skipped(self, step: Step, scope: Scope) -> bool:
        """Whether a step is left out. Branches that were not taken end where they meet one that was."""
        before = {self.run.steps[scope.prefix + need].view.state for need in step.needs}
        return before == {State.SKIPPED} or (step.when is not None and not scope.holds(step.when))

    async def _step(self, path: str, step: Step, scope: Scope) -> None:
        run = self.run
        if run.steps[path].view.state.has_ended:
            return
        if run.steps[path].view.state is State.PENDING and self._is_skipped(step, scope):
            run.finish(path, StepOutcome(), State.SKIPPED)
        while not run.steps[path].view.state.has_ended:
            if run.steps[path].retried and run.steps[path].view.state is State.PENDING:
                await asyncio.sleep(seconds(step.retry_delay))
            async with self._shell_slots if step.kind == "shell" else contextlib.nullcontext():
                outcome = await self._attempt(path, step, scope)
            if (record := run.steps[path]).view.state.has_ended:  # by a decision
                break
            if outcome.error and not outcome.cause and record.retried < step.retries:
                run.change(
                    path,
                    "step_retrying",
                    state=State.PENDING,
                    error=outcome.error,
                    retried=record.retried + 1,
                )
                run.reopen(path)
            else:
                run.finish(path, outcome)
            if step.kind == "shell":
                self._shells.forget(path)
            elif step.kind == "approval":
                notices.withdraw(self._context.inbox, run, path)
        record = run.steps[path]
        if not record.lets_pass and (record.cause == "unknown" or not (record.cause or scope.is_guarded)):
            notices.report_failure(self._context.inbox, run, f"{path}: {record.view.error}")

    async def _attempt(self, path: str, step: Step, scope: Scope) -> StepOutcome:
        run = self.run
        services = self._services
        if is_new := run.steps[path].view.state is State.PENDING:
            if self._services.stop_requested.is_set():
                await asyncio.Future()  # it is left to the next session
            run.begin(path)
            with services.in_flight.change():  # so that a restart does not come before its program's start
                await services.journal.stored()
        left = None
        if step.timeout is not None:
            left = seconds(step.timeout)
            if not is_new:
                least = 0 if step.kind == "approval" else _TIME_TO_LOOK
                left = max(run.steps[path].began + left - services.now(), least)
        try:
            async with asyncio.timeout(left):
                return await self._act(path, step, scope, is_new)
        except TimeoutError:
            await self.stop(path)
            is_unknown = any(each.cause == "unknown" for each in run.under(path))
            error = f"It timed out after {seconds(step.timeout or 0):g}s."
            return StepOutcome(error=error, cause="unknown" if is_unknown else None)
        except (Failure, OSError) as failure:
            return StepOutcome(error=str(failure))
        except Exception:
            log.exception("A %s step failed", step.kind)
            await self.stop(path)
            return StepOutcome(error="tauwatch hit a bug.", cause="unknown")

    async def _act(self, path: str, step: Step, scope: Scope, is_new: bool) -> StepOutcome:
        """Do one attempt at a step.

        What changes only the journal does so last, and so in one transaction with the step's end.
        """
        run = self.run
        inbox = self._context.inbox
        match step.kind:
            case "shell":
                return await self._shells.execute(path, step, scope, is_new)
            case "task" | "decision":
                return await self.agent_steps.execute(path, step, scope, is_new)
            case "approval":
                if path not in run.asking:
                    notices.ask(inbox, run, path, scope.expand(step.prompt).strip() or f"Go on with {path}?")
                # For the step and not its item, since `automation approve` needs no item to be open.
                await self._services.bus.until(lambda: path not in run.asking, None, "")
                return StepOutcome()
            case "notify":
                notices.notify(inbox, run, path, scope.expand(step.title), text := scope.expand(step.text))
                return StepOutcome(text)
            case "state":
                return await self._state(step, scope)
            case "loop":
                return await self._loop(path, step, scope)
        called = self._plan.blueprints[step.blueprint]
        inputs = loading.inputs_for(called, {name: scope.expand(each) for name, each in step.inputs.items()})
        inner = replace(
            scope.inside(path, step), blueprint=called.name, inputs=inputs, steps=called.steps, outer=None
        )
        return await self._all(inner, called.output)

    async def _state(self, step: Step, scope: Scope) -> StepOutcome:
        journal = self._services.journal
        key = digest(scope.blueprint, scope.expand(step.key))
        if step.value is None:
            kept = await journal.load("kept", KeptValue, id=key)
            return StepOutcome(kept[0].value if kept else scope.expand(step.default))
        journal.put(TableRow("kept", key, "", True, KeptValue(value := scope.expand(step.value))))
        return StepOutcome(value)

    async def _loop(self, path: str, step: Step, scope: Scope) -> StepOutcome:
        spent = self.run.steps[path].rounds_spent
        for number in range(spent + 1, spent + step.max + 1):
            inner = scope.inside(path, step, number)
            outcome = await self._all(inner, step.output)
            if outcome.error or (step.until is not None and inner.holds(step.until)):
                return outcome
        if step.until is None:
            return outcome
        self.run.change(path, rounds_spent=spent + step.max)
        return StepOutcome(outcome.output, f"`until` did not hold after round {spent + step.max}, its last.")

    def cancel(self, path: str | None) -> list[str]:
        """Withdraw the requests and approvals of the steps under `path`, and return the active steps."""
        active = [each.path for each in self.run.under(path) if each.view.state.is_active]
        for each in active:
            self.agent_steps.withdraw(each)
            if each in self.run.asking and each != path:
                self.run.finish(each, StepOutcome(), State.CANCELLED)
                notices.withdraw(self._context.inbox, self.run, each)
        return active

    async def end_processes(self) -> None:
        await asyncio.gather(*(self._shells.stop(each) for each in self._shells_running))

    @property
    def _shells_running(self) -> list[str]:
        views = ((path, each.view) for path, each in self.run.steps.items())
        return [path for path, view in views if view.kind == "shell" and view.state is State.RUNNING]

    async def stop(self, path: str | None) -> None:
        """Stop what the steps under `path` have set going, once nothing walks them."""
        steps = self.run.steps
        active = self.cancel(path)
        stops = []
        for each in active:
            runner = self._shells if steps[each].view.kind == "shell" else self.agent_steps
            stops.append(runner.stop(each))
        await asyncio.gather(*stops)
        for each in active:
            if each != path and steps[each].view.state.is_active:
                self.run.finish(each, StepOutcome(), State.CANCELLED)
