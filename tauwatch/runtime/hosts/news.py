"""What a session tells a host that follows it."""

from msgspec import Struct

from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.inbox.item import Item

AT_LEAST_EVERY = 10.0  # seconds, so that a session that hangs is noticed


class News(Struct, frozen=True):
    """One update of a session's agents and items. The first has all, and each later one what changed."""

    order: list[str]  # of all its agents' ids
    agents: list[AgentSummary]
    items: list[Item]
    closed: list[str]
    # Tells one session process from the next. A release that sends none takes no query, and would run a
    # repeated `agent spawn` or `task` twice.
    process: str | None = None
