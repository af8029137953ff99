"""The state machine that says whether an agent can take a prompt now.

It is pure: a state and an event give the next state.
"""

from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    ComposerSeen,
    ComposerState,
    Evidence,
    PromptTaken,
    RanWithoutTurn,
    Reported,
)


class Launched(Evidence, frozen=True):
    """The program has been started."""

    expects_evidence: bool


class BootOverdue(Evidence, frozen=True):
    """The program has been silent for too long to count as starting."""


class Submitted(Evidence, frozen=True):
    """Something was entered, which uses up the ready observation."""


class Lapsed(Evidence, frozen=True):
    """No turn followed what was entered. That is only a bad sign if one had to."""

    turn_expected: bool


class HookMissed(Evidence, frozen=True):
    """A message set the program to work, and yet it has reported no prompt at all."""


class AdapterFailed(Evidence, frozen=True):
    """The provider's observer raised an exception, so nothing more will be known of this launch."""


class Ended(Evidence, frozen=True):
    """The program has exited, or is being stopped."""


class Observation(StrEnum):
    """What has become of the last report that the program is at rest."""

    FRESH = auto()
    SPENT = auto()
    # Codex may report idle just before working, so a report counts only if no turn follows it.
    SPENT_THEN_RESTED = auto()
    STALE = auto()


class Readiness(Struct, frozen=True):
    """What is known of whether one launch is at its prompt.

    Stored in the journal: a new field needs a default.
    """

    generation: int = 0
    running: bool = False
    booting: bool = False
    activity: Activity | None = None
    source: str = ""
    composer: ComposerState = ComposerState.ABSENT
    observation: Observation = Observation.FRESH
    lacks_hooks: bool = False  # so a further message would get no receipt either
    observed_at: float = 0.0  # when `state` last changed

    @property
    def state(self) -> InputState:
        if not self.running:
            return InputState.UNAVAILABLE
        if self.activity is Activity.BLOCKED:
            return InputState.ACTION_REQUIRED
        if self.activity is Activity.WORKING or self.observation in _SPENT:
            return InputState.BUSY
        if self.lacks_hooks:
            return InputState.UNKNOWN
        if self.activity in AT_REST and self.observation is Observation.FRESH and self.composer in _SHOWING:
            return InputState.READY
        return InputState.BOOTING if self.booting else InputState.UNKNOWN

    @property
    def hold(self) -> Reason | None:
        """What a message would wait for; None if it could go now."""
        state = self.state
        if self.composer is ComposerState.DRAFT and state in (InputState.READY, InputState.UNKNOWN):
            return Reason.USER_DRAFT
        return _HOLDS[state]

    @property
    def is_spent(self) -> bool:
        return self.observation in _SPENT

    @property
    def evidence(self) -> str | None:
        return f"{self.source}:{self.activity}" if self.state is InputState.READY else None


_SPENT = (Observation.SPENT, Observation.SPENT_THEN_RESTED)
_SHOWING = (ComposerState.EMPTY, ComposerState.DRAFT)
_HOLDS = {
    InputState.READY: None,
    InputState.BOOTING: Reason.BOOTING,
    InputState.BUSY: Reason.BUSY,
    InputState.ACTION_REQUIRED: Reason.ACTION_REQUIRED,
    InputState.UNKNOWN: Reason.NO_EVIDENCE,
    InputState.UNAVAILABLE: Reason.PAUSED,
}


def step(before: Readiness, generation: int, event: Evidence, now: float) -> Readiness:
    """The state after an event. One from another launch changes nothing."""
    if isinstance(event, Launched) and generation > before.generation:
        return Readiness(generation, running=True, booting=event.expects_evidence, observed_at=now)
    if generation != before.generation or not before.running:
        return before
    after = _apply(before, event)
    if after.state is before.state:
        return after
    return replace(after, observed_at=now, booting=False)


def _apply(before: Readiness, event: Evidence) -> Readiness:
    match event:
        case Reported(activity, source) if activity in AT_REST:
            observation = Observation.SPENT_THEN_RESTED if before.observation in _SPENT else Observation.FRESH
            return replace(before, activity=activity, source=source, observation=observation)
        case Reported(None, source):
            return replace(before, activity=None, source=source)
        case Reported(activity, source):
            # The prompt box must be seen again once the program is back at rest.
            fresh = Observation.FRESH
            unseen = ComposerState.ABSENT
            return replace(before, activity=activity, source=source, observation=fresh, composer=unseen)
        case ComposerSeen(composer) if composer is not before.composer:
            # A person has cleared away the text that a failed delivery left behind.
            cleared = before.observation is Observation.STALE and before.composer is ComposerState.DRAFT
            observation = (
                Observation.FRESH if cleared and composer is ComposerState.EMPTY else before.observation
            )
            booting = before.booting and composer is not ComposerState.DRAFT
            return replace(before, composer=composer, observation=observation, booting=booting)
        case Submitted() if before.activity in AT_REST:
            return replace(before, observation=Observation.SPENT)
        case Lapsed(turn_expected) if before.observation in _SPENT:
            stale = turn_expected and before.observation is Observation.SPENT
            return replace(before, observation=Observation.STALE if stale else Observation.FRESH)
        case RanWithoutTurn() if before.observation in _SPENT:
            return replace(before, observation=Observation.FRESH)
        case HookMissed() | PromptTaken():
            return replace(before, lacks_hooks=isinstance(event, HookMissed))
        case BootOverdue():
            return replace(before, booting=False)
        case AdapterFailed():
            return Readiness(before.generation, running=True, observed_at=before.observed_at)
        case Ended():
            return Readiness(before.generation, observed_at=before.observed_at)
    return before
