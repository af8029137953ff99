"""The real agent CLIs, in a throwaway home, able to reach nothing but the mock model server."""

import socket

import pytest

from tests.providers.clis import DRIVERS
from tests.providers.clis.base import MODULES
from tests.support.model_server import ModelServer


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
