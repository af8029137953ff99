"""Records of the failures that keep an agent from its next task.

All are stored in the journal: a new field needs a default.
"""

from msgspec import Struct

from tauwatch.runtime.providers.evidence import TurnError


class Limit(Struct, frozen=True):
    """An account's usage limit, while it lasts."""

    error: TurnError
    next_try: float
    tries: int = 0  # that have met the limit again
    probe_id: str | None = None  # the one agent that is finding out whether it is over
    is_dismissed: bool = False  # its Inbox item, which then stays away

    @property
    def until(self) -> float:
        return self.error.resets_at or self.next_try


class CutTask(Struct, frozen=True):
    """A task that a limit or a passing failure has cut short, and that is to go on."""

    error: TurnError
    due: float  # the earliest time for its continuation
    conversation_id: str | None
    continuation_id: str | None = None  # the message, once there is one
    is_stall: bool = False  # its CLI still has the turn open, so this counts only if the agent is paused


class FailedTurn(Struct, frozen=True):
    """A turn that has failed for good, until a person has dealt with it."""

    error: TurnError
    item_id: str
    message_id: str | None  # none for a prompt that was typed in the terminal
    task: str  # the start of that message
    held: tuple[str, ...]  # the messages that wait behind it
    prompt: str | None = None  # as it was typed in the terminal
    earlier: int = 0  # failures that nobody had dealt with when this one came
