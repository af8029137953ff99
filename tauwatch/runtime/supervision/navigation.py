"""When the picker and the ring offer an agent. Modes are shared by all clients, and never stored."""

from tauwatch.protocol.results.agents import Navigation
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.delivery.prompts import Prompted


def set_mode(bus: Bus, agent: Agent, mode: Navigation) -> None:
    if agent.navigation is not mode:
        agent.navigation = mode
        bus.publish(AgentChanged(agent))


def activate_on_prompts(bus: Bus) -> None:
    def prompted(event: Prompted) -> None:
        if event.is_from_a_person:
            set_mode(bus, event.agent, Navigation.ACTIVE)

    bus.subscribe(Prompted, prompted)
