import pytest

from tests.support.puppet import COMPOSER, Puppet


@pytest.fixture
def claude(session):
    with Puppet(session.home / "claude") as puppet:
        (session.bin / "claude").symlink_to(puppet.program)
        session.call("agent spawn", "bot", "--provider", "claude", "--", "--settings", '{"theme": "light"}')
        puppet.wait_for_launch()
        puppet.say(COMPOSER)
        puppet.report("idle")
        session.wait("bot", "ready")
        yield puppet
