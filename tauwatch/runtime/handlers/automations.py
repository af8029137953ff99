"""Handlers of the `automation` commands."""

import asyncio
import re

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import some_of
from tauwatch.protocol.commands import automations as commands
from tauwatch.protocol.results.automations import (
    AutomationSummary,
    AutomationView,
    BlueprintView,
    Fault,
    State,
)
from tauwatch.runtime.agents.environment import split_assignment
from tauwatch.runtime.automations import loading, notices
from tauwatch.runtime.automations.run import AutomationRecord, AutomationRun
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.blueprints.reading import Invalid
from tauwatch.runtime.library.store import LibraryEntry, LibraryStore
from tauwatch.runtime.runtime import Runtime


def _view(store: LibraryStore, entry: LibraryEntry) -> BlueprintView:
    path = str(store.path(entry))
    try:
        view = loading.describe(loading.load(store, store.source(LibraryEntry.named(*entry))))
    except Failure as failure:
        faults = failure.faults if isinstance(failure, Invalid) else (Fault(path, None, None, str(failure)),)
        view = BlueprintView("", faults=faults)
    return replace(view, name=entry.name, origin=store.origin(entry), path=path)


@handles(commands.AutomationList)
async def list_blueprints(
    runtime: Runtime, caller: Caller, command: commands.AutomationList
) -> list[BlueprintView]:
    store = runtime.library.store
    return await asyncio.to_thread(lambda: [_view(store, each) for each in store.entries("automations")])


@handles(commands.AutomationNew)
async def new(runtime: Runtime, caller: Caller, command: commands.AutomationNew) -> BlueprintView:
    store = runtime.library.store
    entry = LibraryEntry.named("automations", command.name)
    async with runtime.library.saving:
        if store.has_own(entry):
            raise Failure("name_in_use", f"There is already {entry}.", "Pick another name.")
        example = store.text(LibraryEntry.named("automations", command.from_))
        text = re.sub(r"(?m)^name *=.*", f'name = "{command.name}"', example, count=1)
        await asyncio.to_thread(store.save, entry, text)
    return await asyncio.to_thread(_view, store, entry)


@handles(commands.AutomationValidate)
async def validate(runtime: Runtime, caller: Caller, command: commands.AutomationValidate) -> BlueprintView:
    try:
        view = loading.describe(await runtime.automations.plan(command.blueprint, caller))
    except Invalid as invalid:
        invalid.result = BlueprintView(command.blueprint, faults=invalid.faults)
        raise
    store = runtime.library.store
    entry = LibraryEntry("automations", command.blueprint)
    return replace(view, origin=store.origin(entry)) if entry in store.entries("automations") else view


async def _outcome(
    runtime: Runtime,
    run: AutomationRun,
    command: commands.AutomationRun | commands.AutomationShow | commands.AutomationResume,
) -> AutomationView:
    if command.wait:
        try:
            await runtime.services.bus.until(
                lambda: not run.record.is_open, command.timeout, "the run to end"
            )
        except Failure as timeout:
            timeout.hint = "It goes on."
            timeout.result = run.view()
            raise
        await runtime.services.journal.settled()
        if run.state is not State.COMPLETED:
            message = f"The run {'failed' if run.state is State.FAILED else 'was cancelled'}."
            raise Failure("run_failed", message, run.record.summary.error or "", result=run.view())
    return run.view()


@handles(commands.AutomationRun)
async def start(runtime: Runtime, caller: Caller, command: commands.AutomationRun) -> AutomationView:
    automations = runtime.automations
    run_id = caller.id_for("auto")
    if (run := await automations.stored(run_id)) is None:
        plan = await automations.plan(command.blueprint, caller)
        run = automations.start(run_id, plan, dict(map(split_assignment, command.input)), caller)
    return await _outcome(runtime, run, command)


@handles(commands.AutomationRuns)
async def list_runs(
    runtime: Runtime, caller: Caller, command: commands.AutomationRuns
) -> list[AutomationSummary]:
    latest = -1 if command.latest is None else min(max(command.latest, 0), 10**9)
    listed = [
        each.summary
        for each in await runtime.services.journal.load("automations", AutomationRecord, latest=latest)
    ]
    known = {each.run_id for each in listed}
    return [run.record.summary for run in runtime.automations.going if run.id not in known] + listed


@handles(commands.AutomationShow)
async def show(runtime: Runtime, caller: Caller, command: commands.AutomationShow) -> AutomationView:
    return await _outcome(runtime, await runtime.automations.find(command.run), command)


@handles(commands.AutomationApprove)
async def approve(runtime: Runtime, caller: Caller, command: commands.AutomationApprove) -> AutomationView:
    run = await runtime.automations.find(command.run)
    if command.step is not None and command.step not in run.steps:
        raise Failure("not_found", f"That run has no step {command.step[:80]!r}.", "See `automation show`.")
    waiting = sorted(path for path in run.asking if command.step in (None, path))
    if len(waiting) > 1:
        raise Failure("bad_usage", f"Several approvals wait: {some_of(waiting)}.", "Name one with --step.")
    if not waiting:
        decided = [each for each in run.under(command.step) if each.view.decided_by]
        hint = "".join(
            f"{each.path} was {each.view.output} by {each.view.decided_by}." for each in decided[-1:]
        )
        raise Failure("conflict", "No such approval waits.", hint or f"The run is {run.state}.")
    notices.decide(runtime.inbox, run, waiting[0], not command.reject, caller.device)
    return run.view()


@handles(commands.AutomationResume)
async def resume(runtime: Runtime, caller: Caller, command: commands.AutomationResume) -> AutomationView:
    return await _outcome(runtime, await runtime.automations.resume(command.run), command)


@handles(commands.AutomationCancel)
async def cancel(runtime: Runtime, caller: Caller, command: commands.AutomationCancel) -> AutomationView:
    return (await runtime.automations.cancel(command.run)).view()
