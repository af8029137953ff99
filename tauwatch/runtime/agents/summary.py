"""An agent as lists show it, here and on the hosts that follow this session."""

from msgspec import Struct

from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason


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
