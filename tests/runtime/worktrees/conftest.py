import pytest

from tests.support.repository import Repository


@pytest.fixture
def bot(session, repo):
    return session.puppet("bot", "--worktree")


@pytest.fixture
def tree(session, bot):
    """The worktree of the agent bot."""
    return Repository(session, session.home / "shop.wt/bot")
