import pytest

from tauwatch.runtime.core.pacing import Pacing

NEVER = float("-inf")


def typing_at(moment):
    pacing = Pacing()
    pacing.typed_at = moment
    return pacing


@pytest.mark.parametrize(
    ("typed_at", "read", "own_typed_at"),
    [(NEVER, 4096, NEVER), (8.0, 4096, NEVER), (9.9, 200, NEVER), (9.9, 4096, 9.8)],
    ids=["nobody typed", "typing has ended", "a small frame", "the pane is being typed in"],
)
def test_pane_reads_on_at_once(typed_at, read, own_typed_at):
    assert typing_at(typed_at).next_turn(10.0, read, own_typed_at) is None


def test_floods_take_turns_one_after_another():
    pacing = typing_at(9.9)
    turns = [pacing.next_turn(10.0, 4096, NEVER) for _ in range(3)]
    assert 10.0 < turns[0] < turns[1] < turns[2] < 10.01
