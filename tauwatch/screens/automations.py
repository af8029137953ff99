"""The Automations screen: runs with their steps, blueprints, and schedules."""

import shlex
import time
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tauwatch.common.durations import exact_duration, parse_duration
from tauwatch.common.texts import one_line, safe_text
from tauwatch.formatting.presenting import present
from tauwatch.protocol.commands import automations as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.library import LibraryDelete, LibraryRead
from tauwatch.protocol.results.automations import (
    AutomationSummary,
    AutomationView,
    BlueprintView,
    ScheduleView,
    State,
    StepView,
)
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow, SessionBrowser
from tauwatch.screens.library import edit_entry
from tauwatch.widgets import labels, step_graph
from tauwatch.widgets.client import Client
from tauwatch.widgets.sections import Section, text_sections

_RUNS, _BLUEPRINTS, _SCHEDULES = range(3)
_EMPTY = ("Nothing has run yet. 2 shows the blueprints.", "", "There is no schedule. Make one with s, in 2.")
_WHEN = "When? A cron expression such as 0 3 * * *, an interval such as 2h, or a time"


def _took(step: StepView) -> str:
    if step.started_at is None or step.state is State.PENDING:
        return ""
    end = datetime.fromisoformat(step.ended_at).timestamp() if step.ended_at else time.time()
    return exact_duration(max(end - datetime.fromisoformat(step.started_at).timestamp(), 0))


def _graph(run: AutomationView) -> list[Section]:
    heads = {
        path: drawing + path.removeprefix(f"{run.steps[path].parent}/")
        for path, drawing in step_graph.draw(run.steps)
    }
    width = min(max(map(cell_len, heads.values()), default=0), 40)
    sections = []
    for path, head in heads.items():
        step = run.steps[path]
        state = "waiting" if step.state is State.AWAITING_APPROVAL else step.state
        said = one_line(step.error or step.output or step.prompt or "", 200)
        who = f"@{step.agent} " if step.agent else ""
        line = f"{set_cell_size(head, width)}  {state:<9} {_took(step):>6}  {who}{said}"
        sections.append(Section([line], step_graph.MARKS[step.state][1], path))
    return sections


def _in_full(path: str, step: StepView) -> list[Section]:
    facts = (
        f"{path}: {step.kind}, {step.state.replace('_', ' ')}",
        step.needs and f"needs {', '.join(step.needs)}",
        step.attempts > 1 and f"attempt {step.attempts}",
        step.decided_by and f"decided by {step.decided_by}",
        step.truncated and "output cut at 64 KiB",
    )
    texts = ((step.prompt, "yellow"), (step.error, "red"), (step.output, ""))
    return text_sections(" · ".join(fact for fact in facts if isinstance(fact, str) and fact), "bold") + [
        section for text, style in texts if text for section in text_sections(safe_text(text), style)
    ]


def _timing(text: str) -> dict[str, Any]:
    if len(text.split()) >= 5:
        return {"cron": text}
    return {"at": text} if "-" in text else {"every": parse_duration(text)}


class AutomationsScreen(SessionBrowser):
    tab_names = ("Runs", "Blueprints", "Schedules")

    def __init__(self, client: Client, at: str | None = None, tab_number: int = _RUNS) -> None:
        super().__init__(client, at=at)
        self.tab_number = tab_number

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def _tick(self) -> None:
        if self.rows.current and getattr(self.rows.current.value, "state", None) in (
            State.RUNNING,
            State.AWAITING_APPROVAL,
        ):
            self.redraw()

    def heading(self, width: int) -> Text:
        return Text.assemble((" Automations ", "reverse bold"))

    async def listed(self) -> list[BrowserRow]:
        self.empty = _EMPTY[self.tab_number]
        if self.tab_number == _BLUEPRINTS:
            return [
                BrowserRow(
                    each.name,
                    each.name,
                    each,
                    "!" if each.faults else " ",
                    "bold red",
                    one_line(each.description, 50),
                )
                for each in await self.fetch(commands.AutomationList())
            ]
        if self.tab_number == _SCHEDULES:
            return [
                BrowserRow(
                    each.name,
                    each.name + (f" · next {labels.local_time(each.next_at)}" if each.next_at else ""),
                    each,
                    f"{each.state:<8}",
                    "green" if each.state == "active" else "dim",
                    each.rule,
                )
                for each in await self.fetch(commands.ScheduleList())
            ]
        return [
            BrowserRow(
                run.run_id,
                f"{run.name} · {run.schedule or self.client.short_path(run.directory)}",
                run,
                f"{'waiting' if run.state is State.AWAITING_APPROVAL else run.state:<9}",
                step_graph.MARKS[run.state][1],
                labels.local_time(run.created_at),
            )
            for run in reversed(await self.fetch(commands.AutomationRuns(latest=200)))
        ]

    async def detail(self, row: BrowserRow) -> list[Section]:
        match row.value:
            case BlueprintView(name=name, path=path, faults=faults):
                text = (await self.fetch(LibraryRead(f"automations/{name}"))).text
                notes = [Section([f"{each}".removeprefix(path).lstrip(",: ") for each in faults], "red")]
                return [*notes, Section(text.removesuffix("\n").split("\n"), path=path, is_code=True)]
            case ScheduleView():
                return text_sections(present(row.value).rstrip())
        run: AutomationView = await self.fetch(commands.AutomationShow(row.key))
        return _graph(run) or text_sections(run.error or "", "red")

    async def _do(self, command: Command, tab_number: int | None = None) -> None:
        result = await self.execute(command)
        await self._show(result, tab_number)

    async def _show(self, result: AutomationSummary | ScheduleView, tab_number: int | None) -> None:
        if tab_number is not None:
            await self.turn_to(tab_number)
        await self.reload(result.name if isinstance(result, ScheduleView) else result.run_id)

    @property
    def _step_here(self) -> str | None:
        return self.view.here[0].path if self.view.has_focus and self.view.here else None

    async def _open_step(self) -> None:
        if (path := self._step_here) is None:
            return await self.swap_focus()
        run = await self.fetch(commands.AutomationShow(self.chosen().run_id))
        return self.show_aside(_in_full(path, run.steps[path]))

    async def _decide(self) -> None:
        run: AutomationView = await self.fetch(commands.AutomationShow(self.chosen().run_id))
        waiting = [path for path, step in run.steps.items() if step.state is State.AWAITING_APPROVAL]
        if not waiting:
            return self.say("No approval waits in this run.")
        path = self._step_here if self._step_here in waiting else waiting[0]
        self.show_aside(_in_full(path, run.steps[path]))
        try:
            key = await self.choose(f"Approve {path}?", {"y": "approve", "n": "reject"})
        finally:
            await self.back()
        return await self._do(commands.AutomationApprove(run.run_id, key == "n", path))

    async def _cancel(self) -> None:
        run = self.chosen()
        await self.confirm(f"Cancel this run of {run.name} for good?")
        await self._do(commands.AutomationCancel(run.run_id))

    async def _inputs(self, blueprint: BlueprintView) -> tuple[str, ...]:
        given = []
        for name, default in blueprint.inputs.items():
            answer = await self.ask(
                name + (f" (or leave empty for {shlex.quote(default)})" if default else "")
            )
            given += [f"{name}={answer}"] if answer else []
        return tuple(given)

    async def _run(self) -> None:
        blueprint = self.chosen()
        inputs = await self._inputs(blueprint)
        await self.confirm(f"Run {blueprint.name} in {self.client.short_path(self.client.port.caller.cwd)}?")
        await self._do(commands.AutomationRun(blueprint.name, inputs), _RUNS)

    async def _schedule(self) -> None:
        blueprint = self.chosen()
        inputs = await self._inputs(blueprint)
        when = await self.ask(_WHEN)
        with self.keeping_answer(_WHEN, when):
            name = await self.ask("The schedule's name", blueprint.name)
            await self._do(
                commands.ScheduleCreate(name, blueprint.name, input=inputs, **_timing(when)), _SCHEDULES
            )

    async def _edit(self, blueprint: BlueprintView | None = None, outside: bool = False) -> None:
        blueprint = blueprint or self.chosen()
        await edit_entry(
            self,
            f"automations/{blueprint.name}",
            blueprint,
            partial(AutomationsScreen, self.client, blueprint.name, _BLUEPRINTS),
            outside,
        )

    async def _new(self) -> None:
        example = self.chosen().name
        made = await self.execute(
            commands.AutomationNew(await self.ask(f"The name for a copy of {example}"), example)
        )
        await self._edit(made)

    async def _delete(self) -> None:
        await self.execute(LibraryDelete(f"automations/{self.chosen().name}"))
        await self.reload()

    async def _retime(self) -> None:
        schedule = self.chosen()
        with self.keeping_answer(
            _WHEN, when := await self.ask(_WHEN, schedule.rule.removeprefix("every ").removeprefix("at "))
        ):
            await self._do(commands.ScheduleUpdate(schedule.name, **_timing(when)))

    async def _set_policy(self) -> None:
        schedule = self.chosen()
        changes: dict[str, dict[str, Any]] = {
            "m": {"missed": "once" if schedule.missed == "skip" else "skip"},
            "o": {"overlap": "queue" if schedule.overlap == "skip" else "skip"},
        }
        options = {
            key: f"{name}: {value}" for key, change in changes.items() for name, value in change.items()
        }
        key = await self.choose("Set", options | {"z": "zone"})
        change = changes.get(key) or {"zone": await self.ask("Its time zone", schedule.zone)}
        await self._do(commands.ScheduleUpdate(schedule.name, **change))

    async def _remove(self) -> None:
        await self.confirm(f"Remove the schedule {(name := self.chosen().name)}?")
        await self._do(commands.ScheduleRemove(name))

    def key_actions(self) -> Mapping[str, KeyAction]:
        own: dict[str, KeyAction]
        if self.tab_number == _RUNS:
            own = {
                "a": KeyAction("approve", self._decide),
                "r": KeyAction("resume", lambda: self._do(commands.AutomationResume(self.chosen().run_id))),
                "c": KeyAction("cancel", self._cancel),
                "Enter": KeyAction("output" if self.view.has_focus else "steps", self._open_step),
            }
        elif self.tab_number == _BLUEPRINTS:
            own = {
                "r": KeyAction("run", self._run),
                "s": KeyAction("schedule", self._schedule),
                "e": KeyAction("edit", self._edit),
                "N": KeyAction("copy", self._new),
                "x": KeyAction("delete", self._delete),
                "E": KeyAction("$EDITOR", partial(self._edit, outside=True)),
            }
        else:
            is_paused = bool(self.rows.current and getattr(self.rows.current.value, "state", "") == "paused")
            switch = commands.ScheduleResume if is_paused else commands.SchedulePause
            own = {
                "r": KeyAction(
                    "run now", lambda: self._do(commands.ScheduleRunNow(self.chosen().name), _RUNS)
                ),
                "p": KeyAction(
                    "resume" if is_paused else "pause", lambda: self._do(switch(self.chosen().name))
                ),
                "e": KeyAction("when", self._retime),
                "s": KeyAction("set", self._set_policy),
                "x": KeyAction("remove", self._remove),
            }
        return {**own, **self.common_actions()}
