import shutil

import pytest


@pytest.fixture
def need():
    """A program's path; the test is skipped without it."""

    def find(program):
        return (
            shutil.which(program) or shutil.which(program, path="/usr/sbin") or pytest.skip(f"no {program}")
        )

    return find
