"""Waiting on conditions."""

import time

PATIENCE = 40


def until(condition, describe=lambda: "", patience=PATIENCE, longest_gap=0.04):
    """Returns the condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < patience, f"the condition never held\n{describe()}"
        time.sleep(min(0.004 + waited / 8, longest_gap))  # asking costs the processor that the answer needs
    return value
