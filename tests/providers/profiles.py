"""Marks for tests that run on more than each CLI's default set-up."""

import pytest

from tests.providers.clis import DRIVERS

LIVED_IN = [f"{name} lived in" for name in DRIVERS]
only_lived_in = pytest.mark.parametrize("cli", LIVED_IN, indirect=True)


def also_lived_in(test):
    """For the core tests, of delivery and permission."""
    return pytest.mark.core(pytest.mark.parametrize("cli", [*DRIVERS, *LIVED_IN], indirect=True)(test))
