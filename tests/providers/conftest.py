"""The real agent CLIs, in a throwaway home, able to reach nothing but the mock model server."""

import contextlib
import socket

import pytest

from tests.providers.clis import DRIVERS, MAIN
from tests.providers.clis.base import MODULES
from tests.support.model_server import ModelServer


def _is_left_out_of_core(item):
    """A test is of a CLI if a parameter names that, or if its file is test_NAME.py."""
    given = (
        [each for each in item.callspec.params.values() if isinstance(each, str)]
        if hasattr(item, "callspec")
        else []
    )
    later = DRIVERS.keys() - MAIN
    if not later.intersection(
        [item.path.stem.removeprefix("test_"), *(each.partition(" ")[0] for each in given)]
    ):
        return False
    return not item.get_closest_marker("core") or any(each.endswith(" lived in") for each in given)


def pytest_collection_modifyitems(config, items):
    if config.getoption("core"):
        config.hook.pytest_deselected(items=list(filter(_is_left_out_of_core, items)))
        items[:] = [item for item in items if not _is_left_out_of_core(item)]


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
