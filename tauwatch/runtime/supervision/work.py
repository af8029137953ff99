"""What an agent works on: the status that it reports, and the first prompt of its conversation."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.texts import heading_of, one_line
from tauwatch.protocol.results.agents import WorkStatus, WorkView
from tauwatch.protocol.results.messages import DeliveryState, Phase
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentCleared, ProcessEnded
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.prompts import Prompted


class WorkChanged(Struct, frozen=True):
    """An agent has another work status. A new title alone is no news."""

    agent: Agent


class Work:
    """Stores an agent's work status and its first prompt, and resets each when it is out of date."""

    def __init__(self, roster: Roster, bus: Bus) -> None:
        self._roster = roster
        self._bus = bus
        bus.subscribe(ProcessEnded, self._process_ended)
        bus.subscribe(Prompted, self._prompted)
        bus.subscribe(DeliveryChanged, self._delivery_changed)
        bus.subscribe(AgentCleared, lambda event: self._forget_prompt(event.agent))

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
        self._note_prompt(event.agent, event.typed)

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        """A message counts once it is typed, since not every program gives a receipt."""
        delivery = event.delivery
        agent = self._roster.get(delivery.agent_id)
        is_typed = delivery.state is DeliveryState.SUBMITTED or delivery.phase is Phase.IN_TURN
        if agent and is_typed and not delivery.as_command:
            self._note_prompt(agent, delivery.text)

    def _note_prompt(self, agent: Agent, text: str) -> None:
        if agent.provider.takes_tasks and not agent.record.first_prompt and (line := heading_of(text)):
            self._roster.update(agent, "first_prompt_noted", first_prompt=one_line(line))

    def _forget_prompt(self, agent: Agent) -> None:
        if agent.record.first_prompt:
            self._roster.update(agent, "first_prompt_noted", first_prompt="")
