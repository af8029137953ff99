"""The work status that an agent reports, and the two events that outdate it."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.protocol.results.agents import WorkStatus, WorkView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import ProcessEnded
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.delivery.prompts import Prompted


class WorkChanged(Struct, frozen=True):
    """An agent has another work status. A new title alone is no news."""

    agent: Agent


class Work:
    """Stores an agent's work status, and resets it when its process ends or it is prompted again."""

    def __init__(self, roster: Roster, bus: Bus) -> None:
        self._roster = roster
        self._bus = bus
        bus.subscribe(ProcessEnded, self._process_ended)
        bus.subscribe(Prompted, self._prompted)

    def report(self, agent: Agent, work: WorkView) -> None:
        if work != (before := agent.record.work):
            self._roster.update(agent, "work_changed", work=work)
        if work.status is not before.status:
            self._bus.publish(WorkChanged(agent))

    def _process_ended(self, event: ProcessEnded) -> None:
        if (work := event.agent.record.work).status is WorkStatus.WORKING:
            self.report(event.agent, replace(work, status=WorkStatus.UNKNOWN))

    def _prompted(self, event: Prompted) -> None:
        if event.agent.record.work.status is WorkStatus.DONE:
            self.report(event.agent, WorkView())
