"""What `ls` and `session status` return."""

from enum import StrEnum

from msgspec import Struct

from tauwatch.protocol.results.agents import ContextView, PlanWindow, UsageView
from tauwatch.protocol.results.inbox import ItemView


class State(StrEnum):
    """The one word for how an agent stands, out of all that is known of it."""

    NEEDS_YOU = "needs_you"
    IN_A_DIALOG = "in_a_dialog"  # that is not in the Inbox: dismissed there, or being answered by a rule
    FAILED = "failed"
    RESPONDING = "responding"
    IN_A_TOOL = "in_a_tool"
    RETRYING = "retrying"
    LANDING = "landing"  # or another step of ending its task
    FINISHED = "finished"
    IDLE = "idle"
    LIMITED = "limited"
    STARTING = "starting"
    NO_SLOT = "no_slot"
    ASLEEP = "asleep"
    PAUSED = "paused"
    EXITED = "exited"
    HOST_DOWN = "host_down"
    UNKNOWN = "unknown"

    @property
    def words(self) -> str:
        return self.replace("_", " ")

    @property
    def is_working(self) -> bool:
        return self in (State.RESPONDING, State.IN_A_TOOL, State.RETRYING)


class AgentRow(Struct, frozen=True, kw_only=True):
    """One agent, as the overview shows it."""

    name: str
    provider: str
    project: str
    state: State
    task: str | None
    note: str | None  # what it asks for, what holds it up, or else its last error
    added: int | None  # lines
    removed: int | None
    checks: str | None
    context: ContextView | None
    usage: UsageView
    queued: int


class SessionStatus(Struct, frozen=True, kw_only=True):
    """A session in a few figures, and what waits for a person."""

    session_id: str
    agents: int
    working: int
    need_you: int  # Inbox items that block
    inbox: int  # all that call for attention
    waiting: list[ItemView]  # those of them that are not just for reading
    usage: UsageView
    plans: dict[str, PlanWindow]  # by account, the window that is nearest its limit
    hosts_down: list[str]
