"""Handlers of the `schedule` commands."""

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.common.texts import printable
from tauwatch.protocol.commands import automations as commands
from tauwatch.protocol.results.automations import AutomationView, ScheduleView, State
from tauwatch.runtime.agents.environment import split_assignment
from tauwatch.runtime.automations import loading
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.blueprints.reading import NAME
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.schedules import timing
from tauwatch.runtime.schedules.schedules import Schedule

Change = commands.ScheduleCreate | commands.ScheduleUpdate


async def _with_blueprint(
    runtime: Runtime, caller: Caller, view: ScheduleView, command: Change
) -> ScheduleView:
    if command.blueprint is None and not command.input:
        return view
    reference = view.blueprint if command.blueprint is None else command.blueprint
    plan = await runtime.automations.plan(reference, caller)
    inputs = (view.inputs if command.blueprint is None else {}) | dict(map(split_assignment, command.input))
    loading.inputs_for(plan.blueprint, inputs)
    is_name = NAME.fullmatch(reference) and plan.first.endswith(".toml")
    return replace(view, blueprint=reference if is_name else plan.first, inputs=inputs)


async def _apply(
    runtime: Runtime, caller: Caller, schedule: Schedule, command: Change, is_here: bool
) -> ScheduleView:
    schedules = runtime.schedules
    services = runtime.services
    wanted = await _with_blueprint(runtime, caller, schedule.view, command)
    # It may have come due meanwhile.
    schedule = schedules.all.get(command.name, schedule)
    now = services.now()
    view = replace(
        schedule.view,
        blueprint=wanted.blueprint,
        inputs=wanted.inputs,
        directory=printable(caller.directory(".")) if is_here else schedule.view.directory,
        **{
            key: value
            for key in ("zone", "missed", "overlap")
            if (value := getattr(command, key)) is not None
        },
    )
    if is_retimed := (command.cron, command.every, command.at) != (None, None, None):
        view = replace(view, cron=command.cron, every=command.every, at=command.at)
        schedule = replace(schedule, anchor=now)
    if is_retimed or command.zone is not None or command.name not in schedules.all:
        timing.check(view, now)
        due = None if view.state == "paused" else timing.next_time(view, now, schedule.anchor)
        schedule = replace(schedule, due=due)
    if is_here:
        runtime.automations.keep_environment(schedule.id, runtime.automations.inherited(caller))
    view = schedules.store(replace(schedule, view=view), "schedule_set")
    schedules.wake()
    return view


@handles(commands.ScheduleCreate)
async def create(runtime: Runtime, caller: Caller, command: commands.ScheduleCreate) -> ScheduleView:
    async with runtime.schedules.changing:
        if check_name(command.name, "schedule") in runtime.schedules.all:
            raise Failure(
                "name_in_use", f"There is already a schedule {command.name!r}.", "See `schedule update`."
            )
        zone = command.zone or timing.local_zone(caller.environment)
        view = ScheduleView(name=command.name, blueprint=command.blueprint, zone=zone, directory="")
        return await _apply(runtime, caller, Schedule(new_id("s"), view, 0), command, is_here=True)


@handles(commands.ScheduleUpdate)
async def update(runtime: Runtime, caller: Caller, command: commands.ScheduleUpdate) -> ScheduleView:
    async with runtime.schedules.changing:
        return await _apply(runtime, caller, runtime.schedules.find(command.name), command, command.here)


@handles(commands.ScheduleList)
async def list_schedules(
    runtime: Runtime, caller: Caller, command: commands.ScheduleList
) -> list[ScheduleView]:
    return [each.view for each in runtime.schedules.all.values()]


@handles(commands.SchedulePause)
@handles(commands.ScheduleResume)
@handles(commands.ScheduleRemove)
async def switch(
    runtime: Runtime,
    caller: Caller,
    command: commands.SchedulePause | commands.ScheduleResume | commands.ScheduleRemove,
) -> ScheduleView:
    async with (schedules := runtime.schedules).changing:
        schedule = schedules.find(command.name)
        if isinstance(command, commands.ScheduleResume):
            due = schedule.due or timing.next_time(schedule.view, runtime.services.now(), schedule.anchor)
            view = schedules.store(replace(schedule, due=due), "schedule_resumed", state="active")
        elif isinstance(command, commands.SchedulePause):
            view = schedules.store(replace(schedule, due=None), "schedule_paused", state="paused", queued=0)
        else:
            view = schedules.store(replace(schedule, due=None), "schedule_removed", queued=0)
            runtime.automations.keep_environment(schedule.id, {})
        schedules.wake()
        return view


@handles(commands.ScheduleRunNow)
async def run_now(runtime: Runtime, caller: Caller, command: commands.ScheduleRunNow) -> AutomationView:
    async with (schedules := runtime.schedules).changing:
        if going := schedules.going(schedules.find(command.name).view.name):
            raise Failure("conflict", f"Its last run, {going.id}, is {going.state}.", "Wait, or cancel that.")
        run = await schedules.launch(command.name)
    if run.state is State.FAILED:
        raise Failure(
            "run_failed", "The run could not start.", run.record.summary.error or "", result=run.view()
        )
    return run.view()
