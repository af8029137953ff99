"""The real agent CLIs, in a throwaway home, able to reach nothing but the mock model server."""

import contextlib
import socket

import pytest

from tests.providers.clis import DRIVERS
from tests.providers.clis.base import MODULES
from tests.support.model_server import ModelServer


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A race shows in the order of the last events."""
    report = yield
    if report.when == "call" and report.failed and (box := item.funcargs.get("box")):
        with contextlib.suppress(Exception):
            last = (
                "SELECT substr(at, 18), kind, substr(payload, 1, 150) FROM events ORDER BY id DESC LIMIT 25"
            )
            report.sections.append(("journal", "\n".join(map(" ".join, reversed(box.query(last))))))
            report.sections += [
                (each["name"], box.read(each["id"]).strip()) for each in box.call("agent list")
            ]
    return report


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def install(box, model):
    """Puts a CLI on the PATH of a running session, and gives its driver."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or not MODULES.is_dir():
        pytest.skip("run with `make test-providers`, which installs the CLIs and cuts off the network")
    box.start()
    return lambda name, agent="bot": DRIVERS[name](box, agent).install(model.url)


@pytest.fixture(params=list(DRIVERS))
def cli(request, install):
    name, _, profile = request.param.partition(" ")
    return install(name).move_in() if profile else install(name)
