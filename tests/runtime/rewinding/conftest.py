import pytest

from tests.support.limits import lengthen


@pytest.fixture
def session(box):
    """A scripted agent acts at once, where a model would first think."""
    lengthen(box, "runtime.rewinding.recorder._MESSAGE_WAITS")
    return box.start()


@pytest.fixture
def turn(session, tasks):
    """Has the agent bot do something, and waits until that is recorded."""
    tasks.start("bot")

    def take(work):
        tasks.turn("bot", work)
        session.call("git turns", "--agent", "bot")

    return take
