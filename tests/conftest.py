import os

import pytest
from hypothesis import settings

from tests.support.box import Box
from tests.support.puppet import COMPOSER, Puppet
from tests.support.repository import TWENTY, Repository
from tests.support.tasks import Tasks

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--core", action="store_true", help="of the later agent CLIs, run only the core tests")


@pytest.fixture
def box(tmp_path_factory):
    """A machine on which no session runs yet."""
    box = Box(tmp_path_factory.mktemp("home").resolve())
    yield box
    box.close()


@pytest.fixture
def session(box):
    return box.start()


@pytest.fixture
def repo(session):
    """The project, as a repository with one commit."""
    made = Repository.create(session)
    made.commit({"a.txt": TWENTY}, "first")
    return made


@pytest.fixture
def tasks(session, repo):
    return Tasks(session)


@pytest.fixture
def claude(session):
    """A puppet in Claude Code's place, named bot."""
    with Puppet(session.home / "claude") as puppet:
        (session.bin / "claude").symlink_to(puppet.program)
        session.call("agent spawn", "bot", "--provider", "claude", "--", "--settings", '{"theme": "light"}')
        puppet.wait_for_launch()
        puppet.say(COMPOSER)
        puppet.report("idle")
        session.wait("bot", "ready")
        yield puppet


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every program is installed, so a skipped test is a test that failed to run."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
