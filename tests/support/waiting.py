"""Waiting on conditions."""

import time

PATIENCE = 40


def until(condition, describe=lambda: "", patience=PATIENCE):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{describe()}"
        time.sleep(0.005)
    return value
