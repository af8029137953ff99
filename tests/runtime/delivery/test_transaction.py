from hypothesis import given, settings
from hypothesis import strategies as st

from tauwatch.protocol.results.messages import DeliveryState as State
from tauwatch.protocol.results.messages import Phase, Reason
from tauwatch.runtime.delivery import transaction as tx

NEW = tx.Delivery(id="m.1", agent_id="a.1", text="hi", created_at=0)
USUAL = [tx.Began(), tx.Written(True), tx.TurnStarted(), tx.TurnEnded("answer")]
OTHERS = [
    *(tx.Withdrawn(), tx.Written(False), tx.Cancelled(), tx.Refused(Reason.BUSY)),
    *map(tx.Abandoned, (Reason.NO_RECEIPT, Reason.AGENT_STOPPED, Reason.SESSION_STOPPED)),
]
EVENTS = st.lists(st.sampled_from(USUAL * 3 + OTHERS), max_size=25)


def run(events):
    """The delivery at the end, and the events that took effect."""
    delivery, applied = NEW, []
    for event in events:
        if (after := tx.step(delivery, event)) is not delivery:
            applied.append(event)
        delivery = after
    return delivery, applied


@settings(max_examples=300)
@given(EVENTS)
def test_it_begins_again_only_if_withdrawn_before_the_first_byte(events):
    _, applied = run(events)
    assert applied.count(tx.Began()) <= applied.count(tx.Withdrawn()) + 1
    assert sum(isinstance(event, tx.Written) for event in applied) <= 1


@settings(max_examples=300)
@given(EVENTS)
def test_accepted_means_all_bytes_were_taken_and_then_a_turn_started(events):
    delivery, applied = run(events)
    if delivery.state is State.ACCEPTED:
        assert applied.index(tx.Written(True)) < applied.index(tx.TurnStarted())


@settings(max_examples=300)
@given(EVENTS)
def test_retry_is_safe_only_if_no_byte_can_have_been_typed(events):
    delivery, applied = run(events)
    untouched = applied.count(tx.Began()) == applied.count(tx.Withdrawn())
    assert delivery.retry_safe == (untouched and delivery.state in (State.FAILED, State.CANCELLED))


@given(EVENTS, EVENTS)
def test_once_out_of_the_queue_it_never_returns(events, later):
    before, after = run(events)[0], run(events + later)[0]
    if before.state is not State.QUEUED:
        assert after.state is not State.QUEUED
    if before.state in (State.ACCEPTED, State.CANCELLED):
        assert after.state is before.state


@given(EVENTS)
def test_a_failure_says_why(events):
    delivery, _ = run(events)
    assert delivery.state is not State.FAILED or delivery.reason


def test_late_receipt_corrects_a_failure():
    delivery, _ = run([*USUAL[:2], tx.Abandoned(Reason.NO_RECEIPT), *USUAL[2:]])
    assert (delivery.state, delivery.phase, delivery.reason) == (State.ACCEPTED, Phase.FINISHED, None)
    assert delivery.answer == "answer"
