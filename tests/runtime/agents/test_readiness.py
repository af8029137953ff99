from hypothesis import given
from hypothesis import strategies as st

from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents.readiness import BootOverdue, Ended, Lapsed, Launched, Readiness, Submitted, step
from tauwatch.runtime.providers.evidence import AT_REST, Activity, ComposerSeen, ComposerState, Reported

IDLE, WORKING, DONE = (Reported(Activity(name), "test") for name in ("idle", "working", "done"))
EMPTY = ComposerSeen(ComposerState.EMPTY)
EVIDENCE = st.sampled_from(
    [
        *(Reported(activity, "test") for activity in (*Activity, None)),
        *(ComposerSeen(composer) for composer in ComposerState),
        *(IDLE, EMPTY, Submitted(), Lapsed(True), Lapsed(False), BootOverdue()),
    ]
)
HISTORY = st.lists(EVIDENCE, max_size=30)


def after(*events, start=None):
    state = start or step(Readiness(), 1, Launched(True), 0)
    for now, event in enumerate(events, start=1):
        state = step(state, state.generation, event, now)
    return state


@given(HISTORY)
def test_message_may_go_only_on_a_report_of_rest_and_an_empty_composer(history):
    if after(*history).hold is None:
        reports = [event for event in history if isinstance(event, Reported)]
        sightings = [event for event in history if isinstance(event, ComposerSeen)]
        assert reports[-1].activity in AT_REST
        assert sightings[-1] == EMPTY


@given(HISTORY)
def test_without_a_report_it_is_never_ready(history):
    silent = [event for event in history if not isinstance(event, Reported)]
    assert after(*silent).state in (InputState.BOOTING, InputState.UNKNOWN)


@given(HISTORY, HISTORY)
def test_evidence_of_an_older_generation_changes_nothing(history, late):
    relaunched = step(after(*history), 2, Launched(True), 50)
    assert (relaunched.generation, relaunched.state) == (2, InputState.BOOTING)
    for event in (*late, Launched(True), Ended()):
        assert step(relaunched, 1, event, 60) == relaunched


@given(HISTORY, HISTORY)
def test_one_ready_observation_lets_one_message_go(history, later):
    spent = after(*history, WORKING, DONE, EMPTY, Submitted())
    no_turn = [
        event
        for event in later
        if not isinstance(event, Lapsed) and getattr(event, "activity", None) not in ("working", "blocked")
    ]
    assert after(*no_turn, start=spent).hold is Reason.BUSY


@given(HISTORY, HISTORY)
def test_nothing_revives_an_ended_launch(history, later):
    assert after(*history, Ended(), *later).state is InputState.UNAVAILABLE


@given(HISTORY)
def test_a_finished_turn_makes_it_ready_whatever_came_before(history):
    state = after(*history, WORKING, DONE, EMPTY)
    assert (state.state, state.hold, state.evidence) == (InputState.READY, None, "test:done")


@given(HISTORY, EVIDENCE)
def test_observed_at_moves_exactly_when_the_state_does(history, event):
    before = after(*history)
    now = step(before, 1, event, 99)
    assert (now.observed_at == 99) == (now.state is not before.state)


def test_swallowed_message_leaves_the_state_unknown_until_new_evidence():
    stale = after(IDLE, EMPTY, Submitted(), Lapsed(turn_expected=True))
    assert (stale.state, stale.hold) == (InputState.UNKNOWN, Reason.NO_EVIDENCE)
    assert after(IDLE, start=stale).hold is None
