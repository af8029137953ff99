"""The real agent CLIs, in a throwaway home, able to reach nothing but the mock model server."""

import contextlib
import socket

import pytest

from tests.providers.clis import DRIVERS, MAIN
from tests.providers.clis.base import MODULES
from tests.support.model_server import ModelServer


def _profiles_of(item):
    """Each CLI, with its profile, that a test's parameters or its file's name give."""
    given = item.callspec.params.values() if hasattr(item, "callspec") else ()
    words = (item.path.stem.removeprefix("test_"), *(each for each in given if isinstance(each, str)))
    return [
        (name, profile) for name, _, profile in (each.partition(" ") for each in words) if name in DRIVERS
    ]


def _is_left_out(item, only_core):
    needs = {each for mark in item.iter_markers("needs") for each in mark.args}
    is_core = item.get_closest_marker("core") is not None
    return any(
        needs & DRIVERS[name].lacks or (only_core and name not in MAIN and (profile or not is_core))
        for name, profile in _profiles_of(item)
    )


def pytest_collection_modifyitems(config, items):
    of_clis = (each for each in items if each.get_closest_marker("providers"))
    left_out = [each for each in of_clis if _is_left_out(each, config.getoption("core"))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [each for each in items if each not in left_out]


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
