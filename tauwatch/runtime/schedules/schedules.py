"""The session's schedules, and the one timer that serves them all."""

import asyncio
import os
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.automations import ScheduleView
from tauwatch.runtime.automations.automations import Automations
from tauwatch.runtime.automations.run import AutomationChanged, AutomationRun
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.schedules import timing
from tauwatch.runtime.services import Services

LONGEST_SLEEP = 60.0  # timers stand still while a machine sleeps, and do not follow a clock that is set
MISSED_AFTER = 2 * LONGEST_SLEEP
MOST_QUEUED = 10


class Schedule(Struct, frozen=True):
    """One schedule, and when it is next due.

    Stored in the journal: a new field needs a default.
    """

    id: str
    view: ScheduleView
    anchor: float
    due: float | None = None


class ScheduleChanged(Struct, frozen=True):
    pass


class Schedules:
    """Stores the schedules, and starts a run when one is due."""

    def __init__(self, services: Services, automations: Automations) -> None:
        self._services = services
        self._automations = automations
        self.all: dict[str, Schedule] = {}  # by name
        self.changing = asyncio.Lock()  # held by commands and launches
        self.timer: asyncio.TimerHandle | None = None
        self._is_stopped = False
        services.bus.subscribe(AutomationChanged, self._run_changed)

    async def load(self) -> None:
        stored = await self._services.journal.load("schedules", Schedule, only_open=True)
        self.all = {each.view.name: each for each in stored}
        self.wake()

    def stop(self) -> None:
        self._is_stopped = True

    def find(self, name: str) -> Schedule:
        if name not in self.all:
            raise Failure(
                "not_found", f"There is no schedule {name[:80]!r}.", "See `tauwatch schedule list`."
            )
        return self.all[name]

    def store(self, schedule: Schedule, event: str, **changes: Any) -> ScheduleView:
        view = replace(schedule.view, next_at=timing.in_zone(schedule.due, schedule.view.zone), **changes)
        if view.state != "paused":
            view = replace(view, state="finished" if schedule.due is None else "active")
        self.all[view.name] = schedule = replace(schedule, view=view)
        if is_removed := event == "schedule_removed":
            del self.all[view.name]
        row = TableRow("schedules", schedule.id, "", not is_removed, schedule)
        self._services.journal.record("", event, {"name": view.name, "next_at": view.next_at}, row)
        self._services.bus.publish(ScheduleChanged())
        return view

    def going(self, name: str) -> AutomationRun | None:
        return next((run for run in self._automations.going if run.record.summary.schedule == name), None)

    def _came_due(self, schedule: Schedule, now: float) -> None:
        """Queue or skip a run. That is stored with the next time, so a crash neither drops nor doubles it."""
        view = schedule.view
        is_busy = view.queued > 0 or self.going(view.name) is not None
        recent = timing.next_time(view, now - MISSED_AFTER, schedule.anchor)
        is_missed = view.missed == "skip" and (recent is None or recent > now)
        is_skipped = is_missed or view.queued >= MOST_QUEUED or (is_busy and view.overlap == "skip")
        self.store(
            replace(schedule, due=timing.next_time(view, now, schedule.anchor)),
            "schedule_skipped" if is_skipped else "schedule_due",
            queued=view.queued + (not is_skipped),
            skipped=view.skipped + is_skipped,
        )

    def wake(self) -> None:
        """Start what is due, and sleep until the next is."""
        if self.timer:
            self.timer.cancel()
        self.timer = None
        now = self._services.now()
        if self._is_stopped:
            return
        for schedule in list(self.all.values()):
            if schedule.due is not None and schedule.due <= now:
                self._came_due(schedule, now)
        if any(each.view.queued and not self.going(name) for name, each in self.all.items()):
            self._services.tasks.start(self._launch_queued())
        if times := [each.due for each in self.all.values() if each.due is not None]:
            self.timer = asyncio.get_running_loop().call_later(
                min(min(times) - now, LONGEST_SLEEP), self.wake
            )

    def _run_changed(self, event: AutomationChanged) -> None:
        if event.run.record.summary.schedule and not event.run.record.is_open:
            asyncio.get_running_loop().call_soon(self.wake)

    async def _launch_queued(self) -> None:
        async with self.changing:
            for name in list(self.all):
                if self.all[name].view.queued and not self.going(name) and not self._is_stopped:
                    await self.launch(name, was_queued=True)

    async def launch(self, name: str, was_queued: bool = False) -> AutomationRun:
        """Start a schedule's run, from its blueprint as it is now. The caller holds `changing`."""
        automations = self._automations
        view = self.all[name].view
        run_id = new_id("auto")
        try:
            caller = Caller(view.directory, await automations.environment_of(self.all[name].id))
            run = automations.start(
                run_id, await automations.plan(view.blueprint, caller), view.inputs, caller, name
            )
        except (Failure, OSError) as error:
            title = os.path.basename(view.blueprint).removesuffix(".toml")
            run = automations.note_failed_launch(run_id, title, view.directory, name, str(error))
        self.store(
            self.all[name],
            "schedule_launched",
            queued=self.all[name].view.queued - was_queued,
            last_run=run.id,
        )
        return run
