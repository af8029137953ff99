"""One run of a blueprint: its state, and the journal entry for each change of it."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.automations import AutomationSummary, AutomationView, State, StepView
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.library.blueprints.blueprint import LONGEST_OUTPUT, Step, in_order
from tauwatch.runtime.services import Services

Cause = Literal["unknown", "rejected"]  # of failures that no retry is made for


class AutomationChanged(Struct, frozen=True):
    run: "AutomationRun"


class StepOutcome(Struct, frozen=True):
    """How one attempt at a step ended."""

    output: str = ""
    error: str | None = None
    cause: Cause | None = None
    truncated: bool = False


class AutomationRecord(Struct, frozen=True):
    """A run's state, apart from its steps.

    Stored in the journal: a new field needs a default.
    """

    summary: AutomationSummary
    created_at: float
    plan_id: str = ""  # none for a launch that failed
    inputs: dict[str, str] = {}
    agents: dict[str, str] = {}  # the ids of those that it started and will pause, by name
    is_open: bool = True  # until what it set going has been stopped


class StepRecord(Struct, frozen=True):
    """The state of one step of a run.

    Stored in the journal: a new field needs a default.
    """

    path: str
    view: StepView
    may_fail: bool
    began: float = 0
    retried: int = 0
    rounds_spent: int = 0  # by a loop that has failed, which goes on after them
    cause: Cause | None = None
    standing_request: str | None = None  # whose message was still queued when the step failed

    @property
    def lets_pass(self) -> bool:
        """Whether the steps that need this one may go ahead."""
        if self.view.state is State.FAILED:
            return self.may_fail and self.cause != "unknown"
        return self.view.state in (State.COMPLETED, State.SKIPPED)


class AutomationRun:
    """A run and its steps. Each change is stored and published."""

    def __init__(self, record: AutomationRecord, steps: list[StepRecord], services: Services) -> None:
        self.record = record
        self._services = services
        self.id = record.summary.run_id
        self.name = record.summary.name
        self.steps = {each.path: each for each in steps}
        self.asking = {each.path for each in steps if each.view.state is State.AWAITING_APPROVAL}

    @property
    def state(self) -> State:
        return self.record.summary.state

    def under(self, path: str | None) -> list[StepRecord]:
        """A step and those inside it; with None, all."""
        if path and self.steps[path].view.kind not in ("loop", "automation"):
            return [self.steps[path]]
        return [each for each in self.steps.values() if not path or f"{each.path}/".startswith(f"{path}/")]

    def view(self) -> AutomationView:
        inside: dict[str | None, list[StepRecord]] = {}
        for each in self.steps.values():
            inside.setdefault(each.view.parent, []).append(each)
        steps = {}
        left = inside.get(None, [])[::-1]
        while left:
            step = left.pop()
            steps[step.path] = step.view
            left += inside.get(step.path, [])[::-1]
        return AutomationView(**asdict(self.record.summary), inputs=self.record.inputs, steps=steps)

    def store(self, event: str | None = None, **changes: Any) -> None:
        """Change fields of the run's record, or of its summary, and store it."""
        own = {key: changes.pop(key) for key in ("agents", "is_open") if key in changes}
        self.record = replace(self.record, summary=replace(self.record.summary, **changes), **own)
        row = TableRow("automations", self.id, self.record.plan_id, self.record.is_open, self.record)
        self._record(event, {"name": self.name, "error": self.record.summary.error}, row)

    def end(self, state: State, error: str | None = None, is_open: bool = False) -> None:
        ended_at = iso_time(self._services.now())
        self.store(f"automation_{state}", state=state, error=error, ended_at=ended_at, is_open=is_open)

    def _record(self, event: str | None, data: dict[str, Any], row: TableRow) -> None:
        if event:
            self._services.journal.record(self.id, event, data, row)
        else:
            self._services.journal.put(row)
        self._services.bus.publish(AutomationChanged(self))

    def lay_out(self, steps: dict[str, Step], prefix: str, parent: str | None) -> None:
        """Add a pending record for each of these steps that has none."""
        for name in in_order(steps):
            if (path := prefix + name) not in self.steps:
                needs = tuple(prefix + need for need in dict.fromkeys(steps[name].needs))
                view = StepView(kind=steps[name].kind, needs=needs, parent=parent)
                self.steps[path] = StepRecord(path, view, steps[name].allow_failure)
                self.change(path)

    def change(self, path: str, event: str | None = None, **changes: Any) -> None:
        """Change fields of a step's record, or of its view, and store it."""
        before = self.steps[path]
        own = {key: changes.pop(key) for key in StepRecord.__struct_fields__ if key in changes}
        self.steps[path] = step = replace(before, view=replace(before.view, **changes), **own)
        data = {"step": path, "error": step.view.error, "decided_by": step.view.decided_by}
        if step.view.state is State.AWAITING_APPROVAL:
            self.asking.add(path)
        else:
            self.asking.discard(path)
        self._record(event, data, TableRow("steps", f"{self.id} {path}", self.id, False, step))
        if self.state.is_active and self.state != (
            state := State.AWAITING_APPROVAL if self.asking else State.RUNNING
        ):
            self.store(state=state)

    def begin(self, path: str) -> None:
        now = self._services.now()
        before = self.steps[path].view
        fresh = StepView(
            kind=before.kind, needs=before.needs, parent=before.parent, attempts=before.attempts + 1
        )
        self.change(
            path,
            "step_started",
            **asdict(fresh) | {"state": State.RUNNING, "started_at": iso_time(now)},
            began=now,
            cause=None,
        )

    def finish(self, path: str, outcome: StepOutcome, state: State | None = None, **changes: Any) -> None:
        state = state or (State.COMPLETED if outcome.error is None else State.FAILED)
        output = outcome.output.replace("\0", "\ufffd").encode(errors="replace")
        self.change(
            path,
            f"step_{state}",
            state=state,
            output=output[:LONGEST_OUTPUT].decode(errors="ignore"),
            truncated=outcome.truncated or len(output) > LONGEST_OUTPUT,
            error=outcome.error,
            cause=outcome.cause,
            ended_at=iso_time(self._services.now()),
            **changes,
        )

    def reopen(self, path: str | None) -> None:
        """Make the steps that stood in the way pending again. Those inside a finished step stay."""
        stopped: set[str | None] = {self.steps[path].view.parent if path else None}
        for each in self.under(path):
            if each.view.parent in stopped and not each.lets_pass:
                stopped.add(each.path)
                if each.view.state is not State.PENDING:
                    self.change(each.path, state=State.PENDING, retried=0, ended_at=None)
