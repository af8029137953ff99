import contextlib

import pytest

from tests.support.box import Box
from tests.support.openssh import Sshd, program


@pytest.fixture
def need():
    return program


@pytest.fixture
def machine(tmp_path_factory):
    """Makes further boxes."""
    with contextlib.ExitStack() as closing:
        yield lambda: closing.enter_context(contextlib.closing(Box(tmp_path_factory.mktemp("far").resolve())))


@pytest.fixture
def sshd(box):
    with Sshd(box) as server:
        yield server


@pytest.fixture
def laptop(machine, sshd):
    """A machine whose ssh knows the box as `devbox`."""
    laptop = machine()
    laptop.ssh = sshd.introduce(laptop, "devbox")
    return laptop
