"""The notes that tauwatch's extension in pi sends, as `extension/` writes them. A hook holds a list of them.

A running agent keeps the extension of the release that launched it, so earlier forms must still be read.
"""

import re
import time

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Activity, Cause, GaugeReading, TurnError
from tauwatch.runtime.providers.pi.dialog import Dialog

_LONG_WAIT = 60  # seconds
_TOO_MANY_REQUESTS = 429
_PLAN_IS_BACK = re.compile(r"Try again in ~(\d{1,6}) min")  # as pi words the limit of a ChatGPT plan


class CallFailure(msgspec.Struct, frozen=True):
    """Why a model call failed."""

    words: str
    status: int | None = None
    retry_at: float | None = None  # by the response's Retry-After

    @property
    def error(self) -> TurnError:
        """The failure by its cause. A long wait is a limit, whatever the provider calls it."""
        error = classify(self.words or "The model call failed.", self.status)
        is_long = self.status == _TOO_MANY_REQUESTS and (self.retry_at or 0) - time.time() > _LONG_WAIT
        if error.cause is not Cause.LIMIT and not is_long:
            return error
        if self.retry_at is None and (found := _PLAN_IS_BACK.search(self.words)):
            return replace(error, resets_at=time.time() + 60 * int(found[1]), is_approximate=True)
        return replace(error, cause=Cause.LIMIT, resets_at=self.retry_at)


class StateNote(msgspec.Struct, frozen=True, tag="State"):
    """All that holds until the next such note."""

    activity: Activity | None = None  # none while it starts, or changes its conversation
    failure: CallFailure | None = None  # with which the last turn ended
    is_dropped: bool = False  # the last prompt started no turn
    dialog: Dialog | None = None
    conversation: str | None = None
    transcript: str | None = None
    directory: str | None = None
    gauges: GaugeReading | None = None
    submit_keys: tuple[str, ...] = ()
    interrupt_keys: tuple[str, ...] = ()


class PromptNote(msgspec.Struct, frozen=True, tag="Prompt"):
    """pi has taken a prompt."""

    text: str


class AnswerNote(msgspec.Struct, frozen=True, tag="Answer"):
    """The model has answered, and calls no tool."""

    text: str
    is_revised: bool = False


class ToolNote(msgspec.Struct, frozen=True, tag="Tool"):
    """A tool has begun, or has ended if there is no name."""

    name: str | None


class StallNote(msgspec.Struct, frozen=True, tag="Stall"):
    """pi is going to call the model again by itself, or has got through if there is no failure."""

    failure: CallFailure | None


class ModelNote(msgspec.Struct, frozen=True, tag="Model"):
    """Another model has been selected."""

    name: str


Note = StateNote | PromptNote | AnswerNote | ToolNote | StallNote | ModelNote
