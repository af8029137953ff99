"""The work status that an agent reports, and the two events that outdate it."""

from msgspec.structs import replace

from tauwatch.protocol.results import Phase, WorkStatus, WorkView
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.bus import Bus
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.providers.evidence import PromptTaken


class Work:
    def __init__(self, roster: Roster, bus: Bus) -> None:
        self._roster = roster
        bus.subscribe(events.ProcessEnded, self._process_ended)
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(DeliveryChanged, self._delivery_changed)

    def report(self, agent: Agent, work: WorkView) -> None:
        if work != agent.record.work:
            self._roster.update(agent, "work_changed", work=work)

    def _process_ended(self, event: events.ProcessEnded) -> None:
        if (work := event.agent.record.work).status is WorkStatus.WORKING:
            self.report(event.agent, replace(work, status=WorkStatus.UNKNOWN))

    def _prompted(self, agent: Agent | None) -> None:
        if agent and agent.record.work.status is WorkStatus.DONE:
            self.report(agent, WorkView())

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, PromptTaken):
            self._prompted(event.agent)

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        if event.delivery.phase is Phase.IN_TURN and not event.delivery.as_command:
            self._prompted(self._roster.get(event.delivery.agent_id))
