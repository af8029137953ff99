"""One event for every prompt that an agent accepts, whether it was delivered or typed in its terminal."""

from msgspec import Struct

from tauwatch.protocol.results.messages import Phase
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import Observed
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.providers.evidence import Activity, LineEntered, PromptTaken


class Prompted(Struct, frozen=True):
    """An agent has accepted a prompt. With no delivery, it was typed in its terminal."""

    agent: Agent
    delivery: Delivery | None
    typed: str = ""  # with no delivery, where its program has told what

    @property
    def is_from_a_person(self) -> bool:
        return self.delivery is None or self.delivery.is_from_a_person


def announce_prompts(bus: Bus, roster: Roster) -> None:
    receipts: set[str] = set()  # agents whose evidence of this moment was a message's receipt

    def delivery_changed(event: DeliveryChanged) -> None:
        delivery = event.delivery
        agent = roster.get(event.delivery.agent_id)
        if agent and delivery.phase is Phase.IN_TURN and not delivery.as_command:
            if agent.provider.is_assistant:
                receipts.add(agent.id)
            bus.publish(Prompted(agent, delivery))

    def observed(event: Observed) -> None:
        agent = event.agent
        evidence = event.evidence
        is_line = isinstance(evidence, LineEntered) and agent.readiness.activity is not Activity.BLOCKED
        if is_line or (isinstance(evidence, PromptTaken) and agent.id not in receipts):
            bus.publish(Prompted(agent, None, evidence.text if isinstance(evidence, PromptTaken) else ""))
        receipts.discard(agent.id)

    bus.subscribe(DeliveryChanged, delivery_changed)
    bus.subscribe(Observed, observed)  # after the mailboxes, which match a prompt to its message
