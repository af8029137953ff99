"""The state machine that says where an agent's turns begin and end. It is pure."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answered,
    Evidence,
    Reported,
    Stalled,
    ToolChanged,
    TurnError,
)


class Turn(Struct, frozen=True):
    """A turn under way: the agent's work on one prompt.

    Stored in the journal: a new field needs a default.
    """

    tool: str | None = None
    answer: str | None = None
    tools: int = 0  # called so far
    stall: TurnError | None = None  # why the CLI waits to call the model again


class TurnOutcome(Struct, frozen=True):
    """How a turn ended, and with what answer."""

    activity: Activity  # done, error, or idle where the program claims neither
    text: str | None
    source: str
    error: TurnError | None = None  # where the provider can tell more than `text`


def step(turn: Turn | None, event: Evidence) -> tuple[Turn | None, TurnOutcome | None]:
    """The turn after an event, and the outcome of one that the event has ended.

    A turn ends at the first report of rest: stop hooks miss interrupts and errors.
    """
    if turn is None:
        return Turn() if isinstance(event, Reported) and event.activity is Activity.WORKING else None, None
    match event:
        case Reported(activity, source, detail, error) if activity in AT_REST:
            if activity is Activity.ERROR:
                return None, TurnOutcome(activity, detail or None, source, error)
            if turn.answer is not None:
                return None, TurnOutcome(Activity.DONE, turn.answer, source)
            return None, TurnOutcome(activity, (activity is Activity.DONE and detail) or None, source)
        case Stalled(error):
            return replace(turn, stall=error), None
        case ToolChanged(tool):
            return replace(turn, tool=tool, tools=turn.tools + (tool is not None)), None
        case Answered(text, is_revised=False) if turn.answer is not None:
            # A prompt that a person queued has had its own turn, with no rest in between.
            return Turn(answer=text), TurnOutcome(Activity.DONE, turn.answer, "hook")
        case Answered(text):
            return replace(turn, answer=text), None
    return turn, None
