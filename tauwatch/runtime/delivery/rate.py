"""The limit on how often one agent may write to another, which stops a runaway loop."""

from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.services import Services

_HOUR = 3600


class RateChecked(Struct, frozen=True):
    """An agent's message has been checked against the limit."""

    sender_id: str  # '' for an agent that has no id here
    recipient: Agent
    limit: int
    is_exceeded: bool


class RateLimit:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._sent: defaultdict[tuple[str, str], deque[float]] = defaultdict(deque)

    def spend(self, caller: Caller, recipients: Sequence[Agent]) -> None:
        """Count a message to each, or to none if any is over the limit."""
        if not caller.is_agent:
            return
        sender_id = caller.agent_id or ""
        now = self._services.now()
        limit = self._services.settings.current.agents.messages_per_hour
        for agent in recipients:
            times = self._sent[sender_id, agent.id]
            while times and times[0] <= now - _HOUR:
                times.popleft()
            self._services.bus.publish(RateChecked(sender_id, agent, limit, len(times) >= limit))
            if len(times) >= limit:
                message = f"The limit of {limit} messages an hour to @{agent.name} is reached."
                raise Failure("rate_limited", message, "Nothing was sent. Stop here; the user has been told.")
        for agent in recipients:
            self._sent[sender_id, agent.id].append(now)
