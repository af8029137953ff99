"""Keeps each agent's own subagents up to date with its transcripts."""

import time
from collections.abc import Sequence

import psutil
from msgspec.structs import replace

from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.subagents import Subagents
from tauwatch.runtime.providers.evidence import Finding
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.gauges import StoredGauges

_START_KNOWN_TO = 2  # seconds, of a process


class SubagentFollower:
    """Applies findings and the ends of turns to `Agent.subagents`, and stores the result."""

    def __init__(self, services: Services) -> None:
        self._services = services
        services.bus.subscribe(events.TurnFinished, self._turn_finished)

    def take(self, agent: Agent, findings: Sequence[Finding]) -> None:
        if not (agent.launch and any(getattr(each, "thread", None) for each in findings)):
            return
        before = agent.subagents
        if before.generation != agent.launch.generation:
            before = Subagents(agent.launch.generation, turn_ended_at=before.turn_ended_at)
        try:
            launched_at = psutil.Process(agent.launch.pid).create_time() - _START_KNOWN_TO
        except psutil.Error:  # it has just ended
            return
        if (after := before.after(findings, launched_at)) != before:
            agent.subagents = after
            self._services.journal.put(StoredGauges.row_of(agent))
            self._services.bus.publish(events.AgentChanged(agent))

    def _turn_finished(self, event: events.TurnFinished) -> None:
        agent = event.agent
        # Also while none is known, since the transcript of one may be read only after this.
        agent.subagents = replace(agent.subagents, turn_ended_at=time.time())
        if agent.subagents.known:
            self._services.journal.put(StoredGauges.row_of(agent))
