"""An agent as lists show it, here and on the hosts that follow this session."""

from msgspec import Struct

from tauwatch.common.dates import clock_time
from tauwatch.formatting.amounts import fullest_window
from tauwatch.protocol.results.agents import AgentView, InputState, Lifecycle, PlanWindow, Stage
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason
from tauwatch.protocol.results.overview import AgentRow, State

_AT_REST: dict[ItemKind | None, State] = {ItemKind.PROBLEM: State.FAILED, ItemKind.COMPLETION: State.FINISHED}
_OTHER_STATES = {InputState.ACTION_REQUIRED: State.IN_A_DIALOG, InputState.BOOTING: State.STARTING}


class AgentSummary(Struct, frozen=True):
    """All that a row about one agent needs. Sent to other hosts: a new field needs a default."""

    view: AgentView
    project: str
    root: str
    branch: str | None
    age: str  # of its input state
    in_tool: bool
    queued: int
    hold: Reason | None
    news: ItemKind | None  # its most urgent open Inbox item
    headline: str
    tools: int  # called in this turn
    throughput: float | None
    parent_id: str | None
    account: str = ""  # its name, where it has a plan
    is_cut_off: bool = False  # its host is down, so this is how it last was
    first_prompt: str = ""
    lines: tuple[int, int] | None = None  # that its turns have added and removed
    error: str = ""  # the title of its latest open problem
    has_conversation: bool = False  # it is an agent CLI
    is_in_worktree: bool = False

    @property
    def is_blocked(self) -> bool:
        return bool(self.news and self.news.blocks)

    @property
    def state(self) -> State:
        view = self.view
        if self.is_cut_off:
            return State.HOST_DOWN
        if view.task and view.task.waiting:
            return State.FAILED if self.error else State.LIMITED if view.limited_until else State.NO_SLOT
        if view.stage:
            return State.NEEDS_YOU if view.stage is Stage.APPROVAL else State.LANDING
        if view.lifecycle is not Lifecycle.LIVE:
            return State(view.lifecycle)
        if view.limited_until and (view.retrying or not view.is_running):
            return State.LIMITED
        if self.is_blocked:
            return State.NEEDS_YOU
        if view.input.state is InputState.BUSY:
            return State.RETRYING if view.retrying else State.IN_A_TOOL if self.in_tool else State.RESPONDING
        if view.input.state is InputState.READY:
            return _AT_REST.get(self.news, State.IDLE)
        return _OTHER_STATES.get(view.input.state, State.UNKNOWN)

    @property
    def task(self) -> str:
        """What it works on: the title that it has reported, or else its first prompt."""
        view = self.view
        return view.work.title or (view.task.title if view.task else self.first_prompt)

    @property
    def setback(self) -> str:
        """A few words if it waits for a usage limit or its CLI is retrying."""
        if self.state is State.LIMITED and self.view.limited_until:
            return f"limited until {clock_time(self.view.limited_until)}"
        return "retrying" if self.state is State.RETRYING else ""

    @property
    def stage(self) -> str:
        """What tauwatch is doing with its work, if anything."""
        view = self.view
        if view.stage and view.check_output:
            return f"{view.stage}: {view.check_output}"
        return view.stage.words if view.stage else ""

    @property
    def note(self) -> str:
        """What holds it up, what it asks for, or else its last error."""
        return self.setback or self.stage or (self.headline if self.is_blocked else self.error)

    @property
    def changes(self) -> tuple[int, int] | None:
        """The lines that it has added and removed. A task's are counted against its base."""
        if task := self.view.task:
            return (task.added or 0, task.removed or 0) if task.added or task.removed else None
        return self.lines

    @property
    def checks(self) -> str:
        """How its pull request stands, or else the verdict of the check on its work."""
        if pull_request := self.view.pull_request:
            checks = pull_request.state == "open" and pull_request.checks
            return f"#{pull_request.number} {pull_request.state}{f' · checks {checks}' if checks else ''}"
        task = self.view.task
        return f"check {task.check}" if task and task.check and not self.view.is_running else ""

    def row(self) -> AgentRow:
        added, removed = self.changes or (None, None)
        return AgentRow(
            name=self.view.name,
            provider=self.view.provider,
            project=self.project,
            state=self.state,
            task=self.task or None,
            note=self.note or None,
            added=added,
            removed=removed,
            checks=self.checks or None,
            context=self.view.context,
            usage=self.view.usage,
            queued=self.queued,
        )


def plans_of(agents: list[AgentSummary]) -> dict[str, PlanWindow]:
    """For each account of these agents that has a plan, the window that is nearest its limit."""
    return {
        each.account + (f" on {each.view.host}" if each.view.host else ""): window
        for each in agents
        if (window := fullest_window(each.view))
    }
