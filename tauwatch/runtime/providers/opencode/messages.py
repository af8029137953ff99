"""The messages that tauwatch's plugin in OpenCode sends, as `plugins/` and `v2/plugin/` write them.

A running agent keeps the plugin of the release that launched it, so earlier forms must still be read.
"""

import time
from enum import StrEnum

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    Activity,
    Cause,
    GaugeReading,
    Said,
    SubagentSeen,
    ToolEnded,
    ToolStarted,
    TurnError,
    Used,
)
from tauwatch.runtime.providers.opencode.dialog import ReportedDialog

# Seconds before a retry of its own.
BRIEF_WAIT = 5
_LONG_WAIT = 60


class Box(StrEnum):
    """The state of OpenCode's prompt box."""

    EMPTY = "empty"
    DRAFT = "draft"
    COMPLETING = "completing"
    SHELL = "shell"
    CHORD = "chord"
    LOADING = "loading"
    ABSENT = "absent"


class PluginNote(msgspec.Struct, frozen=True, tag=True):
    """The base of the things that the plugin tells of, in order."""


class PromptNote(PluginNote, frozen=True, tag="Prompt"):
    """OpenCode has taken a prompt."""

    text: str
    agent: str | None = None  # such as `plan`, which is its permission mode
    model: str | None = None


class ReplyNote(PluginNote, frozen=True, tag="Answer"):
    """OpenCode has given its answer."""

    text: str


class UsageNote(PluginNote, frozen=True, tag="Usage"):
    """The tokens of one model call, from the plugin of an earlier release."""

    call: Used


class Recorded(msgspec.Struct, frozen=True):
    """One entry for usage and traces, in whichever field fits it."""

    said: Said | None = None
    started: ToolStarted | None = None
    ended: ToolEnded | None = None
    used: Used | None = None
    subagent: SubagentSeen | None = None


class Retry(msgspec.Struct, frozen=True):
    """OpenCode is going to call the model again by itself."""

    message: str
    at: float
    reason: str | None = None

    @property
    def error(self) -> TurnError:
        """Why it waits. A long wait is a limit, whatever the provider calls it."""
        wait = self.at - time.time()
        is_named = self.reason is not None or classify(self.message).cause is Cause.LIMIT
        if wait > (BRIEF_WAIT if is_named else _LONG_WAIT):
            return TurnError(Cause.LIMIT, self.message, resets_at=self.at)
        return TurnError(Cause.PASSING, self.message)


class StateNote(PluginNote, frozen=True, tag="State"):
    """The whole state of OpenCode's interface."""

    activity: Activity | None = None
    detail: str = ""
    status: int | None = None  # of an error
    resets_at: float | None = None  # of the limit that an error tells of
    retry: Retry | None = None
    gauges: GaugeReading | None = None
    tool: str | None = None
    dialog: ReportedDialog | None = None
    conversation: str | None = None
    box: Box = Box.ABSENT
    keys: dict[str, list[str]] = {}  # the names of those bound to `submit` and to `interrupt`
    cursor: tuple[int, int] | None = None  # where the last frame left it

    @property
    def error(self) -> TurnError:
        """Why the turn has failed."""
        error = classify(self.detail, self.status)
        return replace(error, resets_at=self.resets_at) if error.cause is Cause.LIMIT else error


class PluginReport(msgspec.Struct, frozen=True):
    """One message from the plugin."""

    pid: int
    version: str
    notes: list[StateNote | PromptNote | ReplyNote | UsageNote]
    numbers: list[int] = []  # of each note; a new session is sent the latest ones again
    entries: list[msgspec.Raw] = []  # each a Recorded

    @property
    def pastes_late(self) -> bool:
        """Whether it may miss an Enter that comes with a paste. Version 2 first looks for files in one."""
        return not self.version.startswith(("0.", "1."))
